import triton
import triton.language as tl
import triton.language.extra.libdevice as libdevice


SCALE = triton.language.constexpr(2.0)


@triton.jit
def activate(x):
    return libdevice.fast_expf(x) * SCALE


SCALE_2 = triton.language.constexpr(3.0)


@triton.constexpr_function
def halved(size):
    return size // 2


@triton.jit
def activate_2(x, TIMES: tl.constexpr = SCALE_2):
    return tl.sigmoid(x) * TIMES + halved(8)


@triton.jit
def mixed(y, parts, sizes, LAST: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    first = activate(tl.load(parts[0] + i * sizes[1], i < sizes[0]))
    second = activate_2(tl.load(parts[1] + i, i < sizes[0]))
    tl.store(y + i, LAST(first + second), i < sizes[0])


@triton.jit
def negated(x):
    return -x
