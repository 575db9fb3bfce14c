import triton
import triton.language as tl


@triton.jit
def column_sums(total, x, rows, SPLIT: tl.constexpr):
    i = tl.program_id(0) * 128 + tl.arange(0, 128)
    part = tl.zeros([128], tl.float32)
    for row in range(tl.program_id(1), rows, SPLIT):
        part += tl.load(x + row * 1024 + i)
    if SPLIT == 1:
        tl.store(total + i, part)
    else:
        tl.atomic_add(total + i, part)
