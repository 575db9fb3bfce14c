"""Chooses the launches of picked kernels to compare, and keeps each one's greatest difference."""

import collections
from collections.abc import Callable
from typing import Any

import torch

from ...releases import autotuning, running, unpinned
from ...releases.unpinned import Launch
from .tensors import Trial

MOST_KINDS = 16  # of launch, for each kernel
# A first launch may have only zeros, so some later ones of each kind are compared too.
COMPARED_LAUNCHES = (1, 2, 10, 100)


def _tensors_in(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, torch.Tensor):
        return {name: value}
    if layout := running.descriptor_layout(value):
        return {name: layout[0]}
    if isinstance(value, tuple):
        parts = [_tensors_in(f"{name}[{i}]", item) for i, item in enumerate(value)]
        return {key: tensor for part in parts for key, tensor in part.items()}
    if autotuning.is_tensor(value):  # one that is reinterpreted as another dtype
        return _tensors_in(name, getattr(value, "base", None))
    return {}


def _is_in_cuda_graph() -> bool:
    return bool(torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())


class Comparing:
    def __init__(self) -> None:
        self.greatest: dict[str, tuple[float, str]] = {}  # with the argument's name, by kernel
        self.launches: collections.Counter[str] = collections.Counter()  # that were compared
        self.failures: dict[str, str] = {}  # why a launch was not compared, by kernel
        self.in_graphs: dict[int, str] = {}  # the names of kernels in CUDA graphs, by identity
        self.kinds: dict[Any, collections.Counter[Any]] = collections.defaultdict(
            collections.Counter
        )

    def around(self, load_picks: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Loads the picks, in such a way that each kernel can still be run without its own."""
        return unpinned.intercept(load_picks, self._run)

    def outputs(self) -> list[dict[str, Any]]:
        return [
            {
                "kernel": kernel,
                "argument": name,
                "difference": found,
                "launches": self.launches[kernel],
            }
            for kernel, (found, name) in self.greatest.items()
        ]

    def uncompared(self) -> dict[str, str]:
        """The reason for each kernel that was not compared wherever it should have been."""
        names = (name for identity, name in self.in_graphs.items() if identity not in self.kinds)
        return dict.fromkeys(names, "it was launched only inside a CUDA graph") | self.failures

    def _is_due(self, launch: Launch, tensors: dict[str, Any]) -> bool:
        kinds = self.kinds[launch.identity]
        kind = tuple((tensor.shape, tensor.dtype) for tensor in tensors.values())
        if kind not in kinds and len(kinds) == MOST_KINDS:
            return False
        kinds[kind] += 1
        return kinds[kind] in COMPARED_LAUNCHES

    def _attempt(self, launch: Launch, work: Callable[[], Any]) -> Any:
        """A lack of memory for the copies must not end the program."""
        try:
            with torch.no_grad():
                return work()
        except Exception as error:
            first_line = str(error).partition("\n")[0]
            self.failures[launch.name] = f"in a launch, {type(error).__name__}: {first_line}"
            return None

    def _run(self, launch: Launch) -> Any:
        if _is_in_cuda_graph():
            self.in_graphs[launch.identity] = launch.name
            return launch.with_pick()
        tensors: dict[str, Any] = {}
        for name, value in launch.arguments.items():
            tensors |= _tensors_in(name, value)
        if not self._is_due(launch, tensors):
            return launch.with_pick()
        trial = self._attempt(launch, lambda: Trial(tensors, launch.without_pick))
        result = launch.with_pick()
        differences = trial and self._attempt(launch, trial.differences)
        if differences is not None:
            self._keep(launch.name, differences)
        return result

    def _keep(self, kernel: str, differences: dict[str, float]) -> None:
        self.launches[kernel] += 1
        found = [(difference, name) for name, difference in differences.items()]
        self.greatest[kernel] = max([self.greatest.get(kernel, (0.0, "")), *found])
