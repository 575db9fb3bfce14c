"""The benchmarks of sweeps: their speed, and how true their times are."""

import csv
import json
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness import KSCRIPT, ROOT, Run
from inputs import FLUX, HERE, L2_STATES, Inputs, differences, key_of, row

MODULES = ROOT / "tests" / "modules"
WARM_RUNS = 3
TURNS = 11


def median_run(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda one: one.seconds)[len(runs) // 2]


def warm_runs(run: Callable[[], Run]) -> tuple[Run, list[Run]]:
    """The run with the median time, and all of them."""
    runs = [run() for _ in range(WARM_RUNS)]
    return median_run(runs), runs


def rmsnorm(inputs: Inputs) -> None:
    print("rmsnorm, against Kernel Tuner")
    code = 'print(require("kscript.toolchain.toolkit").compiler().includes[1])'
    include = inputs.caches().run(KSCRIPT, "-e", code).stdout.strip()
    script = (HERE / "kernel_tuner_peer.py", MODULES / "rmsnorm" / "rmsnorm.cu", include)
    inputs.caches().python(*script, "--few")  # compiles its bytecode
    peer = inputs.caches().python(*script)
    row("Kernel Tuner, empty caches", peer.seconds, (1, int(peer.stdout.split()[-1])))
    caches = inputs.caches()
    cold = caches.kscript("sweep_configs", MODULES / "rmsnorm")
    row("kscript, empty caches", cold.seconds, cold.counts(), peer.seconds)
    warm, runs = warm_runs(lambda: caches.kscript("sweep_configs", MODULES / "rmsnorm"))
    row("kscript, warm", warm.seconds, warm.counts(), peer.seconds)
    for name, a, b in (("empty and warm", cold, runs[0]), ("two warm", runs[1], runs[2])):
        gaps = [
            abs(x["time_us"] / y["time_us"] - 1)
            for x, y in zip(a.results(), b.results(), strict=True)
        ]
        share = sum(gap <= 0.015 for gap in gaps) / len(gaps)
        print(f"  {name} runs agree within 1.5% for {share:.1%} (worst {max(gaps):.1%})")
    print(f"  the runner peaked at {max(run.peak_mb for run in [cold, *runs]):.0f} MB")


def kc_counts(run: Run) -> tuple[int, int]:
    kernels = re.findall(r" [A-Z]{3} c\w{9}$", run.stdout, re.MULTILINE)
    return len(kernels), run.stdout.count("GB/s")


def inductor(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, against python module.py -kc")
    module, theirs, ours = inputs.module(), inputs.caches(), inputs.caches()
    inputs.caches().python(module, "-kc")  # compiles the bytecode of PyTorch and Triton
    peer = theirs.python(module, "-kc")
    row("-kc, empty caches", peer.seconds, kc_counts(peer))
    cold = ours.kscript("sweep_configs", inputs.inductor)
    row("kscript, empty caches", cold.seconds, cold.counts(), peer.seconds)
    peer, _ = warm_runs(lambda: theirs.python(module, "-kc"))
    row("-kc, warm", peer.seconds, kc_counts(peer))
    warm, runs = warm_runs(lambda: ours.kscript("sweep_configs", inputs.inductor))
    row("kscript, warm", warm.seconds, warm.counts(), peer.seconds)
    print(f"  the runner peaked at {max(run.peak_mb for run in [cold, *runs]):.0f} MB")


def full(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, --space full")
    caches = inputs.caches()
    command = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-lms=100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            cold = caches.kscript("sweep_configs", inputs.inductor, "--space", "full")
        finally:
            watcher.terminate()
        used = [int(word) for word in watcher.communicate()[0].split() if word.isdigit()]
    warm = caches.kscript("sweep_configs", inputs.inductor, "--space", "full")
    inputs.full_sweep = caches, warm
    row("kscript, empty caches", cold.seconds, cold.counts())
    row("kscript, warm", warm.seconds, warm.counts())
    failed = [result for result in cold.results() if result["status"] != "ok"]
    print(f"  {len(failed)} configs failed", *[f"\n    {r['message'][:200]}" for r in failed[:5]])
    sizes = [(kernel["bytes"] or 0) / 2**20 for kernel in cold.report["kernels"]]
    print(f"  the runner peaked at {max(cold.peak_mb, warm.peak_mb):.0f} MB")
    print(f"  the GPU peaked at {max(used)} MiB; the largest kernel moves {max(sizes):.0f} MiB")
    wanted = working = 0
    for kernel in cold.report["kernels"]:
        path = inputs.recorded / "flux" / f"{kernel['key'][:10]}.json"
        if path.exists():
            space = json.loads(path.read_text())
            names = space["tune_params_keys"]
            keys = {key_of({n: entry[n] for n in names}) for entry in space["cache"].values()}
            ours = {key_of(r["config"]) for r in kernel["results"] if r["status"] == "ok"}
            wanted, working = wanted + len(keys), working + len(keys & ours)
    if wanted:
        print(f"  {working} of the {wanted} recorded configs are in the space and pass")


def against(inputs: Inputs) -> None:
    """Warm sweeps by this build and by an earlier one, in turns."""
    if not inputs.earlier:
        print("against: skipped; give --earlier PROGRAM")
        return
    programs = [inputs.earlier.resolve(), KSCRIPT]
    for module in (MODULES / "rmsnorm", inputs.inductor):
        print(f"{module}, warm, against {inputs.earlier}")
        caches = {program: inputs.caches() for program in programs}
        runs: dict[Path, list[Run]] = {program: [] for program in programs}
        for turn in range(TURNS + 1):
            for program in programs if turn % 2 else reversed(programs):
                run = caches[program].kscript("sweep_configs", module, program=program)
                runs[program].append(run)
        earlier, now = (median_run(runs[program][1:]) for program in programs)
        row("the earlier build", earlier.seconds, earlier.counts())
        row("this build", now.seconds, now.counts())
        print(f"  this build takes {now.seconds / earlier.seconds - 1:+.1%}")


def compare(inputs: Inputs, label: str, truths: dict[str, tuple[str, float]]) -> None:
    listing = inputs.scratch / "configs.txt"
    listing.write_text("".join(f"{name} {config}\n" for name, (config, _) in truths.items()))
    caches = inputs.caches()
    for l2 in L2_STATES:
        options = ("--configs", listing, "--l2", l2)
        run = caches.kscript(HERE / "time_configs.lua", inputs.inductor, *options)
        pairs = []
        for kernel in run.report["kernels"]:
            truth = truths.get(kernel["name"]) or truths.get(kernel["key"][:10])
            if truth and kernel["results"]:
                pairs.append((kernel["results"][0]["time_us"], truth[1]))
        print(f"  --l2 {l2:6}against {label}: {differences(pairs)}")


def truth(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, against the kernels' times inside the running model")
    peer = inputs.caches().python(HERE / "profiler_peer.py", inputs.module())
    profiled = json.loads(peer.stdout.splitlines()[-1])["kernels"]
    truths = {name: (key_of(k["config"]), k["time_us"]) for name, k in profiled.items()}
    compare(inputs, "PyTorch's profiler", truths)
    table = inputs.recorded / "flux.tsv"
    if (
        table.exists()
        and "H200" in inputs.gpu_name()
        and inputs.inductor == table.parents[1] / FLUX
    ):
        rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t")
        truths = {r["key"]: (r["default_config"], float(r["in_model_us"])) for r in rows}
        compare(inputs, "the times recorded in FLUX.1", truths)


def spin(inputs: Inputs) -> None:
    print("kernels that spin for a known time")
    for timer in ("cupti", "events"):
        run = inputs.caches().kscript("sweep_configs", MODULES / "spin", "--timer", timer)
        pairs = [f"{r['config']['NS'] / 1000:g}: {r['time_us']:.2f}" for r in run.results()]
        print(f"  {run.report['timer']:7} us asked for and read: {', '.join(pairs)}")


def faults(inputs: Inputs) -> None:
    run = inputs.caches().kscript("sweep_configs", MODULES / "faults", "--timeout", 2)
    print(f"faults, with empty caches: {run.seconds:.2f} s")
    print("  " + ", ".join(f"{r['config']['MODE']} {r['status']}" for r in run.results()))
