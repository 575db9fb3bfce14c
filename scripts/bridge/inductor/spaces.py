"""The values that a search may try for one of Inductor's kernels."""

from ..description import Config, Kernel
from ..frames import Message

MOST_WARPS, MOST_STAGES = 32, 6
LAUNCH_OPTIONS = ("num_warps", "num_stages")


def _near(values: list[int], listed: set[int]) -> set[int]:
    """Those within a factor of two of the listed ones."""
    return {value for value in values if min(listed) / 2 <= value <= 2 * max(listed)}


def _further_values(kernel: Kernel, name: str, listed: set[int]) -> set[int]:
    limits = kernel.limits
    if name == "num_warps":
        warps = [1 << exponent for exponent in range(MOST_WARPS.bit_length())]
        return set(warps) if limits.tile else _near(warps, listed)
    if name == "num_stages":
        is_pipelined = limits.has_loop and not kernel.is_generated
        return set(range(1, MOST_STAGES + 1)) if is_pipelined else set()
    if name in limits.parts:  # each part of a combo kernel has its own, and their product is vast
        return _near(limits.safe[name], listed)
    return set(limits.safe.get(name, ()))


def _axis(kernel: Kernel, name: str, candidates: list[Config]) -> list[int | str]:
    values = {candidate[name] for candidate in candidates}
    if not kernel.limits.is_closed:
        values |= _further_values(kernel, name, {one for one in values if isinstance(one, int)})
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def describe(kernel: Kernel, default: Config) -> Message:
    """A num_stages that never varies is `fixed`, and is not made an axis."""
    limits, listed = kernel.limits, kernel.candidates
    candidates = listed if default in listed else [*listed, default]
    axes = {name: _axis(kernel, name, candidates) for name in default}
    fixed = {"num_stages": axes.pop("num_stages")[0]} if len(axes["num_stages"]) == 1 else {}
    space: Message = {
        "axes": axes,
        "fixed": fixed,
        "default": {name: default[name] for name in axes},
        "candidates": [{name: candidate[name] for name in axes} for candidate in candidates],
        "from_heuristics": len(listed),
        "tile": limits.tile,
        "halving": None if limits.is_closed else limits.halving,
        "resident": limits.resident,
    }
    # These go together only as they do in a candidate.
    if limits.is_closed:
        space["tied"] = list(axes)
    elif kernel.is_users:
        space["tied"] = [name for name in axes if name not in LAUNCH_OPTIONS]
    return space
