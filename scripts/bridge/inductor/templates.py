"""The inputs and flops of Inductor's templates: matmuls, convolutions and FlexAttention."""

import math
from typing import Any

from ..analysis import indices
from ..frames import Message
from ..releases import naming


def block_mask(tensors: dict[str, Message], notes: list[str]) -> dict[str, Message]:
    """FlexAttention's lists of the blocks to visit. Every block is put in the list of those that
    are masked element by element, and none in the list of full ones."""
    fills: dict[str, Message] = {}
    for name, tensor in tensors.items():
        found = naming.BLOCK_LIST.fullmatch(name)
        counts = naming.block_counts(name)
        if found and counts in tensors and all(tensor["shape"]):
            blocks = tensor["shape"][-1]
            visited = 0 if found[1] else blocks
            fills |= {name: indices.cycle(blocks), counts: indices.between(visited, visited)}
    if any(fill.get("count", 1) > 1 for fill in fills.values()):
        notes.append("its block mask is not known, so every block is visited")
    return fills


def flops(tensors: dict[str, Message], variables: dict[str, Any]) -> int | None:
    """Inductor records them only under TORCHINDUCTOR_BENCHMARK_KERNEL."""
    has_block_mask = any(naming.BLOCK_LIST.fullmatch(name) for name in tensors)
    if has_block_mask and {naming.QUERIES, naming.VALUES} <= tensors.keys():
        *queries, key_width = tensors[naming.QUERIES]["shape"]
        *_, keys, value_width = tensors[naming.VALUES]["shape"]
        is_backward = naming.QUERY_GRADIENTS in tensors
        widths = 3 * key_width + 2 * value_width if is_backward else key_width + value_width
        return int(2 * math.prod(queries) * keys * widths)
    for names in naming.PRODUCTS:
        sizes = [variables.get(name) for name in names]
        if naming.BATCH_STRIDE in variables:  # a batch of matmuls
            sizes += [
                tensor["shape"][0] for tensor in tensors.values() if len(tensor["shape"]) == 3
            ][:1]
        if all(isinstance(size, int) for size in sizes):
            return int(2 * math.prod(sizes) // variables.get(naming.GROUPS, 1))  # type: ignore[arg-type]
    return None
