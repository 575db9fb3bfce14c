"""A module's buffers, as a kernel's heuristics and hooks get them: with a layout, and no data."""

import math
import sys
from dataclasses import dataclass
from typing import Any

from ..frames import Message

BASE_ADDRESS = 1 << 20


class Tensor:
    def __init__(self, described: Message) -> None:
        self.described = described
        self.shape = tuple(described["shape"])
        self.ndim = len(self.shape)
        name = described["torch_dtype"]
        self.dtype = getattr(sys.modules.get("torch"), name, f"torch.{name}")
        self.is_zeroed = False

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a module's buffer has a layout but no data, and so no `{name}`")

    def __len__(self) -> int:
        return int(self.shape[0])

    def dim(self) -> int:
        return self.ndim

    def size(self, dimension: int | None = None) -> Any:
        return self.shape if dimension is None else self.shape[dimension]

    def stride(self, dimension: int | None = None) -> Any:
        strides = tuple(self.described["strides"])
        return strides if dimension is None else strides[dimension]

    def numel(self) -> int:
        return int(math.prod(self.shape))

    def element_size(self) -> int:
        return int(self.described["element_size"])

    def data_ptr(self) -> int:
        return int(BASE_ADDRESS + self.described["offset"])

    def is_contiguous(self) -> bool:
        return bool(self.described["is_contiguous"])

    def zero_(self) -> "Tensor":
        if not self.is_contiguous():
            raise NotImplementedError("kscript zeroes only a buffer that is contiguous")
        self.is_zeroed = True
        return self


@dataclass
class Descriptor:
    base: Tensor
    shape: Any
    strides: Any
    block_shape: list[int]


def value_of(described: Message) -> Any:
    """A number, None, a tensor or a descriptor."""
    if "not_finite" in described:
        return float(described["not_finite"])
    if "shape" not in described:
        return described.get("value")
    tensor = Tensor(described)
    if "box" in described:
        return Descriptor(tensor, tensor.shape, tensor.stride(), described["box"])
    return tensor
