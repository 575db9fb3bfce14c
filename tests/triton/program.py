"""Launches some of the zoo's kernels, as in `program.py add decay:128`, and checks what they give.

Under no_gpu.py no kernel runs, so nothing is checked, and EFFECTS can stand for a kernel's work.
"""

import sys

import torch
import triton
from zoo import kernels, slow

effects = globals().get("EFFECTS")
torch.manual_seed(0)


def random(*shape):
    return torch.randn(*shape, device="cuda")


def expect(actual, expected):
    if effects is None:
        torch.testing.assert_close(actual, expected, rtol=1e-3, atol=1e-3)


def add(n=1 << 22):
    x, y = random(n), random(n)
    kernels.add[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](y, x, None, n, BLOCK=64)
    expect(y, x + 1)


def in_place(n=4096):
    x = random(n)
    before = x.clone()
    kernels.add[(n // 256,)](x, x, None, n, 256, num_warps=2)
    expect(x, before + 1)


def half(n=8192):
    """The half that is not written must be left as it was."""
    x, y = random(n), torch.full([n], 7.0, device="cuda")
    if effects is not None:
        effects["add"] = lambda y, x, n, **_: y[:n].fill_(7.0)
    kernels.add[(n // 512,)](y, x, None, n // 2, 256)
    assert (y[n // 2 :] == 7).all() and y.isfinite().all()


def growing(count=40):
    for n in range(1, count + 1):
        add(1024 * n)


def block_sums(n=1 << 20):
    """The host sizes a buffer by BLOCK."""
    x, sums = random(n), random(n // 256)
    kernels.block_sums[lambda meta: (n // meta["BLOCK"],)](sums, x, n, BLOCK=256)
    expect(sums.sum(), x.sum())


def tuned_sums(n=1 << 20):
    """The host reads as many sums as the autotuner's config makes."""
    x, sums = random(n), random(n // 256)
    kernels.tuned_sums[lambda meta: (n // meta["BLOCK"],)](sums, x, n)
    expect(sums[: n // kernels.tuned_sums.best_config.kwargs["BLOCK"]].sum(), x.sum())


def mixed(n=4096):
    a, b, y = random(n), random(n), random(n)
    kernels.mixed[(n // 256,)](y, (a, b), (n, 1), slow.negated, 256)
    expect(y, -(2 * a.exp() + 3 * b.sigmoid() + 4))


def decay(width=256):
    starts = torch.tensor([0, 40, 41, 500, 512], dtype=torch.int32, device="cuda")
    gate, y = -random(512, width).abs() / 100, random(4, width)
    kernels.decay[lambda meta: (4, triton.cdiv(width, meta["BLOCK"]))](y, gate, starts, width)
    expect(y[0], (200 * gate[:40]).exp().sum(0))


def column_sums(rows=4096):
    x, total = random(rows, 1024), random(1024)
    kernels.column_sums[lambda meta: (8, meta["SPLIT"])](total, x, rows)
    expect(total, x.sum(0))


def double(height=512, width=1024):
    x = random(height, width)
    before = x.clone()

    def grid(meta):
        return triton.cdiv(height, meta["ROWS"]), triton.cdiv(width, meta["COLUMNS"])

    kernels.double[grid](x, height, width)
    expect(x, 2 * before)


def through_table():
    x, y = random(16), random(16)
    kernels.through_table[(1,)](y, torch.tensor([x.data_ptr()], device="cuda"))


def compiled():
    x, y = random(256), random(256)
    kernel = kernels.block_sums.warmup(y, x, 256, BLOCK=256, grid=(1,))
    kernel[(1, 1, 1)](y, x, 256, 256)


def direct(times=1):
    x, y = random(256), random(256)
    kernel = kernels.block_sums.warmup(y, x, 256, BLOCK=256, grid=(1,))
    launch = kernel.run
    assert callable(launch.launch), "the launcher keeps its attributes"
    stream = torch.cuda.current_stream().cuda_stream if x.is_cuda else 0
    head = (1, 1, 1, stream, kernel.function, kernel.packed_metadata, None, None, None)
    for _ in range(times):
        launch(*head, y, x, 256, 256)


def carried():
    kernels.carried[(1,)](random(64), random(64), random(64), random(64), 4)


def replayed(times=3):
    add(4096)
    graph = torch.cuda.CUDAGraph()
    x, y = random(4096), random(4096)
    with torch.cuda.graph(graph):
        kernels.add[(64,)](y, x, None, 4096, BLOCK=64)
    for _ in range(times):
        graph.replay()
    expect(y, x + 1)


for word in sys.argv[1:]:
    name, *sizes = word.split(":")
    globals()[name](*map(int, sizes))
