"""Softmax over rows, in two passes over each: a running maximum and sum, then the output."""

import triton
import triton.language as tl


@triton.jit
def softmax(out: tl.tensor, x: tl.tensor, columns: tl.tensor, BLOCK: tl.constexpr) -> None:
    row = tl.program_id(0).to(tl.int64) * columns
    lanes = tl.arange(0, BLOCK)
    peak = float("-inf")
    total = 0.0
    for start in range(0, columns, BLOCK):
        inside = start + lanes < columns
        values = tl.load(x + row + start + lanes, inside, other=float("-inf")).to(tl.float32)
        new_peak = tl.maximum(peak, tl.max(values))
        total = total * tl.exp(peak - new_peak) + tl.sum(tl.exp(values - new_peak))
        peak = new_peak
    for start in range(0, columns, BLOCK):
        inside = start + lanes < columns
        values = tl.load(x + row + start + lanes, inside).to(tl.float32)
        tl.store(out + row + start + lanes, tl.exp(values - peak) / total, inside)
