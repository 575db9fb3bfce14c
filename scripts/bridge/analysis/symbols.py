"""The values in a kernel, as expressions of its indices and of what it loads."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "min": min,
    "max": max,
}
TESTS = ("<", "<=", "==", "!=", "not")


@dataclass(frozen=True, order=True)
class Span:
    """Some digits of an index that counts from 0 to `size`: index % high // low."""

    index: str
    size: int
    low: int
    high: int


ANY = Span("", 0, 1, 0)  # stands for an index whose range is not known


@dataclass(frozen=True, eq=False)
class Value:
    """An operator of ARITHMETIC, "not", "where", "wrap", "span", "pointer", "load" or "opaque"."""

    op: str
    args: tuple[Any, ...] = ()
    pointers: frozenset[str] = frozenset()  # the arguments that it may point into
    origins: frozenset[str] = frozenset()  # those whose contents it depends on
    spans: frozenset[Span] = frozenset()
    is_pure: bool = False  # it can be computed from its spans alone


def values_in(item: Any) -> Iterator[Value]:
    if isinstance(item, Value):
        yield item
    elif isinstance(item, tuple):
        for part in item:
            yield from values_in(part)


def _union(values: list[Value], field: str) -> frozenset[Any]:
    return frozenset().union(*(getattr(value, field) for value in values))


def opaque(*parts: Any) -> Value:
    """Some function of the parts."""
    values = list(values_in(parts))
    pointers, origins, spans = (_union(values, name) for name in ("pointers", "origins", "spans"))
    return Value("opaque", (), pointers, origins, spans)


def pointer(name: str) -> Value:
    return Value("pointer", (name,), pointers=frozenset([name]), is_pure=True)


def loaded(address: Value) -> Value:
    return Value("load", origins=address.pointers, spans=address.spans)


@functools.cache
def of_span(span: Span) -> Value | int:
    if span.low == span.high:
        return 0
    return Value("span", (span,), spans=frozenset([span]), is_pure=span != ANY)


def is_test(value: Any) -> bool:
    if isinstance(value, Value) and value.op in ("&", "|"):
        return all(map(is_test, value.args))
    return isinstance(value, bool) or isinstance(value, Value) and value.op in TESTS


def _digits(op: str, span: Span, by: int) -> Value | int | None:
    if by <= 0 or span == ANY or span.high // span.low % by:
        return None
    low, high = (span.low * by, span.high) if op == "//" else (span.low, span.low * by)
    return of_span(Span(span.index, span.size, low, high))


def apply(op: str, *args: Any) -> Any:
    """Gives a number if the operands are numbers."""
    if not all(isinstance(arg, (int, Value)) for arg in args):
        return opaque(*args)
    if op == "where" and isinstance(args[0], int):
        return args[1] if args[0] else args[2]
    values, last = list(values_in(args)), args[-1]
    if op in ("//", "%") and last == 0:
        return opaque(*args)
    if not values and op != "wrap":
        return not last if op == "not" else ARITHMETIC[op](*args)
    is_split = op in ("//", "%") and isinstance(last, int) and values[0].op == "span"
    if is_split and (digits := _digits(op, values[0].args[0], last)) is not None:
        return digits
    whole = opaque(*args)
    pointers = frozenset() if op in TESTS else whole.pointers
    is_pure = all(value.is_pure for value in values)
    return Value(op, args, pointers, whole.origins, whole.spans, is_pure)


def terms(value: Any, factor: int = 1) -> Iterator[tuple[int, Value | None]]:
    """A sum's terms, each as a factor and what it multiplies; None is the number 1."""
    if isinstance(value, int):
        yield factor * value, None
    elif value.op in ("+", "-"):
        yield from terms(value.args[0], factor)
        yield from terms(value.args[1], factor if value.op == "+" else -factor)
    elif value.op == "*" and any(isinstance(arg, int) for arg in value.args):
        number, other = value.args if isinstance(value.args[0], int) else value.args[::-1]
        yield from terms(other, factor * number)
    else:
        yield factor, value


Range = tuple[float, float]
EVERYTHING: Range = (-math.inf, math.inf)
TRUE: Range = (1, 1)


def _truth(always: bool, never: bool) -> Range:
    return (int(always), int(not never))


def _range_of(op: str, a: Range, b: Range) -> Range:
    if op in ("<", "<="):
        holds = ARITHMETIC[op]
        return _truth(holds(a[1], b[0]), not holds(a[0], b[1]))
    if op in ("==", "!="):
        same, apart = a[0] == a[1] == b[0] == b[1], a[1] < b[0] or b[1] < a[0]
        return _truth(same, apart) if op == "==" else _truth(apart, same)
    if op in ("&", "|"):
        if min(*a, *b) >= 0 and max(*a, *b) <= 1:
            return _range_of("min" if op == "&" else "max", a, b)
        masks = [high for low, high in (a, b) if op == "&" and low >= 0]
        return (0, min(masks)) if masks else EVERYTHING
    if op == "wrap":
        return a if a[0] >= 0 else (0, max(a[1], b[0] - 1)) if a[0] >= -b[0] else EVERYTHING
    if op == "%":
        return EVERYTHING if a[0] < 0 or b[0] <= 0 else a if a[1] < b[0] else (0, b[1] - 1)
    if op in ("*", "//") and (math.inf in map(abs, (*a, *b)) or op == "//" and b[0] <= 0):
        return EVERYTHING
    corners = [ARITHMETIC[op](x, y) for x in a for y in b]
    return EVERYTHING if any(map(math.isnan, corners)) else (min(corners), max(corners))


class Ranges:
    """The least and most that values can be, given the range of what each pointer holds. A pointer
    itself counts as 0, so an address gives its offset."""

    def __init__(self, contents: Mapping[str, Range]) -> None:
        self.contents = contents
        self.known: dict[Value, Range] = {}

    def of(self, value: Any) -> Range:
        if isinstance(value, int):
            return (value, value)
        if not isinstance(value, Value):
            return EVERYTHING
        if value not in self.known:
            self.known[value] = self._find(value)
        return self.known[value]

    def _find(self, value: Value) -> Range:
        if value.op == "pointer":
            return (0, 0)
        if value.op == "span" and value.is_pure:
            return (0, value.args[0].high // value.args[0].low - 1)
        if value.op == "load" and len(value.origins) == 1:
            return self.contents.get(min(value.origins), EVERYTHING)
        if value.op in ("span", "load", "opaque"):
            return EVERYTHING
        first, *rest = map(self.of, value.args)
        if value.op == "not":
            return _range_of("==", first, (0, 0))
        if value.op != "where":
            return _range_of(value.op, first, rest[0])
        taken = rest[:1] if first == TRUE else rest[1:] if first == (0, 0) else rest
        return (min(low for low, _ in taken), max(high for _, high in taken))
