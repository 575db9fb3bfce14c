"""Follows a module at other values of its symbolic sizes than those it was compiled with."""

from collections.abc import Sequence
from typing import Any

import arguments
import tracing
from frames import Message
from tensors import Tensor
from torch_standin import Kernel, Unsupported

MOST_INDEXED = 1 << 31


def _outline(given: Sequence[Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Tensor):
            return value.layout(), value.layout() and (value.start, value.offset)
        return value if isinstance(value, (int, float)) else None

    return repr(list(map(plain, given)))


def note_symbols(trace: tracing.Trace, text: str, path: str) -> None:
    """Gives each launch the symbols that change it."""
    for name, value in trace.symbols.items():
        other = tracing.trace(text, path, trace.file, trace.symbols | {name: 2 * value + 1})
        outlines = {
            launch.position: _outline(launch.arguments)
            for kernel in other.kernels
            for launch in kernel.launches
        }
        for launch in (launch for kernel in trace.kernels for launch in kernel.launches):
            if outlines.get(launch.position) != _outline(launch.arguments):
                launch.symbols[name] = value


def check_limits(kernel: Kernel, numbers: Message, tensors: dict[str, Message]) -> None:
    """PyTorch's guards are not in the module. These are the ones that the kernel's code shows."""
    for name, hint in (kernel.size_hints or {}).items():
        is_whole = kernel.category == "persistent_reduction" and name.startswith("r")
        if is_whole and numbers.get(name + "numel", 0) > hint:
            raise Unsupported(f"it reduces at most {hint} elements; PyTorch would compile another")
    sizes = [size for name, size in numbers.items() if name.endswith("numel")]
    sizes += map(arguments.extent, tensors.values())
    is_narrow = kernel.triton_meta["signature"].get("xnumel") == "i32"
    if is_narrow and max(sizes, default=0) >= MOST_INDEXED:
        raise Unsupported("it indexes with 32 bits; PyTorch would compile another")
