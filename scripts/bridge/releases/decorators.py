"""Reads and applies the @triton.autotune and @triton.heuristics of a kernel in a module.lua."""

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


def _apply_config(autotuner: Any, values: Values, arguments: Arguments) -> None:
    config = _config_for(autotuner, values)
    own = config.all_kwargs()
    call = {name: value for name, value in arguments.items() if name not in own}
    positional = []
    for name in autotuner.arg_names:  # a pruning function may look for a value in either place
        if name not in call:
            break
        positional.append(call[name])
    if autotuner.perf_model:  # it gets both, and would refuse a name that came twice
        call = {
            name: call[name] for name in call if name not in autotuner.arg_names[: len(positional)]
        }
    names = autotuning.value_names(autotuner.configs)
    kept = [
        autotuning.values_of(one, names) for one in autotuning.pruned(autotuner, positional, call)
    ]
    if autotuning.values_of(config, names) not in kept:
        raise Pruned("the kernel's own prune_configs_by leaves this config out at these sizes")
    arguments |= {
        name: own[name] for name in own if autotuning.shown(own[name]) == values.get(name)
    }
    if config.pre_hook:
        config.pre_hook(dict(arguments))


def apply(kernel: Any, given: Arguments, values: Values, uses_own_configs: bool) -> Arguments:
    """The arguments that reach the kernel's function. A heuristic never replaces one that is given."""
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
