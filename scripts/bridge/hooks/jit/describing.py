"""Describes one launch of a @triton.jit function as plain data. docs/triton.md gives the format."""

import copy
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ...description import Unsupported
from ...releases import autotuning, binding, isolation, jit, ttir
from ...releases.autotuning import NUMEL, Arguments, Values
from ...releases.binding import Bound, Leaf
from ...releases.standalone import NotCopyable, Standalone, is_a
from .. import layouts
from . import formulas, spaces
from .contents import Contents, Watch, dtype_of

Fields = dict[str, Any]

NOT_ARGUMENTS = ("grid", "warmup")
COUNTED = {  # for kernel_metadata
    "num_load": r"\.load\(",
    "num_store": r"\.store\(",
    "num_for_loop": r"(?m)^\s*for ",
    "num_atomic_add": r"\.atomic_add\(",
}


@dataclass
class Call:
    """What JITFunction.run was given."""

    function: Any
    args: Sequence[Any]
    named: Arguments
    tuned: Any = None  # the autotuner that made the call, with its own args and named

    def passed(self) -> Arguments:
        return {name: value for name, value in self.named.items() if name not in NOT_ARGUMENTS}

    def arguments(self) -> Arguments:
        return autotuning.by_name(self.function, self.args, self.passed())

    def tuned_key(self) -> Values:
        autotuner, args, named = self.tuned
        return autotuning.key_of(autotuner, autotuning.by_name(self.function, args, named))

    def compiled_in(self, arguments: Arguments) -> Values:
        """What is not a number that the kernel gets as it runs, such as constexprs and dtypes."""
        numbers = {param.name for param in self.function.params if not param.is_constexpr}
        return {
            name: autotuning.shown(value)
            for name, value in arguments.items()
            if name not in numbers or not isinstance(value, (int, float, tuple))
        }

    def variant(self, arguments: Arguments) -> tuple[Any, ...]:
        """The same for launches that differ only in sizes which are in no key."""
        key = self.tuned_key().items() if self.tuned else ()
        return id(self.function), *key, *self.compiled_in(arguments).items()


def origin_of(function: Any) -> Fields:
    path = function.fn.__code__.co_filename
    return {"name": function.__name__, "module": function.__module__, "path": path}


def _own_copy(value: Any) -> Any:
    """A pre_hook changes the descriptors that it is given."""
    if not is_a(value, "TensorDescriptor"):
        return value
    descriptor = copy.copy(value)
    descriptor.block_shape = list(value.block_shape)
    return descriptor


def _grid_of(call: Call, bound: Bound) -> list[int]:
    grid = call.named["grid"]
    sizes = [int(size) for size in (grid(bound.arguments) if callable(grid) else grid)]
    return [*sizes, 1, 1][:3]


def _layout_of(tensor: Any) -> tuple[Any, ...]:
    return tuple(tensor.shape), tensor.stride(), tensor.dtype


