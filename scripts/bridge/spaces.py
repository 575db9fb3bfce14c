"""The configs of one of Inductor's kernels: its own, and the values that are safe to try."""

import json
import math
import re
from pathlib import Path
from typing import Any

import picks
import torch_standin
from frames import Message
from torch_standin import Kernel

BLOCK = re.compile(r"([XYZ]|R\d_)BLOCK(_\d+)?")
MOST_WARPS, MOST_STAGES, MOST_LOOP_STAGES = 32, 6, 3
LEAST_FOR_DOT = 16
MOST_IN_TILE = 1 << 15  # for a part of a combo kernel that does not decide the space


def listed_configs(kernel: Kernel) -> list[Message]:
    """As Inductor's heuristics return them. A user's other values than integers become text."""
    if kernel.is_users and (written := picks.Source(kernel.source).listed()):
        return written
    names = kernel.function.arg_names
    return [
        {name: value for name, value in config.kwargs.items() if name in names}
        | {"num_warps": config.num_warps, "num_stages": config.num_stages}
        for config in kernel.configs
    ]


def saved_choice(kernel: Kernel, key: str, folder: Path, notes: list[str]) -> Message:
    """The config in the kernel's .best_config. A folder can hold those of several kernels."""
    choices = {}
    for path in folder.glob("*.best_config"):
        try:
            choice = json.loads(path.read_bytes())
        except (OSError, ValueError):
            continue
        if isinstance(choice, dict) and path.stem == key and "kscript_version" in choice:
            return choice  # a capture saw the kernel run with it
        if isinstance(choice, dict) and choice.get("configs_hash") == kernel.configs_hash:
            choices[path.name] = choice
    axes = [*kernel.configs[0].kwargs, "num_warps", "num_stages"]
    if len({json.dumps([choice.get(axis) for axis in axes]) for choice in choices.values()}) <= 1:
        return next(iter(choices.values()), {})
    choice = choices.get(torch_standin.best_config_name(key), {})
    if not choice:
        notes.append("its .best_config cannot be told from a neighbour's; the default is the first")
    return choice


def _default(kernel: Kernel, listed: list[Message], choice: Message) -> Message:
    saved = {name: choice.get(name) for name in listed[0]}
    if kernel.is_users:  # only a listed config has a grid
        saved = {name: v if type(v) is int else repr(v) for name, v in saved.items()}
        return saved if saved in listed else listed[0]
    return saved if all(isinstance(value, int) for value in saved.values()) else listed[0]


def _powers(low: float, high: float) -> set[int]:
    return {1 << exponent for exponent in range(31) if low <= 1 << exponent <= high}


def _near(values: set[int], most: int) -> set[int]:
    return _powers(min(values) / 2, min(most, 2 * max(values)))


