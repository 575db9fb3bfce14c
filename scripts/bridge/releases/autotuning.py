"""Reads a @triton.autotune and the calls of a kernel, in terms that hold in any process.

A capture describes launches with this, and an export recognizes them again with it.
"""

import copy
import importlib
import math
import sys
from collections.abc import Sequence
from typing import Any

from .standalone import is_a

Shown = int | float | str | bool
Values = dict[str, Shown]
Arguments = dict[str, Any]

NOT_SET = "unset"  # the value of a name that only other configs of the kernel have
CONFIG_OPTIONS = {"num_warps": 4, "num_stages": 3, "num_ctas": 1, "maxnreg": None}
ALWAYS_SHOWN = ("num_warps", "num_stages")
NUMEL = ".numel"


def shown(value: Any) -> Shown:
    """A value as tables, files and picks have it. A tensor is shown as its dtype."""
    if isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return int(value) if abs(value) < 1 << 63 else str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, (tuple, list)):
        return f"({', '.join(str(shown(item)) for item in value)})"
    if hasattr(value, "data_ptr"):
        return str(value.dtype)
    if is_a(value, "TensorDescriptor"):
        return str(value.base.dtype)
    if is_a(value, "constexpr"):
        return shown(value.value)
    if is_a(value, "dtype"):
        return f"tl.{value.codegen_name()}"
    return str(getattr(value, "__name__", value))


def from_shown(value: Shown) -> Any:
    """Text such as "tl.float32" or "None" stands for that value."""
    if value == "None":
        return None
    if isinstance(value, str) and value.startswith("tl."):
        found = getattr(importlib.import_module("triton.language"), value[3:], None)
        return found if is_a(found, "dtype") else value
    return value


def is_tensor(value: Any) -> bool:
    return hasattr(value, "data_ptr") or is_a(value, "TensorDescriptor")


def fact(arguments: Arguments, name: str) -> Shown:
    """What a launch has for a name in a pick's key: an argument, or a tensor's `x.numel`."""
    if not name.endswith(NUMEL):
        return shown(arguments.get(name, NOT_SET))
    tensor = arguments.get(name.removesuffix(NUMEL))
    return int(math.prod(tensor.shape)) if tensor is not None and is_tensor(tensor) else NOT_SET


def jit_function(kernel: Any) -> Any:
    """The @triton.jit function under any @triton.autotune and @triton.heuristics, or None."""
    while kernel is not None and not is_a(kernel, "JITFunction"):
        kernel = getattr(kernel, "__dict__", {}).get("fn")  # getattr would wake a lazy module
    return kernel


def by_name(function: Any, args: Sequence[Any], named: Arguments) -> Arguments:
    """A call's arguments, with the defaults of those that it leaves out."""
    defaults = {param.name: param.default for param in function.params if param.has_default}
    return defaults | dict(zip(function.arg_names, args, strict=False)) | named


def tuning_key(autotuner: Any, arguments: Arguments) -> Values:
    """Calls with the same key share a config: they agree in the author's `key`, and in dtypes."""
    return {
        name: shown(arguments[name])
        for name in autotuner.arg_names
        if name in arguments
        and (name in autotuner.keys or arguments[name] is None or is_tensor(arguments[name]))
    }


def value_names(configs: Sequence[Any]) -> list[str]:
    """The names that tell these configs apart, and those of the values that they set."""
    names = {name: True for config in configs for name in config.kwargs}
    for name, default in CONFIG_OPTIONS.items():
        if name in ALWAYS_SHOWN or any(getattr(config, name) != default for config in configs):
            names[name] = True
    return list(names)


def values_of(config: Any, names: Sequence[str]) -> Values:
    given = config.all_kwargs()
    return {name: shown(given.get(name, NOT_SET)) for name in names}


def with_values(config: Any, values: Arguments) -> Any:
    """A copy of the config, which keeps its pre_hook."""
    changed = copy.copy(config)
    changed.kwargs = dict(config.kwargs)
    for name, value in values.items():
        is_unset = isinstance(value, str) and value == NOT_SET
        if name in CONFIG_OPTIONS:
            setattr(changed, name, None if is_unset else value)
        elif is_unset:
            changed.kwargs.pop(name, None)
        else:
            changed.kwargs[name] = value
    return changed


def whole(autotuner: Any) -> Any:
    """The autotuner that `with_configs` made this one from, or else itself."""
    return getattr(autotuner, "kscript_whole", autotuner)


def with_configs(autotuner: Any, configs: list[Any]) -> Any:
    """A copy, since other threads may be using the original. With one config it times nothing."""
    changed = copy.copy(autotuner)
    changed.configs = configs
    changed.kscript_whole = whole(autotuner)
    return changed


def pinned(autotuner: Any, config: Any) -> Any:
    single = with_configs(autotuner, [config])
    single.kscript_is_pinned = True
    return single


def is_pinned(autotuner: Any) -> bool:
    return hasattr(autotuner, "kscript_is_pinned")


def pruned(autotuner: Any, args: Sequence[Any], named: Arguments) -> list[Any]:
    """The configs that Triton would time for this call."""
    if len(autotuner.configs) == 1:
        return list(autotuner.configs)
    asked = with_configs(autotuner, list(autotuner.configs))
    asked.nargs = dict(zip(autotuner.arg_names, args, strict=False))
    return list(asked.prune_configs(named))


def allowed(autotuner: Any, more: list[Any], args: Sequence[Any], named: Arguments) -> list[Any]:
    """Those of some further configs that the author's `early_config_prune` keeps."""
    if not autotuner.early_config_prune:
        return more
    positional = dict(zip(autotuner.arg_names, args, strict=False))
    kept = autotuner.early_config_prune([*autotuner.configs, *more], positional, **named)
    kept_ids = set(map(id, kept))
    return [config for config in more if id(config) in kept_ids]


def cached_config(autotuner: Any, args: Sequence[Any], named: Arguments) -> Any:
    """What the autotuner holds for this call already, as when a library loads its own configs."""
    if not autotuner.cache:
        return None
    given = dict(zip(autotuner.arg_names, args, strict=False)) | named
    given = {name: value for name, value in given.items() if name in autotuner.arg_names}
    key = [given[name] for name in autotuner.keys if name in given]
    key += [str(value.dtype) for value in given.values() if hasattr(value, "dtype")]
    return autotuner.cache.get(tuple(key))


def config_in_use(autotuner: Any) -> Any:
    return vars(autotuner)["best_config"]


def watch_reads_of_config() -> None:
    """From now on, `is_config_read` says if a program has asked an autotuner for its choice."""

    def read(autotuner: Any) -> Any:
        if "best_config" not in vars(autotuner):
            raise AttributeError("best_config")
        if not sys._getframe(1).f_globals.get("__name__", "").startswith("triton."):
            autotuner.kscript_is_config_read = True
        return config_in_use(autotuner)

    def write(autotuner: Any, config: Any) -> None:
        vars(autotuner)["best_config"] = config

    autotuners: Any = importlib.import_module("triton.runtime.autotuner").Autotuner
    autotuners.best_config = property(read, write)


def is_config_read(autotuner: Any) -> bool:
    return hasattr(whole(autotuner), "kscript_is_config_read")


def misfits() -> tuple[type[Exception], ...]:
    """The errors for which Triton's autotuner passes a config over."""
    runtime = importlib.import_module("triton.runtime.errors")
    compiler = importlib.import_module("triton.compiler.errors")
    return runtime.OutOfResources, runtime.PTXASError, compiler.CompileTimeAssertionFailure
