import triton
import triton.language as tl
from pkg.h import f


@triton.jit
def k(X, Y, B: tl.constexpr):
    o = tl.arange(0, B)
    tl.store(Y + o, f(tl.load(X + o)))
