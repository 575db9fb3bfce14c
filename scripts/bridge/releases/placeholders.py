"""What a compiled module's `call` is run on: tensors that hold no data."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

from .inert import Inert


class Branches:
    """Answers the tests that depend on data, differently on each pass through a module. On the
    first, each is true once, so that a loop runs once. On later ones they are false."""

    def __init__(self) -> None:
        self.start(0)

    def start(self, pass_number: int) -> None:
        self.pass_number = pass_number
        self.asked: set[tuple[FrameType | None, int]] = set()

    def select(self, selector: Any) -> int:
        """Which of a switch's numbered branches to take."""
        if not isinstance(selector, Unknown):
            return int(selector)
        self.asked.add((None, 0))
        return self.pass_number

    def answer(self) -> bool:
        frame = sys._getframe(2)
        is_new = (frame, frame.f_lineno) not in self.asked
        self.asked.add((frame, frame.f_lineno))
        return is_new and self.pass_number == 0


branches = Branches()


class Unknown:
    """A number that depends on the data. It passes the module's assertions about it."""

    def __bool__(self) -> bool:
        return branches.answer()

    def __getitem__(self, index: int) -> "Unknown":
        return self

    def __iter__(self) -> Iterator["Unknown"]:
        raise TypeError("the number of a tensor's dimensions is not known")


ARITHMETIC = "add sub mul floordiv truediv mod pow neg abs floor ceil trunc round"
for _name in ARITHMETIC.split():
    for _form in ("__{}__", "__r{}__"):
        setattr(Unknown, _form.format(_name), lambda self, *others: self)
for _name in ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__"):
    setattr(Unknown, _name, lambda self, other: True)


def _unless_unknown(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: Unknown() if Unknown in map(type, args) else function(*args)


BUILTINS = {"min": _unless_unknown(min), "max": _unless_unknown(max)}


@dataclass(eq=False)
class Storage:
    is_zeroed: bool = False


class Tensor:
    """A place in a storage. An operator's result has no layout until the module asserts one."""

    def __init__(
        self,
        shape: Sequence[Any] | None = None,
        strides: Sequence[Any] | None = None,
        element_bytes: int | None = None,
    ) -> None:
        self.known_shape, self.known_strides = shape, strides
        self.element_bytes = element_bytes
        self.parts: list[Tensor] = []  # if it stands for several results of an operator
        self.storage = Storage()
        self.start: Any = 0  # in bytes, where a pool gave it room
        self.offset: Any = 0  # in elements, from there

    def layout(self) -> tuple[list[int], list[int]] | None:
        if self.known_shape is None or self.known_strides is None:
            return None
        numbers = (*self.known_shape, *self.known_strides, self.start, self.offset)
        is_known = all(isinstance(number, int) for number in numbers)
        return (list(self.known_shape), list(self.known_strides)) if is_known else None

    def size(self, dimension: int | None = None) -> Any:
        return self._pick(self.known_shape, dimension)

    def stride(self, dimension: int | None = None) -> Any:
        return self._pick(self.known_strides, dimension)

    @staticmethod
    def _pick(values: Sequence[int] | None, dimension: int | None) -> Any:
        return Unknown() if values is None else values if dimension is None else values[dimension]

    def item(self) -> Unknown:
        return Unknown()

    storage_offset = item

    def zero_(self) -> "Tensor":
        self.storage.is_zeroed = True
        return self

    def __bool__(self) -> bool:
        return branches.answer()

    def __getitem__(self, index: object) -> "Tensor":
        self.parts.append(Tensor())
        return self.parts[-1]

    def __iter__(self) -> Iterator["Tensor"]:
        raise TypeError("the number of an operator's results is not known")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **kwargs: self if name.endswith("_") else Tensor()


def _element_bytes(dtype: object) -> int | None:
    if not isinstance(dtype, Inert):
        return None
    bits = re.search(r"\d+", dtype.inert_name)  # torch.bool has none
    return max(int(bits[0]) // 8, 1) if bits else 1


def empty(shape: Sequence[int], strides: Sequence[int], *args: Any, **kwargs: Any) -> Tensor:
    dtype = kwargs.get("dtype", args[0] if args else None)
    return Tensor(shape, strides, _element_bytes(dtype))


def reinterpret(base: Tensor, shape: Sequence[int], strides: Sequence[int], offset: int = 0) -> Any:
    view = Tensor(shape, strides, base.element_bytes)
    view.storage, view.start, view.offset = base.storage, base.start, base.offset + offset
    return view


def from_pool(
    pool: Tensor, start: int, dtype: object, shape: Sequence[int], strides: Sequence[int]
) -> Any:
    view = reinterpret(pool, shape, strides)
    view.start += start
    view.element_bytes = _element_bytes(dtype)
    return view


def learn_layout(tensor: Any, shape: Sequence[int], strides: Sequence[int], *rest: Any) -> None:
    if isinstance(tensor, Tensor):
        tensor.known_shape, tensor.known_strides = shape, strides


def learn_layouts(tensors: Any, shapes: Any, strides: Any, *rest: Any) -> None:
    for layout in zip(tensors, shapes, strides, strict=True):
        learn_layout(*layout)


def unchanged(tensor: Tensor, *rest: Any) -> Tensor:
    return tensor


@dataclass
class OperatorCall:
    inputs: list[Tensor]
    result: Any


operator_calls: list[OperatorCall] = []  # until whoever follows the module takes them


class Operator(Inert):
    """Anything that PyTorch would compute."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = kwargs.pop("out", Tensor())
        inputs = [value for value in (*args, *kwargs.values()) if isinstance(value, Tensor)]
        operator_calls.append(OperatorCall(inputs, result))
        return result


GUARDS = "torch._C._dynamo.guards."
DESCRIPTOR = "triton.tools.tensor_descriptor.TensorDescriptor"

# What a module calls to make, view and check tensors, in any known release.
FUNCTIONS: dict[str, Any] = {
    GUARDS + "assert_size_stride": learn_layout,
    GUARDS + "assert_size_stride_grouped": learn_layouts,
    GUARDS + "copy_misaligned": unchanged,
    GUARDS + "copy_if_misaligned": unchanged,
    GUARDS + "_reinterpret_tensor": reinterpret,
    GUARDS + "_empty_strided_cuda": empty,
    GUARDS + "_empty_strided_cpu": empty,
    GUARDS + "_empty_strided_cpu_pinned": empty,
    "torch._C._distributed_c10d._SymmetricMemory.empty_strided_p2p": empty,
    "torch._dynamo.testing.rand_strided": empty,
    "torch._inductor.runtime.runtime_utils.assert_tensor_metadata": learn_layout,
    "torch._inductor.utils.print_performance": lambda call, **_: call(),
    "torch.empty_strided": empty,
    "torch.ops.inductor._alloc_from_pool": from_pool,
    "torch.zeros": lambda count, **_: Tensor([count], [1]).zero_(),
    DESCRIPTOR + ".from_tensor": unchanged,  # the block's shape is in the kernel's signature too
}
OPERATORS = ("torch.ops.", "torch._inductor.select_algorithm.extern_kernels.")


def resolve(name: str) -> Any:
    """What a module gets for a dotted name under `torch` or `triton`."""
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    return Operator(name, resolve) if name.startswith(OPERATORS) else Inert(name, resolve)