def _block_sizes(kernel: Kernel, name: str, listed: set[int]) -> set[int]:
    """Kernels drop their masks trusting that no block is larger than TRITON_MAX_BLOCK."""
    meta, (prefix, part) = kernel.inductor_meta, BLOCK.findall(name)[0]
    most = torch_standin.inductor().max_block[prefix]
    least = [
        meta.get("min_rblock" if prefix.startswith("R") else f"min_{prefix.lower()}block") or 1,
        meta.get("tma_min_block_sizes", {}).get(prefix + "BLOCK", 1),
    ]
    if kernel.category == "split_scan":  # its workspace is sized for this
        least.append(meta["min_split_scan_rblock"])
    if kernel.category == "mix_order_reduction":  # it steps through a split in blocks
        most = min(most, meta["RSPLIT_SIZE"] & -meta["RSPLIT_SIZE"])
    if kernel.triton_meta.get("native_matmul"):
        least.append(LEAST_FOR_DOT)
        most = 1 if prefix == "Z" else most
    if part:  # each part of a combo kernel has its own, and their product would be vast
        return {size for size in _near(listed, most) if size >= max(least)}
    if prefix == "X" and "combo_grid_meta" in meta:
        most = min(most, MOST_IN_TILE // max(_persistent_blocks(kernel), default=1))
    return _powers(max(least), min(most, (kernel.size_hints or {})[prefix.lower()]))


def _persistent_blocks(kernel: Kernel) -> list[int]:
    sizes = re.findall(r"\bR\d_BLOCK_\d+: tl\.constexpr = (\d+)", kernel.function.src)
    return [int(size) for size in sizes]


def _tile(kernel: Kernel, names: list[str]) -> Message | None:
    """What decides how many elements a block of threads holds, for Inductor's own kernels."""
    hints = kernel.size_hints or {}
    blocks = {name: found for name in names if (found := BLOCK.fullmatch(name))}
    if not kernel.is_generated or any(found[2] for found in blocks.values()):
        return None
    fixed = re.findall(r"\b(?:[XYZ]|R\d_)BLOCK: tl\.constexpr = (\d+)", kernel.function.src)
    tile: Message = {"blocks": {name: hints[found[1].lower()] for name, found in blocks.items()}}
    tile["fixed"] = math.prod(map(int, fixed))
    if "R0_BLOCK" not in names:
        tile["fixed"] *= max(_persistent_blocks(kernel), default=1)
        if "RSPLIT" in names:
            tile |= {"fixed": tile["fixed"] * hints["r0_"], "split_by": "RSPLIT"}
    return tile


def _can_vary_options(kernel: Kernel) -> bool:
    """A user's grid or code may have been written for one num_warps."""
    if {"num_warps", "num_stages"} & set(kernel.function.arg_names):
        return False
    grids: dict[str, Any] = {}
    for entry in kernel.inductor_meta.get("precomputed_grids", ()):
        own = repr(picks.without_options(entry["config"]))
        if grids.setdefault(own, entry["python"]) != entry["python"]:
            return False
    return True


def _values(kernel: Kernel, name: str, listed: set[Any], has_tile: bool) -> set[Any]:
    if name == "num_warps":
        return _powers(1, MOST_WARPS) if has_tile else _near(listed, MOST_WARPS)
    if name == "num_stages" and not kernel.is_generated:
        has_loop = re.search(r"^\s+for ", kernel.all_code, re.MULTILINE)
        return set(range(1, MOST_STAGES + 1)) if has_loop else set()
    if not kernel.is_generated:
        return set()
    if BLOCK.fullmatch(name):
        return _block_sizes(kernel, name, listed)
    if name == "RSPLIT":  # the workspace is sized for the largest
        return _powers(1, min(torch_standin.inductor().max_split, (kernel.size_hints or {})["r0_"]))
    return set(range(1, MOST_LOOP_STAGES + 1)) if name == "NUM_STAGES" else set()


def _halving(kernel: Kernel, names: list[str]) -> Message | None:
    """What Inductor's `dynamic_scale_rblock` goes by, for the kernels that it applies to."""
    meta, device = kernel.inductor_meta, kernel.triton_meta["device"]
    blocks = [name for name in names if re.fullmatch(r"R\d_BLOCK", name)]
    enabled = meta.get("dynamic_scale_rblock", True) and not meta.get("deterministic")
    if not (kernel.category == "reduction" and enabled and device.major >= 8):
        return None
    if not (blocks and kernel.size_hints):
        return None
    return {
        "blocks": blocks,
        "xnumel": kernel.size_hints["x"],
        "arch": f"sm_{device.cc}",
        "sm_count": device.multi_processor_count,
        "registers": device.regs_per_multiprocessor,
        "threads": device.max_threads_per_multi_processor,
    }


def describe(kernel: Kernel, listed: list[Message], choice: Message) -> Message:
    """A num_stages that never varies is `fixed`, and is not made an axis."""
    default = _default(kernel, listed, choice)
    candidates = listed if default in listed else [*listed, default]
    is_closed = not (kernel.is_tunable and _can_vary_options(kernel))
    tile = None if is_closed else _tile(kernel, list(default))
    axes = {}
    for name in default:
        own = {candidate[name] for candidate in candidates}
        more = set() if is_closed else _values(kernel, name, own, tile is not None)
        axes[name] = sorted(own | more, key=lambda value: (isinstance(value, str), value))
    fixed = {"num_stages": axes.pop("num_stages")[0]} if len(axes["num_stages"]) == 1 else {}
    space: Message = {
        "axes": axes,
        "fixed": fixed,
        "default": {name: default[name] for name in axes},
        "candidates": [{name: candidate[name] for name in axes} for candidate in candidates],
        "from_heuristics": len(listed),
        "tile": tile,
        "halving": _halving(kernel, list(axes)),
    }
    if is_closed or kernel.is_users:  # these go together only as they do in a candidate
        space["tied"] = list(axes if is_closed else picks.without_options(axes))
    if kernel.category == "cooperative_reduction":  # its blocks wait for each other
        rows = (kernel.size_hints or {})["x"]
        space["resident"] = {
            "rows": rows,
            "most": kernel.triton_meta["device"].multi_processor_count,
        }
    return space
