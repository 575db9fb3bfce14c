"""It gives names that `slow` gives to other things."""

import triton
import triton.language as tl
from triton.language.extra import libdevice

SCALE = tl.constexpr(2.0)


@triton.jit
def activate(x):
    return libdevice.fast_expf(x) * SCALE
