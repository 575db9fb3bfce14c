"""Works out which configs are safe for one of Inductor's kernels, from what its decorator says."""

import math
import re
from typing import Any

from ..description import OPTIONS, Config, Limits
from . import naming, runtime, versions
from .kernel_source import without_options
from .runtime import Autotuned

Meta = dict[str, Any]

LEAST_FOR_DOT = 16
MOST_LOOP_STAGES = 3
MOST_IN_TILE = 1 << 15  # for a part of a combo kernel that does not decide the space
SPLITS = ("RSPLIT", "RSPLIT_SIZE", "NUM_STAGES")  # with the blocks, all that a config may set
STRICT = ("strict_reduction_rblock", "strict_sum_rblock")  # the second is PyTorch 2.14's name
TUNABLE = (*runtime.GENERATED, "template", "user_autotune")


def _powers(low: int, high: int) -> list[int]:
    return [1 << exponent for exponent in range(31) if low <= 1 << exponent <= high]


def _metas(kernel: Autotuned, part: str = "") -> list[Meta]:
    """The kernel's own, and that of one part of a combo kernel, or of every part."""
    combo = kernel.inductor_meta.get("combo_grid_meta", {})
    wanted = re.compile("inductor_meta" + (part or r"_\d+"))
    return [kernel.inductor_meta, *(meta for name, meta in combo.items() if wanted.fullmatch(name))]


def _strict_block(metas: list[Meta]) -> int | None:
    """Strict numerics fix the order of a sum, and with it the reduction's block."""
    return next((meta[name] for meta in metas for name in STRICT if meta.get(name)), None)


def _largest_block(axis: str) -> int | None:
    """Kernels drop their masks trusting that no block is larger. The table leaves out the axes
    that have the limit of the one before."""
    table: dict[str, int] = runtime.module("hints").TRITON_MAX_BLOCK
    if axis in table or not axis.endswith("_"):
        return table.get(axis)
    return table.get("Z0_" if axis.startswith("Z") else "R1_")


def _is_known_value(name: str) -> bool:
    block = naming.BLOCK.fullmatch(name)
    return _largest_block(block[1]) is not None if block else name in SPLITS + OPTIONS


def unknown_names(kernel: Autotuned, candidates: list[Config]) -> list[str]:
    """Whatever in the kernel no known release has."""
    known = versions.KNOWN_NAMES
    names = kernel.arguments.keys() - known["decorator"]
    names |= kernel.triton_meta.keys() - known["triton_meta"]
    for meta in _metas(kernel):
        names |= meta.keys() - known["inductor_meta"]
    if kernel.is_generated:
        names |= {name for name in candidates[0] if not _is_known_value(name)}
    if kernel.category not in (*TUNABLE, "fixed_config"):
        names.add(kernel.category)
    return sorted(names)


def _persistent_blocks(kernel: Autotuned) -> list[int]:
    sizes = re.findall(r"\bR\d+_BLOCK_\d+: tl\.constexpr = (\d+)", kernel.code)
    return [int(size) for size in sizes]


def _least_block(kernel: Autotuned, axis: str, metas: list[Meta]) -> int:
    setting = "min_rblock" if axis.startswith("R") else f"min_{axis.lower()}block"
    least = [meta.get(setting) or 1 for meta in metas]
    least += [meta.get("tma_min_block_sizes", {}).get(f"{axis}BLOCK", 1) for meta in metas]
    if kernel.category == "split_scan":  # its workspace is sized for this
        least.append(kernel.inductor_meta["min_split_scan_rblock"])
    if kernel.triton_meta.get("native_matmul"):
        least.append(LEAST_FOR_DOT)
    return int(max(least))


