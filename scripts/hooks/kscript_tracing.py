"""Tells the tracer what only Python knows: when autotuning runs, and when tracing must end."""

from __future__ import annotations

import os
from typing import Any

from kscript_hooks import wrap

TUNERS = (
    ("torch._inductor.runtime.triton_heuristics", "CachingAutotuner.benchmark_all_configs"),
    ("torch._inductor.runtime.triton_heuristics", "CachingAutotuner._coordinate_descent_tuning"),
    ("torch._inductor.select_algorithm", "AlgorithmSelectorCache.benchmark_in_current_process"),
    ("torch._inductor.scheduler", "Scheduler.benchmark_codegened_module"),
    ("torch._inductor.scheduler", "Scheduler.benchmark_fused_nodes"),
    ("torch._inductor.scheduler", "Scheduler.benchmark_combo_kernel"),
    ("torch._inductor.fx_passes.pad_mm", "_should_pad"),
    ("triton.runtime.autotuner", "Autotuner._bench"),
)

PROTONS_CUPTI = "TRITON_CUPTI_LIB_PATH"

_library = os.environ.get("CUDA_INJECTION64_PATH", "")


def _tell(what: str, *arguments: Any, answers: bool = False) -> Any:
    """The tracer's file goes when the command ends, and a process may outlive that."""
    try:
        import ctypes

        function = getattr(ctypes.CDLL(_library), f"kscript_trace_{what}")
        function.restype = ctypes.c_char_p if answers else None
        return function(*arguments)
    except (ImportError, OSError, AttributeError):
        return None


def _tuning(original: Any, /, *args: Any, **named: Any) -> Any:
    _tell("tuning", True)
    try:
        return original(*args, **named)
    finally:
        _tell("tuning", False)


def _profiling(original: Any, /, *args: Any, **named: Any) -> Any:
    _tell("yield")
    return original(*args, **named)


def _profiling_pytorch(original: Any, profiler: Any) -> Any:
    uses_cupti = getattr(profiler, "use_device", None) == "cuda"
    return _profiling(original, profiler) if uses_cupti else original(profiler)


def _profiling_proton(original: Any, /, *args: Any, **named: Any) -> Any:
    """Triton brings a copy of CUPTI, which would be refused, so Proton is shown the tracer's."""
    cupti = _tell("yield", answers=True)
    if not cupti:
        return original(*args, **named)
    import tempfile

    own = os.environ.get(PROTONS_CUPTI)
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(os.path.realpath(cupti), os.path.join(folder, "libcupti.so"))
        os.environ[PROTONS_CUPTI] = folder
        try:
            return original(*args, **named)
        finally:
            del os.environ[PROTONS_CUPTI]
            os.environ.update({} if own is None else {PROTONS_CUPTI: own})


def _exiting(original: Any, /, *args: Any, **named: Any) -> Any:
    """multiprocessing ends its workers so, and C's exit handlers are then not run."""
    _tell("finish")
    return original(*args, **named)


def install() -> None:
    for module, path in TUNERS:
        wrap(module, path, _tuning)
    wrap("jax._src.profiler", "start_trace", _profiling)
    wrap("triton.profiler.profile", "start", _profiling_proton)
    wrap("torch.autograd.profiler", "profile._prepare_trace", _profiling_pytorch)
    wrap("os", "_exit", _exiting)
