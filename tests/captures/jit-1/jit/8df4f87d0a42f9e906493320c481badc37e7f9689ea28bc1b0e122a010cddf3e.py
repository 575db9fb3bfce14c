import triton
import triton.language as tl


@triton.jit
def add(y, x, bias, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + i, i < n) + 1
    if bias is not None:
        value += tl.load(bias + i, i < n)
    tl.store(y + i, value, i < n)
