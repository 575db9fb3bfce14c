"""Chooses what a kernel's integer inputs hold, so that indices are valid and spread out."""

import bisect
import functools
import itertools
import math
from collections.abc import Mapping

from ..frames import Message
from .dataflow import Flow
from .symbols import TRUE, Range, Ranges, Value, apply

PLAIN_INTEGERS = 100  # for inputs that are not indices; it fits every type
MOST_INTEGERS = {"i1": 2, "i8": 2**7, "u8": 2**8, "i16": 2**15, "u16": 2**16}
MOST = 2**31
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

Rule = tuple[Value, int | None]  # what must hold, and the size that it is about


def _rules(
    flow: Flow, extents: Mapping[str, int], holds_for: Ranges
) -> tuple[list[Rule], set[str]]:
    """The kernel's own checks, and that addresses stay in their tensors; and the pointers that
    must obey a rule which not even zeros can be shown to keep."""
    checks = [rule for rule in flow.checks if isinstance(rule[0], Value) and rule[0].origins]
    rules = [rule for rule in checks if holds_for.of(rule[0]) == TRUE]
    unknown = flow.steering.union(*(rule[0].origins for rule in checks if rule not in rules))
    checked = set().union(*(test.origins for test, _ in rules))
    for address in (access.address for access in flow.accesses if access.address.origins):
        extent = min((extents[name] for name in address.pointers), default=0)
        inside = apply("&", apply("<=", 0, address), apply("<", address, extent))
        if holds_for.of(inside) == TRUE:
            rules.append((inside, extent))
        else:
            unknown |= address.origins - checked
    addressing = unknown.union(*(test.origins for test, _ in rules))
    for label, span in flow.matched:  # as a one-hot encoding's are
        is_class = apply("<", label, span.high // span.low)
        if holds_for.of(is_class) == TRUE and not label.origins & addressing:
            rules.append((is_class, span.high // span.low))
    return rules, unknown


def safe_counts(
    flow: Flow, types: Mapping[str, str], extents: Mapping[str, int]
) -> dict[str, int | None]:
    """For each of the integer inputs in `types` that is an index: how many values from 0 are valid,
    or None if that is not known."""
    contents: dict[str, Range] = {name: (0, int(kind == "i1")) for name, kind in types.items()}
    rules, unknown = _rules(flow, extents, Ranges(contents))
    counts: dict[str, int | None] = dict.fromkeys(unknown & types.keys())
    own = {name: [rule for rule in rules if name in rule[0].origins] for name in types}
    growing = [name for name in types if own[name] and name not in unknown and types[name] != "i1"]

    def breaks_a_rule(name: str, highest: int) -> bool:
        ranges = Ranges(contents | {name: (0, highest)})
        return any(ranges.of(test) != TRUE for test, _ in own[name])

    # Each gets two values before any gets more, or one factor would leave none to another.
    for ceiling, name in itertools.product((2, MOST), growing):
        most = min(MOST_INTEGERS.get(types[name], MOST), *(size or MOST for _, size in own[name]))
        tried = range(min(ceiling, most))
        count = bisect.bisect(tried, False, key=functools.partial(breaks_a_rule, name))
        contents[name], counts[name] = (0, count - 1), count if count > 1 or most == 1 else None
    return counts


def _without_repeats(names: list[str], counts: Mapping[str, int]) -> dict[str, Message]:
    """Steps through all combinations of the indices, in strides that spread them evenly."""
    period = math.prod(counts[name] for name in names)
    step, divisor, fills = round(period / GOLDEN_RATIO), 1, {}
    while math.gcd(step, period) != 1:
        step += 1
    for name in names if period <= MOST else ():
        fills[name] = cycle(counts[name]) | {"step": step, "period": period, "divisor": divisor}
        divisor *= counts[name]
    return fills


def cycle(count: int) -> Message:
    return {"kind": "cycle", "count": count}


def between(low: int, high: int) -> Message:
    return {"kind": "integers", "low": low, "high": high}


def fills(
    flow: Flow, types: Mapping[str, str], extents: Mapping[str, int], notes: list[str]
) -> dict[str, Message]:
    counts, chosen = safe_counts(flow, types, extents), {}
    for name in (name for name, kind in types.items() if kind != "i1"):
        if name in counts:
            chosen[name] = between(0, (counts[name] or 1) - 1)
            if counts[name] is None:
                notes.append(f"{name} is an index whose range is unknown, so it holds zeros")
        elif name in flow.seeds:
            chosen[name] = between(0, MOST_INTEGERS.get(types[name], MOST) - 1)
        elif "atomic" in flow.kinds(name):  # a counter or a lock
            chosen[name] = between(0, 0)
        elif flow.kinds(name):
            chosen[name] = between(0, PLAIN_INTEGERS - 1)
            notes.append(f"{name} holds random integers from 0 to {PLAIN_INTEGERS - 1}")
    # Two plain stores to one place would race, and a right config could then fail its check.
    known = {name: count for name, count in counts.items() if count}
    for access in (access for access in flow.accesses if access.kind == "store"):
        chosen |= _without_repeats(sorted(access.address.origins & known.keys()), known)
    return chosen
