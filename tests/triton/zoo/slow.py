import triton
import triton.language as tl

SCALE = tl.constexpr(3.0)


@triton.constexpr_function
def halved(size):
    return size // 2


@triton.jit
def activate(x, TIMES: tl.constexpr = SCALE):
    return tl.sigmoid(x) * TIMES + halved(8)


@triton.jit
def negated(x):
    return -x
