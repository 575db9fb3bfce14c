"""What the names in Inductor's templates mean: matmuls, convolutions and FlexAttention."""

import math
import re
from typing import Any

import indices
from frames import Message

PRODUCTS = (
    ("M", "N", "K"),
    ("BATCH", "OUT_C", "OUT_H", "OUT_W", "IN_C", "KERNEL_H", "KERNEL_W"),
    ("znumel", "ynumel", "xnumel", "r0_numel"),  # a matmul that Inductor wrote as a reduction
    ("ynumel", "xnumel", "r0_numel"),
)


def block_mask(tensors: dict[str, Message], notes: list[str]) -> dict[str, Message]:
    """FlexAttention's lists of the blocks to visit. Every block is put in the list of those that
    are masked element by element, and none in the list of full ones."""
    fills: dict[str, Message] = {}
    for name, tensor in tensors.items():
        found = re.fullmatch(r"arg_(FULL_)?(KV|Q)_IDX", name)
        counts = name.replace("IDX", "NUM_BLKS")
        if found and counts in tensors and all(tensor["shape"]):
            blocks = tensor["shape"][-1]
            visited = 0 if found[1] else blocks
            fills |= {name: indices.cycle(blocks), counts: indices.between(visited, visited)}
    if any(fill.get("count", 1) > 1 for fill in fills.values()):
        notes.append("its block mask is not known, so every block is visited")
    return fills


def flops(tensors: dict[str, Message], variables: dict[str, Any]) -> int | None:
    """Inductor records them only under TORCHINDUCTOR_BENCHMARK_KERNEL."""
    if {"arg_Q", "arg_V", "arg_KV_IDX"} <= tensors.keys():
        *queries, key_width = tensors["arg_Q"]["shape"]
        *_, keys, value_width = tensors["arg_V"]["shape"]
        widths = 3 * key_width + 2 * value_width if "arg_DQ" in tensors else key_width + value_width
        return int(2 * math.prod(queries) * keys * widths)
    for names in PRODUCTS:
        sizes = [variables.get(name) for name in names]
        if "stride_aq" in variables:  # a batch of matmuls
            sizes += [
                tensor["shape"][0] for tensor in tensors.values() if len(tensor["shape"]) == 3
            ][:1]
        if all(isinstance(size, int) for size in sizes):
            return int(2 * math.prod(sizes) // variables.get("GROUPS", 1))  # type: ignore[arg-type]
    return None
