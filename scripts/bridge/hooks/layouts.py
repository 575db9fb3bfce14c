"""Describes the values that a launch is given."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from ..description import Tensor
from ..releases import running

ALIGNMENT = 256  # an address is kept modulo this, since it decides how memory is accessed


def _place(value: Any) -> tuple[int, int, list[int], list[int]] | None:
    """The first address of a tensor or a descriptor, the one after its last, and its layout."""
    if isinstance(value, torch.Tensor):
        tensor, shape, strides = value, list(value.shape), list(value.stride())
    elif layout := running.descriptor_layout(value):
        tensor, shape, strides = layout
    else:
        return None
    last = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    span = (last + 1) * tensor.element_size() if all(shape) else 0
    return tensor.data_ptr(), tensor.data_ptr() + span, shape, strides


def _scalar(value: Any) -> int | float | str | None:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, (int, float)) else None


def describe(values: Sequence[Any]) -> list[Tensor | int | float | str | None]:
    """Tensors share a storage only where they overlap. Two parameters at the far ends of one flat
    buffer then do not need all that lies between them."""
    described: list[Tensor | int | float | str | None] = list(map(_scalar, values))
    places = [(place, i) for i, value in enumerate(values) if (place := _place(value))]
    storage, base, reach = 0, 0, 0
    for (start, end, shape, strides), position in sorted(places):
        if start >= reach:
            storage += 1
            base = start - start % ALIGNMENT
        reach = max(reach, end)
        described[position] = Tensor(storage, start - base, shape, strides)
    return described
