"""Finds the pick for a launch of a @triton.jit function, and keeps track of what became of each.

A pick has the kernel's `name`, the hash of its `code`, and a `key` that a launch must agree with.
`replaces` lists the values of the program's own arguments that the `config` may take the place of,
and `launches` the sizes at which that config was checked, each with its grid.
"""

import math
import os
from collections.abc import Callable, Sequence
from typing import Any

from ..releases.autotuning import (
    ALWAYS_SHOWN,
    NOT_SET,
    Arguments,
    allowed,
    by_name,
    fact,
    from_shown,
    pinned,
    pruned,
    shown,
    value_names,
    with_values,
)
from ..releases.jit_pinning import Pinned
from ..releases.standalone import NotCopyable, Standalone

JitPick = dict[str, Any]

MOST_REMEMBERED = 4096  # kinds of call, for each kernel
CHANGED_CODE = "the kernel's code has changed since it was tuned"
NOT_CHECKED = "its config takes the place of the program's own values, and only at the tuned sizes"


def _differences(wanted: dict[str, Any], arguments: Arguments) -> list[str]:
    return [name for name, value in wanted.items() if fact(arguments, name) != value]


def _unreplaceable(pick: JitPick, arguments: Arguments) -> list[str]:
    passed = {name: values for name, values in pick["replaces"].items() if name in arguments}
    return [name for name, values in passed.items() if fact(arguments, name) not in values]


def _distance(pick: JitPick, arguments: Arguments) -> float:
    """In doublings of the sizes in its key. It is infinite if anything but a size differs."""
    total = 0.0
    for name in _differences(pick["key"], arguments):
        sizes: Any = (pick["key"][name], fact(arguments, name))
        if not all(type(size) is int and size > 0 for size in sizes):
            return math.inf
        total += abs(math.log2(sizes[0] / sizes[1]))
    return total


def _checked_grid(pick: JitPick, arguments: Arguments) -> tuple[int, ...] | None:
    if not _differences(pick["key"], arguments):
        for launch in pick["launches"]:
            if not _differences(launch["sizes"], arguments):
                return tuple(launch["grid"])
    return None


def _unlike(config: Any, values: dict[str, Any]) -> list[str]:
    own = config.all_kwargs()
    return [name for name, value in values.items() if shown(own.get(name, NOT_SET)) != value]


def _closest(configs: Sequence[Any], values: dict[str, Any]) -> Any:
    """A difference in num_warps or num_stages counts for less than one in a kernel's own values."""

    def cost(config: Any) -> int:
        return sum(1 if name in ALWAYS_SHOWN else 3 for name in _unlike(config, values))

    return min(configs, key=cost)


def _as_listed(configs: Sequence[Any], name: str, value: Any) -> Any:
    """The author's own object for a value, since a function or a tuple is known by its text."""
    for config in configs:
        if not _unlike(config, {name: value}):
            return config.all_kwargs().get(name, NOT_SET)
    return from_shown(value)


def _own_changes(config: dict[str, Any], function: Any, arguments: Arguments) -> Arguments:
    """The kernel's parameters that the pick gives another value than the program does."""
    own = {name: value for name, value in config.items() if name in function.arg_names}
    return {
        name: from_shown(own[name]) for name in _differences(own, arguments) if name in arguments
    }


def _pin_plain(pick: JitPick, function: Any, arguments: Arguments) -> Pinned | None:
    config = pick["config"]
    options = {name: value for name, value in config.items() if name not in function.arg_names}
    changes = _own_changes(config, function, arguments)
    if not changes:
        return Pinned(changes=options)
    grid = _checked_grid(pick, arguments)
    return Pinned(changes=options | changes | {"grid": grid}) if grid else None


def _pin_autotuned(
    pick: JitPick, function: Any, autotuner: Any, args: Sequence[Any], named: Arguments
) -> Pinned | None:
    """A combination of values that the author did not list is used only where it was checked. At
    the key's other sizes, the author's closest config is."""
    arguments = by_name(function, args, named)
    candidates = pruned(autotuner, args, named)
    listed = [*candidates, *autotuner.configs]
    names = [
        *value_names(listed),
        *(name for name in pick["config"] if name not in function.arg_names),
    ]
    values = {name: value for name, value in pick["config"].items() if name in names}
    others = {name: value for name, value in pick["config"].items() if name not in names}
    changes = _own_changes(others, function, arguments)
    candidate = _closest(candidates, values)
    if not (changes or _unlike(candidate, values)):
        return Pinned(pinned(autotuner, candidate))
    base = _closest(listed, values)
    differing = _unlike(base, values)
    config = with_values(base, {name: _as_listed(listed, name, values[name]) for name in differing})
    if not allowed(autotuner, [config], args, named):
        return Pinned(pinned(autotuner, candidate))
    if not changes and set(differing) <= set(ALWAYS_SHOWN):
        return Pinned(pinned(autotuner, config))
    if grid := _checked_grid(pick, arguments):
        return Pinned(pinned(autotuner, config), changes | {"grid": grid})
    return Pinned(pinned(autotuner, candidate))


