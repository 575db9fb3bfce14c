"""Tells the tracer what only Python knows: when autotuning runs, and when tracing must end."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, Any

from ..releases import targets
from ..releases.targets import PROTONS_CUPTI
from .wrapping import wrap

if TYPE_CHECKING:
    from collections.abc import Iterator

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


@contextlib.contextmanager
def left_out() -> Iterator[None]:
    """The launches in this are not the program's own."""
    _tell("tuning", True)
    try:
        yield
    finally:
        _tell("tuning", False)


def _tuning(original: Any, /, *args: Any, **named: Any) -> Any:
    with left_out():
        return original(*args, **named)


def _profiling(original: Any, /, *args: Any, **named: Any) -> Any:
    _tell("yield")
    return original(*args, **named)


def _profiling_pytorch(original: Any, profiler: Any) -> Any:
    uses_cupti = targets.profiles_the_gpu(profiler)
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
    _tell("finish")
    return original(*args, **named)


def install() -> None:
    for target in targets.TUNERS:
        wrap(target, _tuning)
    wrap(targets.JAX_PROFILER, _profiling)
    wrap(targets.PROTON, _profiling_proton)
    wrap(targets.PYTORCH_PROFILER, _profiling_pytorch)
    wrap(targets.HARD_EXIT, _exiting)
