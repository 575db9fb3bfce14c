"""Learns a compiled module's launches by running its `call` on tensors that hold no data."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import torch_standin
from torch_standin import Inert


class Tensor:
    """A place in a storage. An operator's result has no layout until the module asserts one."""

    def __init__(
        self,
        shape: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        storage: object = None,
        offset: int = 0,
    ) -> None:
        self.known_shape, self.known_strides = shape, strides
        self.storage, self.offset = storage or object(), offset

    def size(self, dimension: int | None = None) -> Any:
        return self._pick(self.known_shape, dimension)

    def stride(self, dimension: int | None = None) -> Any:
        return self._pick(self.known_strides, dimension)

    @staticmethod
    def _pick(values: Sequence[int] | None, dimension: int | None) -> Any:
        if values is None:
            raise ValueError("a size depends on the data")
        return values if dimension is None else values[dimension]

    def item(self) -> None:
        raise ValueError("a scalar depends on the data")

    def __getitem__(self, index: object) -> "Tensor":
        return Tensor()

    def __iter__(self) -> Iterator["Tensor"]:
        raise TypeError("the number of an operator's results is not known")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self if name.endswith("_") else Tensor()


class Operator(Inert):
    """Anything that PyTorch would compute."""

    def __getattr__(self, name: str) -> Any:
        return Operator(f"{self.inert_name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return kwargs.get("out", Tensor())


def empty(shape: Sequence[int], strides: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    return Tensor(shape, strides)


def reinterpret(base: Tensor, shape: Sequence[int], strides: Sequence[int], offset: int = 0) -> Any:
    return Tensor(shape, strides, base.storage, base.offset + offset)


def learn_layout(tensor: Tensor, shape: Sequence[int], strides: Sequence[int], *op: str) -> None:
    tensor.known_shape, tensor.known_strides = shape, strides


def key_of(source: str) -> str:
    """The name that Inductor gives a kernel's file."""
    digest = hashlib.sha256(source.strip().encode()).digest()
    return "c" + base64.b32encode(digest)[:51].decode().lower()


@dataclass
class Defined:
    """A kernel that a module defines, and the arguments of each launch of it."""

    name: str
    source: str
    launches: list[tuple[Any, ...]] = field(default_factory=list)

    def run(self, *args: Any, **kwargs: Any) -> None:
        self.launches.append(args)


class AsyncCompile:
    def __init__(self) -> None:
        self.kernels: list[Defined] = []

    def triton(self, name: str, source: str, **kwargs: Any) -> Defined:
        self.kernels.append(Defined(name, source))
        return self.kernels[-1]

    def __getattr__(self, name: str) -> Any:  # wait, and kernels for the CPU
        return lambda *args, **kwargs: Operator(name)


GUARDS = "torch._C._dynamo.guards."
TENSOR_FUNCTIONS = {
    GUARDS + "assert_size_stride": learn_layout,
    GUARDS + "_reinterpret_tensor": reinterpret,
    GUARDS + "_empty_strided_cuda": empty,
    GUARDS + "_empty_strided_cpu": empty,
    GUARDS + "_empty_strided_cpu_pinned": empty,
    "torch.empty_strided": empty,
    "torch._dynamo.testing.rand_strided": empty,
    "torch.ops": Operator("torch.ops"),
    "torch._inductor.select_algorithm.extern_kernels": Operator("extern_kernels"),
}


def install() -> None:
    torch_standin.KNOWN.update(TENSOR_FUNCTIONS)


def trace(text: str, path: str) -> tuple[list[Defined], str | None]:
    """Returns the module's kernels, and why its `call` could not be followed to the end, if so."""
    compiler = AsyncCompile()
    torch_standin.KNOWN["torch._inductor.async_compile.AsyncCompile"] = lambda: compiler
    scope: dict[str, Any] = {"__name__": "compiled_module", "__file__": path}
    try:
        exec(compile(text, path, "exec"), scope)
        module = SimpleNamespace(**scope)
        if "get_args" in scope:
            module.call(module.get_args())
        else:  # older modules make their inputs where they benchmark
            torch_standin.KNOWN["torch._inductor.utils.print_performance"] = lambda f, **_: f()
            module.benchmark_compiled_module()
    except Exception as error:
        return compiler.kernels, f"{type(error).__name__}: {error}"
    return compiler.kernels, None