def _code_of(function: Any) -> str | None:
    try:
        return Standalone(function).fingerprint
    except NotCopyable:
        return None


class _KernelPicks:
    """The picks of one kernel in this process, and what each kind of call has been given."""

    def __init__(self, picks: list[JitPick]) -> None:
        self.picks = picks
        names = {name for pick in picks for name in (*pick["key"], *pick["replaces"])}
        names |= {name for pick in picks for one in pick["launches"] for name in one["sizes"]}
        self.names = sorted(names)
        self.given: dict[tuple[Any, ...], Pinned | None] = {}


class JitPicks:
    """`why_wrong_gpu` says why a pick is not for this GPU. Picks are known by their `label`."""

    def __init__(
        self, picks: list[JitPick], why_wrong_gpu: Callable[[JitPick], str | None]
    ) -> None:
        self.picks = picks
        self.why_wrong_gpu = why_wrong_gpu
        self.takes_nearest = False
        self.applied: dict[str, Any] = {}  # the config
        self.refused: dict[str, str] = {}  # the reason
        self.unpicked: set[str] = set()  # the names of autotuned kernels that Triton had to tune
        self.kernels: dict[tuple[int, int], tuple[Any, _KernelPicks | None]] = {}

    def missed(self) -> dict[str, str]:
        never = "no kernel of its name was launched"
        labels = [pick["label"] for pick in self.picks if pick["label"] not in self.applied]
        return {label: self.refused.get(label, never) for label in labels}

    def choose(
        self, function: Any, autotuner: Any, args: Sequence[Any], named: Arguments
    ) -> Pinned | None:
        """This runs before every launch, so it is quick for a kind of call that has been seen."""
        identity = id(function), id(autotuner)
        if identity not in self.kernels:  # holding the two keeps their ids from being used again
            self.kernels[identity] = (function, autotuner), self._picks_of(function, autotuner)
        kernel = self.kernels[identity][1]
        if not kernel:
            return None
        arguments = by_name(function, args, named)
        kind = tuple([fact(arguments, name) for name in kernel.names])
        if kind not in kernel.given:
            if len(kernel.given) == MOST_REMEMBERED:
                kernel.given.clear()
            kernel.given[kind] = self._decide(kernel, kind, function, autotuner, args, named)
        return kernel.given[kind]

    def _picks_of(self, function: Any, autotuner: Any) -> _KernelPicks | None:
        same_kind = [pick for pick in self.picks if pick["is_autotuned"] == bool(autotuner)]
        namesakes = [pick for pick in same_kind if function and pick["name"] == function.__name__]
        code = _code_of(function) if namesakes else None
        usable = []
        for pick in namesakes:
            reason = CHANGED_CODE if pick["code"] != code else self.why_wrong_gpu(pick)
            if reason:
                self.refused.setdefault(pick["label"], reason)
            else:
                usable.append(pick)
        if function and not usable:
            self._note_unpicked(function, autotuner)
        return _KernelPicks(usable) if usable else None

    def _note_unpicked(self, function: Any, autotuner: Any) -> None:
        if autotuner and len(autotuner.configs) > 1:
            self.unpicked.add(function.__name__)

    def _in_order(self, picks: list[JitPick], arguments: Arguments) -> list[JitPick]:
        """Those that a call may take, nearest first. The others are told how it differs."""
        fitting = []
        for pick in picks:
            differing = _differences(pick["key"], arguments)
            misfitting = _unreplaceable(pick, arguments)
            is_near = self.takes_nearest and _distance(pick, arguments) < math.inf
            if not misfitting and (is_near or not differing):
                fitting.append(pick)
            else:
                found = ", ".join(f"{n}={fact(arguments, n)}" for n in differing + misfitting)
                self.refused[pick["label"]] = f"the kernel was launched with {found}"
        return sorted(fitting, key=lambda pick: _distance(pick, arguments))

    def _decide(
        self,
        kernel: _KernelPicks,
        kind: tuple[Any, ...],
        function: Any,
        autotuner: Any,
        args: Sequence[Any],
        named: Arguments,
    ) -> Pinned | None:
        arguments = by_name(function, args, named)

        def drop() -> None:
            kernel.given[kind] = None
            self._note_unpicked(function, autotuner)

        for pick in self._in_order(kernel.picks, arguments):
            if autotuner:
                pin = _pin_autotuned(pick, function, autotuner, args, named)
            else:
                pin = _pin_plain(pick, function, arguments)
            # A capture must see the program's own values, since the next picks are keyed on them.
            if not pin or ("grid" in pin.changes and "KSCRIPT_COLLECT" in os.environ):
                self.refused[pick["label"]] = NOT_CHECKED
                continue
            if not _checked_grid(pick, arguments):
                pin.on_misfit = drop
            self.applied[pick["label"]] = pick["config"]
            return pin
        self._note_unpicked(function, autotuner)
        return None
