"""Works out a launch's history: the memory that its module reads and writes just before it.

That decides what L2 holds when the launch starts. A history is a list of steps, the latest first,
and a step is a list of the accesses that one kernel or operator makes side by side.
"""

import math
from dataclasses import dataclass

from ..frames import Message
from ..releases import dry_run
from ..releases.placeholders import OperatorCall, Storage, Tensor
from .arguments import size_of

MOST_BYTES = 512 << 20  # far more than any L2 holds
MOST_STEPS = 200
SMALL_STEP_BYTES = 4 << 20  # steps are joined until they have this, as their order matters little
USUAL_ELEMENT_BYTES = 4  # for an operator none of whose tensors has a known type

# By a kernel's key, the bridge's entry for each of its parameters that is a tensor, and else None.
Tensors = dict[str, list[Message | None]]
Step = list[Message]  # its accesses, as lua/types/launch.lua has them


@dataclass
class Span:
    """Bytes of a storage."""

    storage: Storage
    start: int
    end: int


@dataclass
class Access:
    span: Span
    moved: int  # bytes, which are fewer than its span's if it skips some
    is_written: bool


def _access(tensor: object, element_bytes: int, share: float, is_written: bool) -> Access | None:
    layout = tensor.layout() if isinstance(tensor, Tensor) else None
    if not (isinstance(tensor, Tensor) and layout and all(layout[0]) and share):
        return None
    dimensions = list(zip(*layout, strict=True))
    extent = 1 + sum((size - 1) * stride for size, stride in dimensions)
    elements = min(extent, math.prod(size for size, stride in dimensions if stride))
    start = tensor.start + tensor.offset * element_bytes
    span = Span(tensor.storage, start, start + extent * element_bytes)
    return Access(span, math.ceil(share * elements) * element_bytes, is_written)


def _of_operator(call: OperatorCall) -> list[Access | None]:
    """It is taken to read its inputs once, and to write all of its results."""
    known = [tensor.element_bytes for tensor in call.inputs if tensor.element_bytes]
    usual = known[0] if known else USUAL_ELEMENT_BYTES
    results = [call.result, *call.result.parts] if isinstance(call.result, Tensor) else []
    reads = [_access(one, one.element_bytes or usual, 1, False) for one in call.inputs]
    return reads + [_access(one, one.element_bytes or usual, 1, True) for one in results]


def _of_launch(launch: dry_run.Launch, tensors: Tensors) -> list[Access | None]:
    accesses = []
    for value, entry in zip(launch.arguments, tensors.get(launch.kernel.key, ()), strict=False):
        if entry:
            read, written = entry.get("shares", (0, 0))
            accesses.append(_access(value, size_of(entry["type"]), max(read, written), written > 0))
    return accesses


def _own_spans(launch: dry_run.Launch, tensors: Tensors) -> dict[str, Span]:
    spans = {}
    for value, entry in zip(launch.arguments, tensors[launch.kernel.key], strict=False):
        whole = entry and _access(value, size_of(entry["type"]), 1, False)
        if entry and whole and entry["role"] != "scratch":
            spans[entry["name"]] = whole.span
    return spans


class _Traffic:
    def __init__(self) -> None:
        self.own: dict[tuple[str, int, int], bool] = {}  # whether each place is written
        self.others = {False: 0, True: 0}  # bytes, by whether they are written

    def add(self, access: Access, own_spans: dict[str, Span]) -> None:
        """What it moves of one of the launch's arguments is taken to be the end of that part."""
        span, own_bytes = access.span, 0
        for name, own in own_spans.items():
            end = min(own.end, span.end)
            shared = end - max(own.start, span.start)
            if own.storage is span.storage and shared > 0:
                own_bytes = math.ceil(access.moved * shared / (span.end - span.start))
                place = (name, end - own_bytes - own.start, own_bytes)
                self.own[place] = self.own.get(place, False) or access.is_written
                break
        self.others[access.is_written] += access.moved - own_bytes

    def size(self) -> int:
        return sum(count for _, _, count in self.own) + sum(self.others.values())

    def describe(self) -> Step:
        own: list[Message] = [
            {"argument": name, "offset": offset, "bytes": count, "is_written": is_written}
            for (name, offset, count), is_written in self.own.items()
        ]
        others = [{"bytes": count, "is_written": kind} for kind, count in self.others.items()]
        return [access for access in others + own if access["bytes"]]


def describe(run: dry_run.DryRun, key: str, position: int, tensors: Tensors) -> list[Step] | None:
    """None if following the module did not come to that launch."""
    if position > len(run.launches) or run.launches[position - 1].kernel.key != key:
        return None
    launch = run.launches[position - 1]
    own_spans = _own_spans(launch, tensors)
    steps = [_Traffic()]
    for earlier in reversed(run.steps[max(launch.step - MOST_STEPS, 0) : launch.step]):
        if steps[-1].size() >= SMALL_STEP_BYTES:
            if sum(step.size() for step in steps) >= MOST_BYTES:
                break
            steps.append(_Traffic())
        if isinstance(earlier, OperatorCall):
            accesses = _of_operator(earlier)
        else:
            accesses = _of_launch(earlier, tensors)
        for access in filter(None, accesses):
            steps[-1].add(access, own_spans)
    return [step.describe() for step in steps if step.size()]