class Description:
    def __init__(
        self, call: Call, compiled: Any, dry: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self.call = call
        self.dry = dry
        self.source = Standalone(call.function)
        self.symbol = binding.symbol_of(compiled)
        self.ttir = binding.ttir_of(compiled)
        self.bound = binding.bind(call.function, call.args, call.passed())
        self.tensors = self._tensors_of(self.bound)
        self.accesses = ttir.accesses(self.ttir)
        if self.accesses.has_foreign_address:
            raise Unsupported("it takes addresses from its data, which kscript cannot rebuild")
        self.parameters = list(map(self._parameter, self.bound.leaves))
        self.grid = _grid_of(call, self.bound)
        self.is_empty = 0 in self.grid
        self.left_out: dict[str, int] = {}  # how many configs, by the reason
        self.space = self._tuned_space() if call.tuned else self._plain_space()
        self.described_tensors: dict[str, Fields] = {}

    @staticmethod
    def _tensors_of(bound: Bound) -> dict[str, Any]:
        tensors = {leaf.name: binding.tensor_of(leaf) for leaf in bound.leaves}
        return {name: tensor for name, tensor in tensors.items() if tensor is not None}

    def _parameter(self, leaf: Leaf) -> Fields:
        fields: Fields = {"name": leaf.name, "path": leaf.path, "type": leaf.type}
        if leaf.attributes:
            fields["attributes"] = leaf.attributes
        if leaf.type == "constexpr":
            fields["constant"] = self.source.expression(leaf.value)
        if not autotuning.is_tensor(leaf.value):
            fields["value"] = autotuning.shown(leaf.value)
        return fields

    def _plain_space(self) -> Fields:
        grid = self.call.named["grid"]
        constexprs = [param.name for param in self.call.function.params if param.is_constexpr]
        formula = formulas.of_grid(grid, self.bound.arguments, constexprs)
        self.grid = _grid_of(self.call, self.bound)  # last, as the function may keep its answer
        return {"grid_formula": formula, "has_fixed_grid": not callable(grid)}

    def _tuned_space(self) -> Fields:
        single, args, named = self.call.tuned
        autotuner = autotuning.whole(single)
        in_use = single.best_config
        space = spaces.of_autotuner(autotuner, in_use, args, named)
        configs = []
        for config in space.configs:
            try:
                changes = self._changes_for(config)
            except (Unsupported, NotCopyable) as error:
                self.left_out[str(error)] = self.left_out.get(str(error), 0) + 1
            else:
                is_candidate = id(config) in space.candidates
                values = autotuning.values_of(config, space.names)
                configs.append({"values": values, "is_candidate": is_candidate, **changes})
        self._changes_for(in_use)  # last, as the host's code may keep what it works out
        return {
            "configs": configs,
            "default": autotuning.values_of(in_use, space.names),
            "is_default_tuned": len(single.configs) > 1 or autotuning.is_pinned(single),
            "reset_to_zero": list(autotuner.reset_to_zero),
            "restore_value": list(autotuner.restore_value),
            "is_cut_down": space.is_cut_down,
        }

    def _dry_run(self, config: Any) -> Call:
        """Runs the config's pre_hook, and the heuristics under the autotuner."""
        single, args, named = self.call.tuned
        own_args = list(map(_own_copy, args))
        own_named = {name: _own_copy(value) for name, value in named.items()} | config.all_kwargs()
        if config.pre_hook:
            config.pre_hook(dict(zip(single.arg_names, own_args, strict=False)) | own_named)
        with self.dry():
            return Call(*single.fn.run(*own_args, **own_named))

    def _changes_for(self, config: Any) -> Fields:
        """How that config's launch differs from the one that is being made."""
        try:
            with isolation.HeldWrites(list(self.tensors.values())) as held:
                call = self._dry_run(config)
                bound = binding.bind(call.function, call.args, call.passed())
                grid = _grid_of(call, bound)
        except Exception as error:
            raise Unsupported(f"its host code fails ({type(error).__name__}: {error})") from error
        if held.others:
            raise Unsupported(f"its host code does {held.others[0]} on a tensor")
        self._check_tensors(bound)
        parameters = map(self._parameter, bound.leaves)
        return {
            "parameters": [one for one in parameters if one not in self.parameters],
            "options": bound.options,
            "grid": grid,
            "zeroed": list(map(self._name_of, held.zeroed)),
        }

    def _check_tensors(self, bound: Bound) -> None:
        same_names = [leaf.name for leaf in bound.leaves] == [
            one["name"] for one in self.parameters
        ]
        tensors = self._tensors_of(bound)
        if not same_names or tensors.keys() != self.tensors.keys():
            raise Unsupported("its host code passes other tensors")
        for name, tensor in tensors.items():
            if _layout_of(tensor) != _layout_of(self.tensors[name]):
                raise Unsupported(f"its host code gives {name} another size")

    def _name_of(self, zeroed: Any) -> str:
        for name, tensor in self.tensors.items():
            is_same = (tensor.data_ptr(), _layout_of(tensor)) == (
                zeroed.data_ptr(),
                _layout_of(zeroed),
            )
            if is_same and tensor.is_contiguous():
                return name
        raise Unsupported("its host code zeroes a part of a tensor, or one that is not contiguous")

    def watch(self, contents: Contents) -> Watch:
        """Looks at the tensors just before the launch."""
        places = layouts.describe(list(self.tensors.values()))
        for position, (name, tensor) in enumerate(self.tensors.items()):
            self.described_tensors[name] = vars(places[position]) | {
                "dtype": dtype_of(tensor),
                "is_read": position in self.accesses.read,
                "is_written": position in self.accesses.written,
                "is_atomic": position in self.accesses.atomic,
            }
        contents.describe(self.tensors, self.described_tensors)
        return Watch(self.tensors, self.described_tensors)

    def _pin(self) -> Fields:
        """`key` is what launches that share a pick agree in; `sizes` is the rest of this one."""
        call = self.call
        arguments = autotuning.by_name(
            call.function, *(call.tuned or (0, call.args, call.named))[1:]
        )
        arguments = {name: arguments[name] for name in call.function.arg_names if name in arguments}
        tensors = [name for name, value in arguments.items() if autotuning.is_tensor(value)]
        sizes = {name + NUMEL: autotuning.fact(arguments, name + NUMEL) for name in tensors}
        numbers = {name: autotuning.shown(value) for name, value in arguments.items()}
        sizes |= {name: value for name, value in numbers.items() if not isinstance(value, float)}
        if call.tuned:
            key = call.tuned_key()
        else:
            key = call.compiled_in(arguments) | {
                name + NUMEL: sizes[name + NUMEL] for name in tensors
            }
        return {
            "code": self.source.fingerprint,
            "is_autotuned": bool(call.tuned),
            "key": key,
            "sizes": {name: value for name, value in sizes.items() if name not in key},
        }

    def identity(self) -> Any:
        """The same for two launches that differ only in their data."""
        numbers = [one for one in self.parameters if not one["type"].startswith(("fp", "bf"))]
        places = layouts.describe(list(self.tensors.values()))
        layout = [vars(place) | {"offset": vars(place)["offset"] % 16} for place in places]
        return [self._pin(), numbers, layout, self.grid, self.bound.options]

    def fields(self) -> Fields:
        code = self.call.function.src
        facts = {name: len(re.findall(pattern, code)) for name, pattern in COUNTED.items()}
        facts |= {"line_of_code": len(code.splitlines()), "num_args": len(self.bound.arguments)}
        return origin_of(self.call.function) | {
            "symbol": self.symbol,
            "entry": self.source.entry,
            "triton": jit.version(),
            "pin": self._pin(),
            "parameters": self.parameters,
            "options": self.bound.options,
            "grid": self.grid,
            "tensors": self.described_tensors,
            "arithmetic": ttir.arithmetic(self.ttir),
            "facts": facts,
            "left_out": self.left_out,
            **self.space,
        }
