"""Tells the recorder of each launch of a @triton.jit function, and skips Triton's autotuning."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
from typing import TYPE_CHECKING, Any

from ...releases import targets
from ...releases.untraced import untraced
from ..harmless import harmless
from ..wrapping import wrap

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .recorder import Recorder


class _Running(threading.local):
    tuned: Any = None  # the call of an autotuner that this thread is in
    is_timing = False  # Triton's autotuner is timing a config
    is_dry = False  # kscript is asking what a config would launch


_folder = ""
_recorder: Recorder | None = None
_running = _Running()


@contextlib.contextmanager
def _while(name: str, value: Any) -> Iterator[None]:
    outer = getattr(_running, name)
    setattr(_running, name, value)
    try:
        yield
    finally:
        setattr(_running, name, outer)


def _open_recorder() -> Recorder:
    global _recorder
    if _recorder is None:
        from .recorder import Recorder

        room = float(os.environ["KSCRIPT_COLLECT_JIT_BYTES"])
        _recorder = Recorder(_folder, room, functools.partial(_while, "is_dry", True))
    return _recorder


def _run_function(original: Any, function: Any, /, *args: Any, **named: Any) -> Any:
    if _running.is_dry:
        return function, args, named
    is_launch = not (_running.is_timing or named.get("warmup"))
    recorder = harmless(_open_recorder) if is_launch else None
    if not recorder:
        return original(function, *args, **named)
    return recorder.launch(original, function, args, named, _running.tuned)


def _run_autotuner(original: Any, autotuner: Any, /, *args: Any, **named: Any) -> Any:
    if _running.is_dry:
        raise NotImplementedError("it is under two autotuners")
    recorder = None if _running.is_timing else harmless(_open_recorder)
    if not recorder:
        return original(autotuner, *args, **named)

    def run(chosen: Any) -> Any:
        with _while("tuned", (chosen, args, named)):
            return original(chosen, *args, **named)

    if os.environ.get("KSCRIPT_COLLECT_AUTOTUNE") or len(autotuner.configs) == 1:
        return run(autotuner)
    return recorder.first_configs.run(autotuner, args, named, run)


def _time_config(original: Any, /, *args: Any, **named: Any) -> Any:
    with _while("is_timing", True):
        return original(*args, **named)


def _run_compiled(compiled: Any, launcher: Any, /, *args: Any, **named: Any) -> Any:
    harmless(lambda: _open_recorder().count_compiled(compiled))
    return launcher(*args, **named)


_run_compiled_untraced = untraced(_run_compiled)


def _get_launcher(original: Any, compiled: Any) -> Any:
    launcher = original(compiled)
    reader = sys._getframe(2)  # the frame between is that of wrap()'s own function
    if reader.f_globals.get("__name__", "").startswith(targets.HOOKED_LAUNCHERS):
        return launcher
    counted = functools.partial(_run_compiled_untraced, compiled, launcher)
    return functools.update_wrapper(counted, launcher)


def save() -> None:
    if _recorder:
        _recorder.save()


def forget_parent() -> None:
    global _recorder
    _recorder = None


def install(folder: str) -> None:
    global _folder
    _folder = folder
    wrap(targets.JIT_RUN, untraced(_run_function))
    wrap(targets.AUTOTUNER_RUN, untraced(_run_autotuner))
    wrap(targets.AUTOTUNER_BENCH, _time_config)
    wrap(targets.COMPILED_LAUNCH, _get_launcher)
