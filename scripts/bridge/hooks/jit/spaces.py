"""The configs of an autotuned kernel that a capture asks the program's own code about."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...releases import autotuning
from ...releases.autotuning import NOT_SET, Arguments

WARPS = (1, 2, 4, 8, 16)
STAGES = (1, 2, 3, 4, 5)
MOST_CONFIGS = 4096  # each takes a fraction of a millisecond to ask about


@dataclass
class Space:
    names: list[str]
    configs: list[Any]
    candidates: set[int]  # the ids of those that Triton would time
    is_cut_down: bool  # it would have had too many configs


def _choices(configs: list[Any], name: str, more: Sequence[int] = ()) -> list[Any]:
    values = [*(config.all_kwargs().get(name, NOT_SET) for config in configs), *more]
    return list({repr(autotuning.shown(value)): value for value in values}.values())


def _combined(configs: list[Any], choices: dict[str, list[Any]]) -> list[Any]:
    return [
        autotuning.with_values(config, dict(zip(choices, values, strict=True)))
        for config in configs
        for values in itertools.product(*choices.values())
    ]


def _distinct(configs: list[Any], names: list[str]) -> list[Any]:
    first_of: dict[str, Any] = {}
    for config in configs:
        first_of.setdefault(repr(autotuning.values_of(config, names)), config)
    return list(first_of.values())


def _further(listed: list[Any], names: list[str]) -> tuple[list[Any], bool]:
    """Other combinations of the author's values, and whether there were too many for all."""
    options = {
        "num_warps": _choices(listed, "num_warps", WARPS),
        "num_stages": _choices(listed, "num_stages", STAGES),
    }
    own_names = [name for name in names if name not in options]
    own = {name: _choices(listed, name) for name in own_names}
    # No rule says which hook a new combination would need, or which names it should leave unset.
    are_alike = len({(config.pre_hook, frozenset(config.kwargs)) for config in listed}) == 1
    per_combination = math.prod(map(len, options.values()))
    if are_alike and math.prod(map(len, own.values())) * per_combination <= MOST_CONFIGS:
        return _combined(listed[:1], own | options), False
    combinations = _distinct(listed, own_names)
    if len(combinations) * per_combination <= MOST_CONFIGS:
        return _combined(combinations, options), are_alike
    return [], True


def of_autotuner(autotuner: Any, in_use: Any, args: Sequence[Any], named: Arguments) -> Space:
    """Pruning may make configs of its own, and the one in use may be a pick."""
    candidates = autotuning.pruned(autotuner, args, named)
    listed = [*candidates, *autotuner.configs]
    names = autotuning.value_names([*listed, in_use])
    further, is_cut_down = _further(listed, names)
    allowed = autotuning.allowed(autotuner, further, args, named)
    configs = _distinct([*candidates, in_use, *allowed], names)
    return Space(names, configs, set(map(id, candidates)), is_cut_down)
