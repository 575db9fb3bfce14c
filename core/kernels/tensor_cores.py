"""Keeps the tensor cores busy with two tiles that it loads once. Triton picks the instructions."""

import triton
import triton.language as tl


@triton.jit
def multiply(
    tiles: tl.tensor,
    out: tl.tensor,
    steps: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
) -> None:
    m, n, k = tl.arange(0, M), tl.arange(0, N), tl.arange(0, K)
    a = tl.load(tiles + m[:, None] * K + k[None, :])
    b = tl.load(tiles + n[None, :] * K + k[:, None])
    total = tl.dot(a, b)
    for _ in range(1, steps):
        total = tl.dot(a, b, total, out_dtype=total.dtype)
    tl.store(out, tl.sum(total))
