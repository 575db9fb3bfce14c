"""A compiled function and a kernel of the program's own, for optimize: steps.py [HOW...]

`slow` gives the kernel a poor launch. `ordered` makes its result depend on the order of its sums,
for the program's inputs alone. `fails` ends with an error, and `graphs` uses CUDA graphs.
`wasteful` does extra work unless Inductor's setting online_softmax is off.
"""

import sys

import torch
import triton
import triton.language as tl
from torch._inductor import config

ROWS, COLUMNS = 2048, 8192


@triton.jit
def row_sums(sums, x, COLUMNS: tl.constexpr):
    row = tl.program_id(0)
    tl.store(sums + row, tl.sum(tl.load(x + row * COLUMNS + tl.arange(0, COLUMNS))))


def model(x):
    return x.softmax(-1).t().contiguous()


torch.manual_seed(0)
x = torch.randn(ROWS, COLUMNS, device="cuda")
if "ordered" in sys.argv:  # each row's sum is all rounding error
    x[:, COLUMNS // 2 :] = -x[:, : COLUMNS // 2].roll(77, 1)
sums = torch.empty(ROWS, device="cuda")
compiled = torch.compile(model, mode="reduce-overhead" if "graphs" in sys.argv else None)
for _ in range(200):
    compiled(x)
    if "wasteful" in sys.argv and config.online_softmax:
        x.clone()
    if "slow" in sys.argv:
        row_sums[(ROWS,)](sums, x, COLUMNS, num_warps=1)
torch.cuda.synchronize()
if "fails" in sys.argv:
    raise ValueError("the script's own error")
