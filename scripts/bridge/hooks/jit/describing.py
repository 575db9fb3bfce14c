"""Describes one launch of a @triton.jit function as plain data. docs/formats.md has the format."""

import re
from collections import Counter
from typing import Any

from ...description import Unsupported
from ...releases import autotuning, binding, jit, ttir
from ...releases.binding import Leaf
from ...releases.standalone import NotCopyable, Standalone
from .. import layouts
from . import formulas, spaces
from .call import ALIGNMENT, Call, Tuned
from .contents import Contents, Watch, dtype_of
from .dry_runs import Dry, DryRuns, WouldLaunch, grid_of

Fields = dict[str, Any]

COUNTED = {  # for kernel_metadata
    "num_load": r"\.load\(",
    "num_store": r"\.store\(",
    "num_for_loop": r"(?m)^\s*for ",
    "num_atomic_add": r"\.atomic_add\(",
}


def origin_of(function: Any) -> Fields:
    path = function.fn.__code__.co_filename
    return {"name": function.__name__, "module": function.__module__, "path": path}


class Description:
    """It is made just before the launch. `compiled` is what Triton has compiled for that."""

    def __init__(self, call: Call, compiled: Any, dry: Dry) -> None:
        self.call = call
        self.source = Standalone(call.function)
        self.symbol = binding.symbol_of(compiled)
        self.ttir = binding.ttir_of(compiled)
        self.bound = binding.bind(call.function, call.args, call.passed())
        self.parameters = list(map(self._parameter, self.bound.leaves))
        self.grid = grid_of(call, self.bound)
        self.tensors = binding.tensors_of(self.bound)
        self.described_tensors = self._describe_tensors()
        self.space = self._tuned_space(call.tuned, dry) if call.tuned else self._plain_space()

    def _parameter(self, leaf: Leaf) -> Fields:
        fields: Fields = {"name": leaf.name, "path": leaf.path, "type": leaf.type}
        if leaf.attributes:
            fields["attributes"] = leaf.attributes
        if leaf.type == "constexpr":
            fields["constant"] = self.source.expression(leaf.value)
        if not autotuning.is_tensor(leaf.value):
            fields["value"] = autotuning.shown(leaf.value)
        return fields

    def _describe_tensors(self) -> dict[str, Fields]:
        accesses = ttir.accesses(self.ttir)
        if accesses.has_foreign_address:
            raise Unsupported("it takes addresses from its data, which kscript cannot rebuild")
        places = layouts.describe(list(self.tensors.values()))
        described = {}
        for position, (name, tensor) in enumerate(self.tensors.items()):
            described[name] = vars(places[position]) | {
                "dtype": dtype_of(tensor),
                "is_read": position in accesses.read,
                "is_written": position in accesses.written,
                "is_atomic": position in accesses.atomic,
            }
        return described

    def _plain_space(self) -> Fields:
        grid = self.call.named["grid"]
        constexprs = [param.name for param in self.call.function.params if param.is_constexpr]
        formula = formulas.of_grid(grid, self.bound.arguments, constexprs)
        return {"grid_formula": formula, "has_fixed_grid": not callable(grid)}

    def _changes(self, launch: WouldLaunch) -> Fields:
        parameters = map(self._parameter, launch.bound.leaves)
        return {
            "parameters": [one for one in parameters if one not in self.parameters],
            "options": launch.bound.options,
            "grid": launch.grid,
            "zeroed": launch.zeroed,
        }

    def _tuned_space(self, tuned: Tuned, dry: Dry) -> Fields:
        autotuner = autotuning.whole(tuned.autotuner)
        in_use = autotuning.config_in_use(tuned.autotuner)
        space = spaces.of_autotuner(autotuner, in_use, tuned.args, tuned.named)
        dry_runs = DryRuns(tuned, self.bound, dry)
        configs = []
        left_out: Counter[str] = Counter()  # by the reason
        for config in space.configs:
            try:
                changes = self._changes(dry_runs.of(config))
            except (Unsupported, NotCopyable) as error:
                left_out[str(error)] += 1
            else:
                values = autotuning.values_of(config, space.names)
                is_candidate = id(config) in space.candidates
                configs.append({"values": values, "is_candidate": is_candidate, **changes})
        dry_runs.of(in_use)  # last, as the host's code may keep what it works out
        has_chosen = len(tuned.autotuner.configs) > 1 or autotuning.is_pinned(tuned.autotuner)
        return {
            "configs": configs,
            "left_out": left_out,
            "is_cut_down": space.is_cut_down,
            "default": autotuning.values_of(in_use, space.names),
            "is_default_tuned": has_chosen,
            "reset_to_zero": list(autotuner.reset_to_zero),
            "restore_value": list(autotuner.restore_value),
        }

    def watch(self, contents: Contents) -> Watch:
        contents.describe(self.tensors, self.described_tensors)
        return Watch(self.tensors, self.described_tensors)

    def _pin(self) -> Fields:
        key, sizes = self.call.key_and_sizes()
        is_autotuned = self.call.tuned is not None
        return {
            "code": self.source.fingerprint,
            "is_autotuned": is_autotuned,
            "key": key,
            "sizes": sizes,
        }

    def identity(self) -> Any:
        """The same in any process, for launches that differ only in their data."""
        numbers = [one for one in self.parameters if not one["type"].startswith(("fp", "bf"))]
        tensors = list(self.described_tensors.values())
        storages = [tensor["storage"] for tensor in tensors]  # numbered by their addresses
        aliases = list(map(storages.index, storages))
        places = [[one["shape"], one["strides"], one["offset"] % ALIGNMENT] for one in tensors]
        return [self._pin(), numbers, places, aliases, self.grid, self.bound.options]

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
            **self.space,
        }
