"""Asks a program's own code what each config of an autotuned kernel would launch."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ...description import Unsupported
from ...releases import binding, isolation
from ...releases.binding import Bound
from ...releases.standalone import is_a
from .call import Call, Tuned

# While it is entered, a launch returns its call and does nothing.
Dry = Callable[[], AbstractContextManager[None]]


@dataclass
class WouldLaunch:
    bound: Bound
    grid: list[int]
    zeroed: list[str]  # the tensors that the config's pre_hook sets to zero


def grid_of(call: Call, bound: Bound) -> list[int]:
    grid = call.named["grid"]
    sizes = [int(size) for size in (grid(bound.arguments) if callable(grid) else grid)]
    return [*sizes, 1, 1][:3]


def _own_copy(value: Any) -> Any:
    """A pre_hook changes the descriptors that it is given."""
    if not is_a(value, "TensorDescriptor"):
        return value
    descriptor = copy.copy(value)
    descriptor.block_shape = list(value.block_shape)
    return descriptor


def _layout_of(tensor: Any) -> tuple[Any, ...]:
    return tuple(tensor.shape), tensor.stride(), tensor.dtype


def _is_dense(tensor: Any) -> bool:
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride(), strict=True))
    return bool(last + 1 == tensor.numel() or tensor.numel() == 0)


class DryRuns:
    """`real` is the launch that the program is about to make, which none of these may disturb."""

    def __init__(self, tuned: Tuned, real: Bound, dry: Dry) -> None:
        self.tuned = tuned
        self.real = real
        self.tensors = binding.tensors_of(real)
        self.dry = dry

    def of(self, config: Any) -> WouldLaunch:
        """Raises Unsupported if the config needs something of the host that kscript cannot do."""
        try:
            with isolation.HeldWrites(list(self.tensors.values())) as held:
                call = self._call_with(config)
                bound = binding.bind(call.function, call.args, call.passed())
                grid = grid_of(call, bound)
        except Exception as error:
            raise Unsupported(f"its host code fails ({type(error).__name__}: {error})") from error
        if held.others:
            raise Unsupported(f"its host code does {held.others[0]} on a tensor")
        self._check_tensors(bound)
        return WouldLaunch(bound, grid, list(map(self._name_of, held.zeroed)))

    def _call_with(self, config: Any) -> Call:
        """Runs the config's pre_hook, and the heuristics under the autotuner."""
        autotuner = self.tuned.autotuner
        args = list(map(_own_copy, self.tuned.args))
        named = {name: _own_copy(value) for name, value in self.tuned.named.items()}
        named |= config.all_kwargs()
        if config.pre_hook:
            config.pre_hook(dict(zip(autotuner.arg_names, args, strict=False)) | named)
        with self.dry():
            return Call(*autotuner.fn.run(*args, **named))

    def _check_tensors(self, bound: Bound) -> None:
        tensors = binding.tensors_of(bound)
        paths = [[leaf.path for leaf in one.leaves] for one in (bound, self.real)]
        if paths[0] != paths[1] or tensors.keys() != self.tensors.keys():
            raise Unsupported("its host code passes other tensors")
        for name, tensor in tensors.items():
            if _layout_of(tensor) != _layout_of(self.tensors[name]):
                raise Unsupported(f"its host code gives {name} another size")

    def _name_of(self, zeroed: Any) -> str:
        for name, tensor in self.tensors.items():
            is_there = tensor.data_ptr() == zeroed.data_ptr()
            if is_there and _layout_of(tensor) == _layout_of(zeroed) and _is_dense(tensor):
                return name
        raise Unsupported("its host code zeroes a part of a tensor, or one that has gaps")
