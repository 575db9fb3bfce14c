"""Counts launches, whether they are made at once or replayed by a CUDA graph."""

from __future__ import annotations

from typing import Any

from ..releases import targets
from .wrapping import wrap

# While a CUDA graph is being captured, the launches that go into it. A backward pass adds to them
# from another thread.
_cuda_graph: list[Any] | None = None


def count(launch: Any) -> None:
    if _cuda_graph is None:
        launch.count += 1
    else:
        _cuda_graph.append(launch)


def is_in_cuda_graph() -> bool:
    return _cuda_graph is not None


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


def install() -> None:
    wrap(targets.CUDA_GRAPH_BEGIN, _begin_cuda_graph)
    wrap(targets.CUDA_GRAPH_END, _end_cuda_graph)
    wrap(targets.CUDA_GRAPH_REPLAY, _replay_cuda_graph)
