"""Sorts a kernel's launches into the sizes that it is timed at."""

import math
from collections.abc import Sequence
from typing import Any

from ..description import Kernel
from ..releases.placeholders import Tensor
from . import arguments
from .launches import Found, Launch

MOST_SIZES = 8  # a captured kernel that ran at more has like sizes put together


def _work(kernel: Kernel, given: Sequence[Any]) -> dict[str, str]:
    numbers = arguments.numbers_in(arguments.by_name(kernel, given))
    incidental = {parameter.name for parameter in kernel.parameters if parameter.is_incidental}
    return {name: repr(number) for name, number in numbers.items() if name not in incidental}


def is_same_work(kernel: Kernel, partly_known: Sequence[Any], given: Sequence[Any]) -> bool:
    return _work(kernel, partly_known).items() <= _work(kernel, given).items()


def _elements(launch: Launch) -> int:
    layouts = [value.layout() for value in launch.arguments if isinstance(value, Tensor)]
    return sum(math.prod(layout[0]) for layout in layouts if layout)


def _by_powers_of_two(groups: list[list[Launch]]) -> list[list[Launch]]:
    """Each is led by the size that ran most often."""
    merged: dict[int, list[Launch]] = {}
    for same in sorted(groups, key=lambda same: -sum(launch.count for launch in same)):
        merged.setdefault(_elements(same[0]).bit_length(), []).extend(same)
    return [merged[power] for power in sorted(merged)]


def typical(kernel: Kernel, same: list[Launch]) -> Launch:
    """The middle one of a group's launches at the size that stands for it. In a model whose layers
    repeat, that one has the same launches before it as most."""
    work = _work(kernel, same[0].arguments)
    alike = [launch for launch in same if _work(kernel, launch.arguments) == work]
    return alike[len(alike) // 2]


def group(kernel: Kernel, found: Found, notes: list[str]) -> list[list[Launch]]:
    """The first launch of each group stands for it. A kernel with no launch has one empty group."""
    by_work: dict[str, list[Launch]] = {}
    for launch in found.launches:
        by_work.setdefault(repr(_work(kernel, launch.arguments)), []).append(launch)
    groups = list(by_work.values())
    if found.is_recorded and len(groups) > MOST_SIZES:
        notes.append(
            f"it ran at {len(groups)} sizes; of those within a factor of two, the most frequent is "
            "listed, with the calls of them all"
        )
        return _by_powers_of_two(groups)
    return groups or [[]]
