"""Makes Triton launch a kernel with one given config, by wrapping its two `run` methods.

An autotuner with one config times nothing. So a pinned call goes to a copy that has only the pick,
and the autotuner's own caches never hold it.
"""

import importlib
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .autotuning import Arguments, jit_function, misfits
from .untraced import untraced


@dataclass
class Pinned:
    """How to change a call."""

    autotuner: Any = None  # with one config, in the place of the kernel's own
    changes: Arguments = field(default_factory=dict)  # of arguments, options and the grid
    on_misfit: Callable[[], None] | None = None  # if given, a config that does not fit is dropped


# Takes a kernel's function, its autotuner if it has one, and the call's args and named args.
Choose = Callable[[Any, Any, Sequence[Any], Arguments], Pinned | None]


class _UnderAutotuner(threading.local):
    depth = 0


def _run_pinned(run: Any, owner: Any, pin: Pinned, args: Sequence[Any], named: Arguments) -> Any:
    positional = owner.arg_names[: len(args)]
    new_args = [pin.changes.get(name, value) for name, value in zip(positional, args, strict=False)]
    new_named = named | {
        name: value for name, value in pin.changes.items() if name not in positional
    }
    try:
        return run(pin.autotuner or owner, *new_args, *args[len(new_args) :], **new_named)
    except misfits():
        if not pin.on_misfit:
            raise
        pin.on_misfit()
    return run(owner, *args, **named)


def _wrap_runs(choose: Choose) -> None:
    autotuners: Any = importlib.import_module("triton.runtime.autotuner").Autotuner
    functions: Any = importlib.import_module("triton.runtime.jit").JITFunction
    run_autotuner, run_function = autotuners.run, functions.run
    under = _UnderAutotuner()

    def autotuner_run(self: Any, /, *args: Any, **named: Any) -> Any:
        pin = choose(jit_function(self), self, args, named)
        under.depth += 1
        try:
            if not pin:
                return run_autotuner(self, *args, **named)
            self.best_config = pin.autotuner.configs[0]  # the host's code may read it
            return _run_pinned(run_autotuner, self, pin, args, named)
        finally:
            under.depth -= 1

    def function_run(self: Any, /, *args: Any, **named: Any) -> Any:
        is_plain_launch = not (under.depth or named.get("warmup"))
        pin = choose(self, None, args, named) if is_plain_launch else None
        if not pin:
            return run_function(self, *args, **named)
        return _run_pinned(run_function, self, pin, args, named)

    autotuners.run = untraced(autotuner_run)
    functions.run = untraced(function_run)


def pin_launches(choose: Choose) -> None:
    """From now on, each launch through Triton is changed as `choose` says."""
    try:
        _wrap_runs(choose)
    except (ImportError, AttributeError) as error:
        message = f"kscript: this Triton has changed ({error}), so no config of its is pinned"
        warnings.warn(message, stacklevel=2)
