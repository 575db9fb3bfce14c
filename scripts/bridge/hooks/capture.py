"""The hooks of a capture. They tell the recorder of each graph and kernel that Inductor runs."""

from __future__ import annotations

import atexit
import os
import threading
from typing import TYPE_CHECKING, Any

from ..releases import targets
from .warning import warn
from .wrapping import wrap

if TYPE_CHECKING:
    from collections.abc import Callable

    from .recorder import Recorder

FOLDER_VARIABLE = "KSCRIPT_COLLECT"


class _Running(threading.local):
    call: Any = None  # of the graph that this thread is in


_folder = os.environ.get(FOLDER_VARIABLE, "")
_input_bytes = os.environ.get("KSCRIPT_COLLECT_BYTES")
_recorder: Recorder | None = None
_running = _Running()
# While a CUDA graph is being captured, the launches that go into it. A backward pass adds to them
# from another thread.
_cuda_graph: list[Any] | None = None


def _harmless(work: Callable[..., Any], *arguments: Any) -> Any:
    """No failure of kscript's may end the user's program."""
    try:
        return work(*arguments)
    except Exception as error:
        warn(f"the capture is not complete ({type(error).__name__}: {error})")
        return None


def _begin_call(graph: Any, *args: Any) -> Any:
    global _recorder
    if _recorder is None:
        from .recorder import Recorder

        _recorder = Recorder(_folder, int(_input_bytes) if _input_bytes else None)
    return _recorder.begin_call(graph, args[0])


def _call_graph(original: Any, graph: Any, /, *args: Any, **named: Any) -> Any:
    outer = _running.call
    call = _running.call = _harmless(_begin_call, graph, *args, *named.values())
    try:
        return original(graph, *args, **named)
    finally:
        _running.call = outer
        if call:
            _harmless(call.module.save_if_due)


def _run_kernel(original: Any, autotuner: Any, /, *args: Any, **named: Any) -> Any:
    call = _running.call
    if call is None:  # Inductor is trying the kernel out while it compiles
        return original(autotuner, *args, **named)
    launch = _harmless(call.find_launch, autotuner, args)
    result = original(autotuner, *args, **named)
    if launch is None:
        return result
    if launch.count == 0:
        _harmless(call.module.save_config, launch.kernel, autotuner)
    if _cuda_graph is None:
        launch.count += 1
    else:
        _cuda_graph.append(launch)
    return result


def _unrecorded(original: Any, /, *args: Any, **named: Any) -> Any:
    call = _running.call
    _running.call = None
    try:
        return original(*args, **named)
    finally:
        _running.call = call


def _begin_cuda_graph(original: Any, graph: Any, /, *args: Any, **named: Any) -> Any:
    global _cuda_graph
    result = original(graph, *args, **named)
    _cuda_graph = graph.kscript_launches = []
    return result


def _end_cuda_graph(original: Any, /, *args: Any, **named: Any) -> Any:
    global _cuda_graph
    _cuda_graph = None
    return original(*args, **named)


def _replay_cuda_graph(original: Any, graph: Any, /, *args: Any, **named: Any) -> Any:
    result = original(graph, *args, **named)
    for launch in getattr(graph, "kscript_launches", ()):
        launch.count += 1
    return result


def _save() -> None:
    if _recorder:
        _harmless(_recorder.save)


def _exit_at_once(original: Any, /, *args: Any, **named: Any) -> Any:
    _save()
    return original(*args, **named)


def _forget_parent() -> None:
    global _recorder
    _recorder = None


def install() -> None:
    if os.environ.get("TORCHINDUCTOR_CACHE_DIR") == _folder:
        del os.environ["TORCHINDUCTOR_CACHE_DIR"]
        if cache := os.environ.get("KSCRIPT_COLLECT_CACHE"):
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
    wrap(targets.GRAPH_CALL, _call_graph)
    wrap(targets.KERNEL_RUN, _run_kernel)
    wrap(targets.MULTI_KERNEL_TUNER, _unrecorded)
    wrap(targets.CUDA_GRAPH_BEGIN, _begin_cuda_graph)
    wrap(targets.CUDA_GRAPH_END, _end_cuda_graph)
    wrap(targets.CUDA_GRAPH_REPLAY, _replay_cuda_graph)
    wrap(targets.HARD_EXIT, _exit_at_once)
    atexit.register(_save)
    os.register_at_fork(after_in_child=_forget_parent)
