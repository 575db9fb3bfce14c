"""One call of a @triton.jit function, and what tells it from the kernel's other calls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...releases import autotuning
from ...releases.autotuning import NUMEL, Arguments, Values

NOT_ARGUMENTS = ("grid", "warmup")
ALIGNMENT = 16  # Triton compiles a kernel again for a pointer that is not a multiple of this


class Tuned(NamedTuple):
    """A call of an autotuner, which then calls the function with a config's values added."""

    autotuner: Any
    args: Sequence[Any]
    named: Arguments


def _kind_of_value(value: Any, addresses: list[int]) -> Any:
    """All that can change a launch's code or work, but for its data. Floats count as data."""
    if type(value) is int or value is None:
        return value
    if isinstance(value, (tuple, list)):
        return tuple(_kind_of_value(item, addresses) for item in value)
    if not hasattr(value, "stride"):
        return tuple(getattr(value, "shape", ()))
    addresses.append(value.data_ptr())
    alias = addresses.index(addresses[-1])
    return value.shape, value.stride(), value.dtype, addresses[-1] % ALIGNMENT == 0, alias


@dataclass
class Call:
    """What the function was launched with."""

    function: Any
    args: Sequence[Any]
    named: Arguments
    tuned: Tuned | None = None

    def passed(self) -> Arguments:
        return {name: value for name, value in self.named.items() if name not in NOT_ARGUMENTS}

    def arguments(self) -> Arguments:
        return autotuning.by_name(self.function, self.args, self.passed())

    def _programs_own(self) -> Arguments:
        """The kernel's arguments as a pick will see them, before a config has added to them."""
        given = self.tuned or self
        arguments = autotuning.by_name(self.function, given.args, given.named)
        return {name: arguments[name] for name in self.function.arg_names if name in arguments}

    def _compiled_in(self, arguments: Arguments) -> Values:
        """All but the numbers that the kernel gets as it runs: constexprs, dtypes and options."""
        numbers = {param.name for param in self.function.params if not param.is_constexpr}
        return {
            name: autotuning.shown(value)
            for name, value in arguments.items()
            if name not in numbers or not isinstance(value, (int, float, tuple))
        }

    def variant(self) -> tuple[Any, ...]:
        """The same for calls that differ only in sizes which are not in an autotuner's key."""
        key = (
            autotuning.tuning_key(self.tuned.autotuner, self._programs_own()) if self.tuned else {}
        )
        return id(self.function), *key.items(), *self._compiled_in(self.arguments()).items()

    def kind(self) -> tuple[Any, ...]:
        """The same for calls that differ only in their data."""
        addresses: list[int] = []
        layouts = [_kind_of_value(value, addresses) for value in self.arguments().values()]
        return *self.variant(), *layouts

    def magnitude(self) -> int:
        """The number of binary digits in the count of its tensors' elements."""
        tensors = filter(autotuning.is_tensor, self.arguments().values())
        return sum(math.prod(getattr(tensor, "shape", ())) for tensor in tensors).bit_length()

    def key_and_sizes(self) -> tuple[Values, Values]:
        """What the calls that share a pick agree in, and the rest of this one, but for floats."""
        arguments = self._programs_own()
        tensors = [name for name, value in arguments.items() if autotuning.is_tensor(value)]
        numels = {name + NUMEL: autotuning.fact(arguments, name + NUMEL) for name in tensors}
        if self.tuned:
            key = autotuning.tuning_key(self.tuned.autotuner, arguments)
        else:
            key = self._compiled_in(arguments) | numels
        rest = numels | {name: autotuning.shown(value) for name, value in arguments.items()}
        sizes = {name: value for name, value in rest.items() if not isinstance(value, float)}
        return key, {name: value for name, value in sizes.items() if name not in key}
