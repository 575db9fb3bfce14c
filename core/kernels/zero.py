"""Does the work of `tensor.zero_()` in a config's pre_hook, so that it is timed with the config."""

import triton
import triton.language as tl


@triton.jit
def zero(start: tl.tensor, size: tl.tensor, BLOCK: tl.constexpr) -> None:
    first = tl.program_id(0).to(tl.int64) * BLOCK
    offsets = first + tl.arange(0, BLOCK)
    if (start.to(tl.int64) % 16 == 0) & (first + BLOCK <= size):
        tl.store(tl.multiple_of(start + offsets, 16), 0)
    else:
        tl.store(start + offsets, 0, mask=offsets < size)
