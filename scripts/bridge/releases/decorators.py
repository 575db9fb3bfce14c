"""Reads and applies the @triton.autotune and @triton.heuristics of a kernel in a module.lua."""

import itertools
from collections.abc import Iterator
from typing import Any

from . import autotuning
from .autotuning import NOT_SET, Arguments, Values
from .standalone import is_a


class Pruned(Exception):
    """The kernel's own pruning leaves the config out."""


def _layers(kernel: Any) -> Iterator[Any]:
    while not is_a(kernel, "JITFunction"):
        yield kernel
        kernel = kernel.fn


def describe(kernel: Any) -> dict[str, Any]:
    described: dict[str, Any] = {"heuristics": []}
    for layer in _layers(kernel):
        if is_a(layer, "Heuristics"):
            described["heuristics"] += list(layer.values)
        elif is_a(layer, "Autotuner"):
            names = autotuning.value_names(layer.configs)
            described["autotuner"] = {
                "configs": [autotuning.values_of(config, names) for config in layer.configs],
                "key": list(layer.keys),
                "reset_to_zero": list(layer.reset_to_zero),
                "has_pre_hook": any(config.pre_hook for config in layer.configs),
                "prunes": bool(layer.early_config_prune or layer.perf_model),
            }
    return described


def _config_for(autotuner: Any, values: Values) -> Any:
    """The author's config that the values came from. A module's params may have replaced some."""

    def agreement(config: Any) -> int:
        own = autotuning.values_of(config, list(values))
        return sum(own[name] == value for name, value in values.items())

    return max(autotuner.configs, key=agreement)


def _is_kept(autotuner: Any, config: Any, arguments: Arguments) -> bool:
    """A pruning function may look for a value among the positional arguments or the named ones, so
    it is in both. A performance model would refuse that."""
    call = {name: value for name, value in arguments.items() if name not in config.all_kwargs()}
    leading = list(itertools.takewhile(call.__contains__, autotuner.arg_names))
    positional = [call[name] for name in leading]
    if autotuner.perf_model:
        call = {name: value for name, value in call.items() if name not in leading}
    names = autotuning.value_names(autotuner.configs)
    kept = autotuning.pruned(autotuner, positional, call)
    return autotuning.values_of(config, names) in [autotuning.values_of(c, names) for c in kept]


def _apply_config(autotuner: Any, values: Values, arguments: Arguments) -> None:
    config = _config_for(autotuner, values)
    if not _is_kept(autotuner, config, arguments):
        raise Pruned("the kernel's own prune_configs_by leaves this config out at these sizes")
    for name, own in config.all_kwargs().items():
        if autotuning.shown(own) == values.get(name):
            arguments[name] = own  # a function or a tuple has come as its text
    if config.pre_hook:
        config.pre_hook(dict(arguments))


def apply(kernel: Any, given: Arguments, values: Values, uses_own_configs: bool) -> Arguments:
    """The arguments that reach the kernel's function. No heuristic replaces one that is given."""
    chosen = {name: autotuning.from_shown(v) for name, v in values.items() if v != NOT_SET}
    arguments = given | chosen
    fixed = set(arguments)
    for layer in _layers(kernel):
        if is_a(layer, "Heuristics"):
            for name, heuristic in layer.values.items():
                if name not in fixed:
                    arguments[name] = heuristic(dict(arguments))
        elif is_a(layer, "Autotuner") and uses_own_configs:
            _apply_config(layer, values, arguments)
    return arguments
