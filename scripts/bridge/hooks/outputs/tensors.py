"""Runs one launch in two ways from the same memory, and measures how far the results differ."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch

CHUNK = 1 << 24  # elements, so that the arithmetic needs little memory
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}  # by an element's size


def _memory_of(tensor: Any) -> Any:
    """All from its first element to its last. Autograd does not see a write through this."""
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    flat = torch.empty(0, dtype=tensor.dtype, device=tensor.device)
    return flat.set_(tensor.untyped_storage(), tensor.storage_offset(), (last + 1,))


def _bits(values: Any) -> Any:
    return values.view(BITS[values.element_size()])


def _written(before: Any, expected: Any, found: Any) -> Iterator[tuple[Any, Any]]:
    """In pieces, the two results at the elements that either launch changed."""
    pieces = zip(before.split(CHUNK), expected.split(CHUNK), found.split(CHUNK), strict=True)
    for old, one, other in pieces:
        is_written = (_bits(one) != _bits(old)) | (_bits(other) != _bits(old))
        yield _bits(one)[is_written].view(one.dtype), _bits(other)[is_written].view(other.dtype)


def _of_integers(pieces: Iterator[tuple[Any, Any]]) -> float:
    written, differing = 0, 0
    for expected, found in pieces:
        written += expected.numel()
        differing += int((_bits(expected) != _bits(found)).sum())
    return differing / written


def _of_floats(pieces: Iterator[tuple[Any, Any]]) -> float:
    norm, error = 0.0, 0.0
    for one, other in pieces:
        expected, found = one.double(), other.double()
        are_finite = expected.isfinite() & found.isfinite()
        are_alike = (expected == found) | (expected.isnan() & found.isnan())
        if not (are_finite | are_alike).all():
            return 1.0
        norm = math.hypot(norm, float(expected[are_finite].norm()))
        error = math.hypot(error, float((found - expected)[are_finite].norm()))
    return error / max(norm, error) if error else 0.0


def difference(before: Any, expected: Any, found: Any) -> float:
    """From 0 to 1: the error as a share of the norm, or the share of the integers that differ.
    It is 1 if only one result has a NaN or an infinity in some place."""
    if torch.equal(_bits(expected), _bits(found)):
        return 0.0
    measure = _of_floats if before.is_floating_point() else _of_integers
    return measure(_written(before, expected, found))


class Trial:
    """Making one runs the launch without its pick, and leaves the tensors as they were."""

    def __init__(self, tensors: dict[str, Any], run_without_pick: Callable[[], Any]) -> None:
        self.memory = {name: _memory_of(one) for name, one in tensors.items() if one.numel()}
        self.before = {name: memory.clone() for name, memory in self.memory.items()}
        try:
            run_without_pick()  # it may autotune, which can leave anything in the tensors
            self._restore()
            run_without_pick()
            self.expected = {name: self._snapshot(name) for name in self.memory}
        finally:
            self._restore()

    def _restore(self) -> None:
        for name, memory in self.memory.items():
            _bits(memory).copy_(_bits(self.before[name]))

    def _is_unchanged(self, name: str) -> bool:
        return bool(torch.equal(_bits(self.memory[name]), _bits(self.before[name])))

    def _snapshot(self, name: str) -> Any:
        return self.before[name] if self._is_unchanged(name) else self.memory[name].clone()

    def differences(self) -> dict[str, float]:
        """For each tensor that either launch changed. Call it after the launch with the pick."""
        found = {}
        for name, memory in self.memory.items():
            before, expected = self.before[name], self.expected[name]
            if expected is not before or not self._is_unchanged(name):
                found[name] = difference(before, expected, memory)
        return found
