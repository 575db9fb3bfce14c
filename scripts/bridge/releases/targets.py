"""The functions that the hooks wrap. Like the hooks, this keeps to the syntax of Python 3.8."""

from __future__ import annotations

from typing import Any, NamedTuple


class Target(NamedTuple):
    package: str  # a program that imports this may come to need the hook
    module: str  # under the package
    paths: tuple[str, ...]  # the function's names in different releases
    loss: str  # what goes wrong without the hook


INDUCTOR = "torch._inductor"
AUTOTUNER = "runtime.triton_heuristics"

GRAPH_CALL = Target(
    INDUCTOR, "output_code", ("CompiledFxGraph.__call__",), "no module or kernel is captured"
)
KERNEL_RUN = Target(
    INDUCTOR,
    AUTOTUNER,
    ("CachingAutotuner.run",),
    "the capture has no inputs, none of the sizes that ran, and not the configs that ran",
)

# It times the kernels that it chooses among, through CachingAutotuner.run.
MULTI_KERNEL_TUNER = Target(
    INDUCTOR,
    "codegen.multi_kernel",
    ("MultiKernelCall.benchmark_sub_kernels",),
    "the launches that choose among the versions of a kernel are counted as the program's own",
)

JIT_RUN = Target(
    "triton", "runtime.jit", ("JITFunction.run",), "only the kernels of torch.compile are captured"
)
AUTOTUNER_RUN = Target(
    "triton",
    "runtime.autotuner",
    ("Autotuner.run",),
    "Triton's autotuning is not skipped, and the capture has none of its configs",
)
AUTOTUNER_BENCH = Target(
    "triton",
    "runtime.autotuner",
    ("Autotuner._bench",),
    "the launches of Triton's autotuning are counted as the program's own",
)
COMPILED_LAUNCH = Target(
    "triton",
    "compiler.compiler",
    ("CompiledKernel.run",),  # a property, which `compiled[grid](...)` reads too
    "a kernel that is launched through its compiled form is not listed",
)
# These modules read that property for launches that other hooks see.
HOOKED_LAUNCHERS = ("triton.runtime.jit", INDUCTOR)

_UNCOUNTED = "the capture does not count the launches that a CUDA graph replays"
CUDA_GRAPH_BEGIN = Target("torch", "cuda.graphs", ("CUDAGraph.capture_begin",), _UNCOUNTED)
CUDA_GRAPH_END = Target("torch", "cuda.graphs", ("CUDAGraph.capture_end",), _UNCOUNTED)
CUDA_GRAPH_REPLAY = Target("torch", "cuda.graphs", ("CUDAGraph.replay",), _UNCOUNTED)

_COUNTED = "the trace counts some autotuning as the program's own launches"
TUNERS = (
    MULTI_KERNEL_TUNER,
    Target(INDUCTOR, AUTOTUNER, ("CachingAutotuner.bench",), _COUNTED),
    Target(INDUCTOR, AUTOTUNER, ("CachingAutotuner.benchmark_all_configs",), _COUNTED),
    Target(INDUCTOR, AUTOTUNER, ("CachingAutotuner._coordinate_descent_tuning",), _COUNTED),
    Target(
        INDUCTOR,
        "select_algorithm",
        ("AlgorithmSelectorCache.benchmark_in_current_process",),
        _COUNTED,
    ),
    Target(INDUCTOR, "scheduler", ("Scheduler.benchmark_codegened_module",), _COUNTED),
    Target(INDUCTOR, "scheduler", ("Scheduler.benchmark_fused_nodes",), _COUNTED),
    Target(INDUCTOR, "scheduler", ("Scheduler.benchmark_combo_kernel",), _COUNTED),
    Target(INDUCTOR, "fx_passes.pad_mm", ("_should_pad", "_should_pad_bench"), _COUNTED),
    AUTOTUNER_BENCH,
)

_REFUSED = "its profiler will be refused by CUPTI while the tracer runs"
PYTORCH_PROFILER = Target("torch", "autograd.profiler", ("profile._prepare_trace",), _REFUSED)
JAX_PROFILER = Target("jax", "_src.profiler", ("start_trace",), _REFUSED)
PROTON = Target("triton.profiler", "profile", ("start",), _REFUSED)
PROTONS_CUPTI = "TRITON_CUPTI_LIB_PATH"

# multiprocessing ends its workers with this, and no exit handler is then run.
HARD_EXIT = Target("os", "", ("_exit",), "a worker's last launches are not counted")


def profiles_the_gpu(profiler: Any) -> bool:
    return getattr(profiler, "use_device", None) == "cuda"
