"""The hooks of a capture. These tell the recorder of each graph and kernel that Inductor runs."""

from __future__ import annotations

import atexit
import os
import threading
from typing import TYPE_CHECKING, Any

from ..releases import targets
from . import counting
from .harmless import harmless
from .jit import hooks as jit
from .wrapping import wrap

if TYPE_CHECKING:
    from .recorder import Recorder

FOLDER_VARIABLE = "KSCRIPT_COLLECT"


class _Running(threading.local):
    call: Any = None  # of the graph that this thread is in


_folder = os.environ.get(FOLDER_VARIABLE, "")
_input_bytes = os.environ.get("KSCRIPT_COLLECT_BYTES")
_recorder: Recorder | None = None
_running = _Running()


def _begin_call(graph: Any, *args: Any) -> Any:
    global _recorder
    if _recorder is None:
        from .recorder import Recorder

        _recorder = Recorder(_folder, int(_input_bytes) if _input_bytes else None)
    return _recorder.begin_call(graph, args[0])


def _call_graph(original: Any, graph: Any, /, *args: Any, **named: Any) -> Any:
    outer = _running.call
    call = _running.call = harmless(_begin_call, graph, *args, *named.values())
    try:
        return original(graph, *args, **named)
    finally:
        _running.call = outer
        if call:
            harmless(call.module.save_if_due)


def _run_kernel(original: Any, autotuner: Any, /, *args: Any, **named: Any) -> Any:
    call = _running.call
    if call is None:  # Inductor is trying the kernel out while it compiles
        return original(autotuner, *args, **named)
    launch = harmless(call.find_launch, autotuner, args)
    result = original(autotuner, *args, **named)
    if launch is None:
        return result
    if launch.count == 0:
        harmless(call.module.save_config, launch.kernel, autotuner)
    counting.count(launch)
    return result


def _unrecorded(original: Any, /, *args: Any, **named: Any) -> Any:
    call = _running.call
    _running.call = None
    try:
        return original(*args, **named)
    finally:
        _running.call = call


def _save() -> None:
    if _recorder:
        harmless(_recorder.save)
    harmless(jit.save)


def _exit_at_once(original: Any, /, *args: Any, **named: Any) -> Any:
    _save()
    return original(*args, **named)


def _forget_parent() -> None:
    global _recorder
    _recorder = None
    jit.forget_parent()


def install() -> None:
    if os.environ.get("TORCHINDUCTOR_CACHE_DIR") == _folder:
        del os.environ["TORCHINDUCTOR_CACHE_DIR"]
        if cache := os.environ.get("KSCRIPT_COLLECT_CACHE"):
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
    wrap(targets.GRAPH_CALL, _call_graph)
    wrap(targets.KERNEL_RUN, _run_kernel)
    wrap(targets.MULTI_KERNEL_TUNER, _unrecorded)
    counting.install()
    jit.install(_folder)
    wrap(targets.HARD_EXIT, _exit_at_once)
    atexit.register(_save)
    os.register_at_fork(after_in_child=_forget_parent)
