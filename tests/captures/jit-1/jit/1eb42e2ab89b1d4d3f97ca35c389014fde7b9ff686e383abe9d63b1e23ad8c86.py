import triton
import triton.language as tl


@triton.jit
def decay(y, gate, starts, D, EVEN: tl.constexpr, BLOCK: tl.constexpr):
    """It overflows unless the gate is negative, and strays unless `starts` is the program's."""
    d = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros([BLOCK], tl.float32)
    for row in range(tl.load(starts + tl.program_id(0)), tl.load(starts + tl.program_id(0) + 1)):
        total += tl.exp(200 * tl.load(gate + row * D + d, d < D, other=-1.0))
    tl.store(y + tl.program_id(0) * D + d, total, d < D)
