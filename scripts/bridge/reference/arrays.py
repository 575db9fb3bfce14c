"""A buffer's bytes as an array of NumPy's or a tensor of PyTorch's, and back."""

import math
from typing import Any, Protocol


class Library(Protocol):
    def load(self, data: bytes, dtype: str, shape: list[int]) -> Any: ...

    def store(self, value: Any, dtype: str) -> tuple[bytes, tuple[int, ...]]:
        """Returns its elements in this dtype and in row-major order, and its shape."""


class Numpy:
    """NumPy has no bfloat16, so that is given as float32, and is rounded on its way back."""

    def __init__(self) -> None:
        import numpy

        self.numpy = numpy

    def load(self, data: bytes, dtype: str, shape: list[int]) -> Any:
        if dtype.startswith("float8"):
            raise ValueError(f"NumPy has no {dtype}; write the reference with PyTorch")
        if dtype != "bfloat16":
            return self.numpy.frombuffer(data, dtype).reshape(shape).copy()
        bits = self.numpy.frombuffer(data, "uint16").astype("uint32") << 16
        return bits.view("float32").reshape(shape)

    def store(self, value: Any, dtype: str) -> tuple[bytes, tuple[int, ...]]:
        array = self.numpy.asarray(value)
        if dtype != "bfloat16":
            return array.astype(dtype).tobytes(), array.shape
        floats = array.astype("float32").reshape(-1)
        bits = floats.view("uint32")
        to_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        rounded = self.numpy.where(self.numpy.isnan(floats), bits >> 16 | 0x40, to_even)
        return rounded.astype("uint16").tobytes(), array.shape


class Torch:
    """The tensors are on the CPU. A result may be on any device."""

    def __init__(self) -> None:
        import torch

        self.torch = torch

    def load(self, data: bytes, dtype: str, shape: list[int]) -> Any:
        element = getattr(self.torch, dtype)
        if math.prod(shape) == 0:
            return self.torch.empty(shape, dtype=element)
        return self.torch.frombuffer(bytearray(data), dtype=element).reshape(shape)

    def store(self, value: Any, dtype: str) -> tuple[bytes, tuple[int, ...]]:
        element = getattr(self.torch, dtype)
        tensor = self.torch.as_tensor(value).detach().cpu()
        data = bytearray(tensor.numel() * element.itemsize)
        if data:
            self.torch.frombuffer(data, dtype=element).copy_(tensor.reshape(-1))
        return bytes(data), tuple(tensor.shape)
