"""Counts the distinct elements that a kernel's accesses touch."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .dataflow import Access
from .symbols import ANY, TRUE, Ranges, Span, Value, terms

# Past these, counting would take more than a moment, and a bound is given instead.
MOST_TRIED = 1 << 19  # values of the indices that one term ties together
MOST_BITS_MOVED = 1 << 32

Offsets = Sequence[int]  # sorted; a range if they are evenly spaced
Pattern = tuple[int, tuple[Offsets, ...]]  # a start, plus one offset from each part


@dataclass(frozen=True)
class Count:
    elements: int
    is_exact: bool = True


class Digits:
    """Splits each index at the places where its spans start and end, into independent digits."""

    def __init__(self, spans: frozenset[Span]) -> None:
        self.cuts: dict[tuple[str, int], list[int]] = {}
        for span in spans:
            cuts = {1, span.size, span.low, span.high, *self.cuts.get((span.index, span.size), ())}
            self.cuts[span.index, span.size] = sorted(cuts)
        for (index, size), ends in self.cuts.items():
            if any(high % low for low, high in itertools.pairwise(ends)):
                self.cuts[index, size] = [1, size]

    def under(self, spans: frozenset[Span]) -> set[Span]:
        return {
            Span(span.index, span.size, low, high)
            for span in spans
            for low, high in itertools.pairwise(self.cuts[span.index, span.size])
            if low < span.high and span.low < high
        }

    def is_aligned(self, span: Span) -> bool:
        return {span.low, span.high} <= set(self.cuts[span.index, span.size])

    def python(self, value: Any) -> str:
        if isinstance(value, int):
            return f"({value})"
        if value.op == "span":
            span = value.args[0]
            places = [f"{_name(digit)} * {digit.low}" for digit in sorted(self.under(value.spans))]
            return f"(({' + '.join(places) or 0}) % {span.high} // {span.low})"
        forms = {
            "min": "min({0}, {1})",
            "max": "max({0}, {1})",
            "not": "(not {0})",
            "where": "({1} if {0} else {2})",
            "wrap": "({0} % {1})",
        }
        return forms.get(value.op, f"({{0}} {value.op} {{1}})").format(
            *map(self.python, value.args)
        )


def _name(digit: Span) -> str:
    return f"{digit.index}_{digit.low}"


def _size(digits: set[Span]) -> int:
    return math.prod(digit.high // digit.low for digit in digits)


def _conditions(mask: Any) -> Iterator[Any]:
    if isinstance(mask, Value) and mask.op == "&":
        for part in mask.args:
            yield from _conditions(part)
    elif Ranges({}).of(mask) != TRUE:
        yield mask


@functools.cache
def _enumerated(comprehension: str) -> Offsets:
    """The text is made in this file, from numbers, operators and the names of digits."""
    offsets = sorted(eval(comprehension))
    step = offsets[1] - offsets[0] if len(offsets) > 1 else 1
    even = range(offsets[0], offsets[-1] + 1, step) if offsets else range(0)
    return even if len(even) == len(offsets) and list(even) == offsets else tuple(offsets)


def _tied(sets: list[set[Span]]) -> list[set[Span]]:
    groups: list[set[Span]] = []
    for digits in filter(None, sets):
        meeting = [group for group in groups if group & digits]
        groups = [group for group in groups if not group & digits] + [digits.union(*meeting)]
    return groups


def _pattern(address: Value, conditions: list[Value]) -> Pattern | None:
    """Terms that share no digit vary independently, so each group of them is listed alone."""
    digits = Digits(address.spans.union(*(condition.spans for condition in conditions)))
    start, strides, knots = 0, dict[Span, int](), []
    for factor, term in terms(address):
        if term is None:
            start += factor
        elif term.op == "span" and digits.is_aligned(term.args[0]):
            for digit in digits.under(term.spans):
                strides[digit] = strides.get(digit, 0) + factor * digit.low // term.args[0].low
        elif term.op != "pointer":
            if term.pointers or not digits.under(term.spans):
                return None
            knots.append((factor, term))
    parts: list[Offsets] = []
    tying = [term for _, term in knots] + conditions
    for group in _tied([digits.under(value.spans) for value in tying]):
        if _size(group) > MOST_TRIED:
            return None
        own = [value for value in tying if digits.under(value.spans) & group]
        sums = [f"{strides.pop(digit, 0)} * {_name(digit)}" for digit in sorted(group)]
        sums += [f"{factor} * {digits.python(term)}" for factor, term in knots if term in own]
        loops = [f"for {_name(digit)} in range({_size({digit})})" for digit in sorted(group)]
        tests = [f"if {digits.python(value)}" for value in conditions if value in own]
        parts.append(_enumerated(f"{{{' + '.join(sums)} {' '.join(loops + tests)}}}"))
    for digit, stride in strides.items():
        start += min(0, stride * (_size({digit}) - 1))
        parts += [range(0, abs(stride) * _size({digit}), abs(stride))] if stride else []
    return start, tuple(parts)


def _gap(part: Offsets) -> int:
    if isinstance(part, range):
        return part.step
    return min(b - a for a, b in itertools.pairwise(part))


def _separate(pattern: Pattern) -> int | None:
    """Its count, if no two choices of offsets can give the same element."""
    count, reach = 1, 0
    for part in sorted(pattern[1], key=_gap):
        if len(part) > 1 and _gap(part) <= reach:
            return None
        count, reach = count * len(part), reach + part[-1] - part[0]
    return count


def _bitmap(pattern: Pattern) -> int | None:
    start, parts = pattern[0] + sum(part[0] for part in pattern[1]), pattern[1]
    end = start + sum(part[-1] - part[0] for part in parts)
    listed = sorted((part for part in parts if not isinstance(part, range)), key=len)
    first = listed.pop() if listed else [0]
    if start < 0 or end * (4 + sum(map(len, listed))) > MOST_BITS_MOVED:
        return None
    marks = bytearray((first[-1] - first[0]) // 8 + 1)
    for offset in first:
        marks[(offset - first[0]) // 8] |= 1 << (offset - first[0]) % 8
    bits = int.from_bytes(marks, "little")
    for part in listed:
        bits = functools.reduce(int.__or__, (bits << offset - part[0] for offset in part))
    for part in sorted((part for part in parts if isinstance(part, range)), key=_gap):
        done = 1
        while done < len(part):
            more = min(done, len(part) - done)
            bits, done = bits | bits << more * _gap(part), done + more
    return bits << start


def _union(patterns: set[Pattern], most: int) -> Count:
    patterns = {pattern for pattern in patterns if all(pattern[1])}
    counts = [_separate(pattern) for pattern in patterns]
    if most in counts or len(counts) < 2 and None not in counts:
        return Count(max(filter(None, counts), default=0))
    bits = 0
    for pattern in patterns:
        if (own := _bitmap(pattern)) is None:
            return Count(sum(math.prod(map(len, parts)) for _, parts in patterns), False)
        bits |= own
    return Count(bits.bit_count())


def _exactly(access: Access) -> Pattern | None:
    conditions = list(_conditions(access.mask))
    if not all(getattr(value, "is_pure", False) for value in (access.address, *conditions)):
        return None
    try:
        return _pattern(access.address, conditions)
    except ZeroDivisionError:
        return None


def points(address: Value, most: int) -> int:
    """An address has no more values than its indices have."""
    spans = address.spans
    return most if ANY in spans else _size(Digits(spans).under(spans))


def _count(accesses: list[Access], most: int) -> Count:
    patterns, bounds = set(), {}
    for access in accesses:
        if pattern := _exactly(access):
            patterns.add(pattern)
        else:
            bounds[access.address] = points(access.address, most)
    known = _union(patterns, most)
    is_exact = known.is_exact and (not bounds or known.elements == most)
    return Count(min(most, known.elements + sum(bounds.values())), is_exact)


def read_and_written(accesses: list[Access], most: int) -> tuple[Count, Count]:
    """For a tensor of `most` elements. Reading back what it has just written does not count."""
    reads, stored = [], set()
    for access in accesses:
        if access.kind == "store":
            stored.add(_exactly(access))
        elif not stored or _exactly(access) not in stored - {None}:
            reads.append(access)
    return _count(reads, most), _count([a for a in accesses if a.kind != "load"], most)