def _block_sizes(kernel: Autotuned, axis: str, part: str) -> list[int]:
    metas = _metas(kernel, part)
    if axis.startswith("R") and _strict_block(metas):
        return []
    most = [_largest_block(axis) or 1]
    if kernel.category == "mix_order_reduction":  # it steps through a split in blocks
        split = kernel.inductor_meta["RSPLIT_SIZE"]
        most.append(split & -split)
        most.append(getattr(runtime.module("hints"), "TRITON_MAX_MIX_ORDER_XBLOCK", split))
    if kernel.triton_meta.get("native_matmul") and axis.startswith("Z"):
        most.append(1)
    if not part:
        most.append(kernel.size_hints[axis.lower()])
    if not part and axis == "X" and "combo_grid_meta" in kernel.inductor_meta:
        most.append(MOST_IN_TILE // max(_persistent_blocks(kernel), default=1))
    return _powers(_least_block(kernel, axis, metas), min(most))


def _loop_stages(kernel: Autotuned) -> list[int]:
    most = MOST_LOOP_STAGES
    if own_rule := getattr(runtime.module("hints"), "mix_order_reduction_max_num_stages", None):
        most = own_rule(kernel.size_hints.get("r0_"), kernel.inductor_meta)
    elif kernel.inductor_meta.get("uses_device_tma"):  # making a descriptor cannot be pipelined
        most = 1
    return list(range(1, most + 1))


def _safe_values(kernel: Autotuned, name: str) -> list[int]:
    if block := naming.BLOCK.fullmatch(name):
        return _block_sizes(kernel, block[1], block[2] or "")
    if name == "RSPLIT":  # the workspace is sized for the largest
        most = min(runtime.module("hints").TRITON_MAX_RSPLIT, kernel.size_hints["r0_"])
        return _powers(1, most)
    return _loop_stages(kernel) if name == "NUM_STAGES" else []


def _tile(kernel: Autotuned, names: list[str]) -> dict[str, Any] | None:
    """What decides how many elements a block of threads holds, for Inductor's own kernels."""
    blocks = {name: found for name in names if (found := naming.BLOCK.fullmatch(name))}
    if any(found[2] for found in blocks.values()):
        return None
    fixed = re.findall(r"\b(?:[XYZ]|[RZ]\d+_)BLOCK: tl\.constexpr = (\d+)", kernel.code)
    numels = {name: kernel.size_hints[found[1].lower()] for name, found in blocks.items()}
    tile: dict[str, Any] = {"blocks": numels, "fixed": math.prod(map(int, fixed))}
    if "R0_BLOCK" not in names:
        tile["fixed"] *= max(_persistent_blocks(kernel), default=1)
        if "RSPLIT" in names:
            tile["fixed"] *= kernel.size_hints["r0_"]
            tile["split_by"] = "RSPLIT"
    return tile


def _halving(kernel: Autotuned, names: list[str]) -> dict[str, Any] | None:
    """What Inductor's `dynamic_scale_rblock` goes by, for the kernels that it applies to."""
    meta, device = kernel.inductor_meta, kernel.triton_meta["device"]
    blocks = [name for name in names if re.fullmatch(r"R\d+_BLOCK", name)]
    is_enabled = meta.get("dynamic_scale_rblock", True) and not meta.get("deterministic")
    if not (kernel.category == "reduction" and is_enabled and device.major >= 8):
        return None
    if _strict_block([meta]) or not (blocks and kernel.size_hints):
        return None
    return {
        "blocks": blocks,
        "least": meta.get("min_rblock") or 1,
        "xnumel": kernel.size_hints["x"],
        "arch": f"sm_{device.cc}",
        "sm_count": device.multi_processor_count,
        "registers": device.regs_per_multiprocessor,
        "threads": device.max_threads_per_multi_processor,
    }


def _is_tied_to_its_options(kernel: Autotuned) -> bool:
    """A user's grid or code may have been written for one num_warps."""
    if any(parameter.name in ("num_warps", "num_stages") for parameter in kernel.parameters):
        return True
    grids: dict[str, Any] = {}
    for entry in kernel.inductor_meta.get("precomputed_grids", ()):
        own = repr(without_options(entry["config"]))
        if grids.setdefault(own, entry["python"]) != entry["python"]:
            return True
    return False


def _is_batch_invariant(kernel: Autotuned) -> bool:
    """Such a reduction must sum in the same order at every batch size, so it keeps its config."""
    reduces = any(axis.startswith("r") for axis in kernel.size_hints)
    is_combo = "combo_grid_meta" in kernel.inductor_meta
    return bool(kernel.inductor_meta.get("batch_invariant")) and (reduces or is_combo)


def _most_reduced(kernel: Autotuned) -> dict[str, int]:
    if kernel.category != "persistent_reduction":
        return {}
    hints = kernel.size_hints.items()
    return {naming.numel_of(axis): hint for axis, hint in hints if axis.startswith("r")}


def limits_of(kernel: Autotuned, candidates: list[Config], notes: list[str]) -> Limits:
    names = list(candidates[0])
    limits = Limits(most_reduced=_most_reduced(kernel))
    if unknown := unknown_names(kernel, candidates):
        notes.append(f"only Inductor's candidates are tried, as {', '.join(unknown)} is not known")
        return limits
    if _is_batch_invariant(kernel):
        notes.append("only Inductor's candidates are tried, as another is not batch-invariant")
        return limits
    # The code of a fixed_config may be right for one config only.
    if kernel.category not in TUNABLE or _is_tied_to_its_options(kernel):
        return limits
    limits.is_closed = False
    limits.has_loop = bool(re.search(r"^\s+for ", kernel.all_code, re.MULTILINE))
    if kernel.is_generated:
        limits.safe = {name: _safe_values(kernel, name) for name in names if name not in OPTIONS}
        limits.parts = [name for name in names if re.fullmatch(r".*BLOCK_\d+", name)]
        limits.tile = _tile(kernel, names)
        limits.halving = _halving(kernel, names)
    if kernel.category == "cooperative_reduction":  # its blocks wait for each other
        sm_count = kernel.triton_meta["device"].multi_processor_count
        limits.resident = {"rows": kernel.size_hints["x"], "most": sm_count}
    return limits
