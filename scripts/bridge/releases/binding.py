"""Asks Triton what it makes of a call, inside a program that is being captured."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import triton

from ..description import Unsupported
from .standalone import is_a


@dataclass
class Leaf:
    """One of a call's values. A tuple has a leaf for each of its items."""

    name: str
    path: list[int]  # the parameter's position, and then its place in any tuples
    type: str  # Triton's; "constexpr" if the value is compiled in
    attributes: list[Any]  # what the compiler is promised about the value
    value: Any


@dataclass
class Bound:
    leaves: list[Leaf]
    options: dict[str, Any]
    arguments: dict[str, Any]  # by name, as a grid's function gets them


def _leaves(leaf: Leaf, specialised: Any, backend: Any) -> Iterator[Leaf]:
    if hasattr(leaf.value, "_fields") and leaf.type != "constexpr":
        raise Unsupported(f"{leaf.name} is a named tuple, which kscript cannot pass")
    if leaf.type in ("constexpr", ()):
        yield Leaf(leaf.name, leaf.path, "constexpr", [], leaf.value)
    elif isinstance(leaf.type, str):
        attributes = backend.parse_attr(specialised) if isinstance(specialised, str) else []
        yield Leaf(leaf.name, leaf.path, leaf.type, attributes, leaf.value)
    else:
        for i, value in enumerate(leaf.value):
            item = Leaf(f"{leaf.name}[{i}]", [*leaf.path, i], leaf.type[i], [], value)
            yield from _leaves(item, specialised and specialised[i], backend)


def bind(function: Any, args: Sequence[Any], named: dict[str, Any]) -> Bound:
    """`named` is what JITFunction.run gets, without `grid` and `warmup`."""
    device = triton.runtime.driver.active.get_current_device()
    *_, target, backend, binder = function.device_caches[device]
    if target.backend != "cuda":
        raise Unsupported(f"it runs on Triton's backend '{target.backend}', and not on CUDA")
    arguments, specialisation, options = binder(*args, **named)
    leaves: list[Leaf] = []
    for position, (name, value) in enumerate(arguments.items()):
        kind, specialised = specialisation[position]
        leaves += _leaves(Leaf(name, [position], kind, [], value), specialised, backend)
    # A parameter such as num_stages is an option of the compiler as well.
    options |= {name: named[name] for name in ("num_warps", "num_stages") if name in named}
    options.setdefault("debug", function.debug)
    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Bound(leaves, json.loads(json.dumps(given)), arguments)
    except TypeError as error:
        raise Unsupported(f"one of its compile options cannot be saved ({error})") from None


def _tensor_of(leaf: Leaf) -> Any:
    """The tensor that a pointer or a descriptor stands for; None for any other value."""
    value = leaf.value
    if is_a(value, "TensorDescriptor"):
        if value.padding != "zero" or getattr(value, "round_f32_to_tf32", False):
            raise Unsupported(f"{leaf.name} pads with NaN or rounds, which kscript cannot do")
        return value.base.data.as_strided(list(value.shape), list(value.strides))
    if not leaf.type.startswith("*"):
        return None
    tensor = value.base if is_a(value, "TensorWrapper") else value
    if not hasattr(tensor, "untyped_storage"):
        raise Unsupported(f"{leaf.name} is a {type(value).__name__}, and not a tensor of PyTorch's")
    if tensor.is_pinned():
        raise Unsupported(f"{leaf.name} is in the host's memory")
    return tensor.data  # autograd does not count the writes to this


def tensors_of(bound: Bound) -> dict[str, Any]:
    """By name, in the order of the kernel's pointers and descriptors."""
    tensors = {leaf.name: _tensor_of(leaf) for leaf in bound.leaves}
    return {name: tensor for name, tensor in tensors.items() if tensor is not None}


def function_of(compiled: Any) -> Any:
    return compiled.src.fn


def symbol_of(compiled: Any) -> str:
    return str(compiled.name)


def ttir_of(compiled: Any) -> str:
    return str(compiled.asm["ttir"])
