"""The benchmarks of public CUDA sources, and of the examples that call libraries."""

from typing import Any

from harness import ROOT, Caches, Run
from inputs import HERE, Inputs

# Each is m, n and k, and whether it is a layer's forward pass or its weights' gradient.
LT_SHAPES = (
    (512, 3072, 3072, "linear"),
    (512, 3072, 12288, "linear"),
    (1, 18432, 3072, "linear"),
    (1, 4096, 4096, "linear"),
    (8, 1024, 4096, "linear"),
    (8, 4096, 14336, "linear"),
    (32, 14336, 4096, "linear"),
    (128, 4096, 4096, "linear"),
    (128, 4096, 14336, "linear"),
    (12608, 768, 768, "linear"),
    (768, 768, 12608, "gradient"),
    (384, 96, 100352, "gradient"),
)


def with_sources(inputs: Inputs, part: str) -> Caches | None:
    if not inputs.sources:
        print(f"{part}: skipped; give --sources FOLDER, with checkouts of SGEMM_CUDA and llm.c")
        return None
    caches = inputs.caches()
    caches.environment["SOURCES"] = str(inputs.sources.resolve())
    return caches


def config_text(config: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(config.items()))


def print_sweep(run: Run) -> None:
    for kernel in run.report["kernels"]:
        timed = [result for result in kernel["results"] if result["status"] == "ok"]
        best = min(timed, key=lambda result: result["time_us"])
        print(
            f"  {kernel['name']}: {len(timed)} of {len(kernel['results'])} configs match the"
            f" {kernel['check']}; {best['time_us']:.2f} us with {config_text(best['config'])}"
        )
    print(f"  {run.report['compiled']} builds, and {run.seconds:.1f} s in all")


def sgemm(inputs: Inputs) -> None:
    caches = with_sources(inputs, "sgemm")
    if not caches:
        return
    print("The warp-tiling kernel of SGEMM_CUDA, against a program that nvcc builds from it")
    module = HERE / "modules" / "sgemm.lua"
    peer = caches.folder / "peer"
    kernels = f"{caches.environment['SOURCES']}/SGEMM_CUDA/src/kernels"
    caches.run("nvcc", "-O3", "-arch=native", "-I", kernels, HERE / "sgemm_peer.cu", "-o", peer)
    print_sweep(caches.kscript("sweep_configs", module))
    for size in (2048, 4096):
        for l2 in ("cold", "hot"):
            theirs = float(caches.run(peer, size, l2).stdout)
            run = caches.kscript("bench_kernels", module, "--shape", f"n={size}", "--l2", l2)
            ours = run.results()[0]["time_us"]
            print(
                f"  n={size} {l2:5}{theirs:9.1f} us by itself,{ours:9.1f} us, {ours / theirs:.3f}x"
            )


def layernorm(inputs: Inputs) -> None:
    caches = with_sources(inputs, "layernorm")
    if caches:
        print("The layer norm of llm.c")
        print_sweep(caches.kscript("sweep_configs", HERE / "modules" / "layernorm.lua"))


def cutlass(inputs: Inputs) -> None:
    print("examples/cutlass, a bf16 GEMM of 4096 x 3072 x 3072")
    caches = inputs.caches()
    command = (ROOT / "examples" / "cutlass", "--strategy", "exhaustive")
    for title, options in (("empty caches", ()), ("again", ("--refresh",))):
        run = caches.kscript("tune", *command, *options)
        library, own = run.report["kernels"]
        passed = sum(result["status"] == "ok" for result in own["results"])
        print(
            f"  {title}: {run.report['compiled']} builds, {run.seconds:.1f} s; cuBLAS"
            f" {library['finish']['pick_us']:.2f} us, CUTLASS {own['finish']['pick_us']:.2f} us,"
            f" {own['of_baseline']:.1%} of its speed, with {config_text(own['best'])};"
            f" {passed} of {len(own['results'])} configs match the {own['check']}"
        )


def cublaslt(inputs: Inputs) -> None:
    print("examples/cublaslt: the library's first choice, and the pick")
    caches = inputs.caches()
    example = ROOT / "examples" / "cublaslt"
    for shape in LT_SHAPES:
        sizes = zip(("m", "n", "k", "layer"), shape, strict=True)
        options = [f"--shape={name}={value}" for name, value in sizes]
        run = caches.kscript("tune", example, "--strategy", example / "search.lua", *options)
        kernel = run.report["kernels"][0]
        finish = kernel["finish"]
        statuses = [result["status"] for result in kernel["results"]]
        print(
            f"  {shape!s:32}{finish['default_us']:8.2f}{finish['pick_us']:8.2f} us,"
            f" {finish['speedup']:.3f}x; of {len(statuses)} configs, {statuses.count('ok')} match"
            f" the {kernel['check']} and {statuses.count('wrong_result')} do not;"
            f" {statuses.count('crash')} crash; {run.seconds:.1f} s; {config_text(kernel['best'])}",
            flush=True,
        )
