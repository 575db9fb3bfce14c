"""Kernels in the styles that libraries use."""

import triton
import triton.language as tl
from triton import Config

from . import slow
from .fast import activate


@triton.jit
def add(y, x, bias, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + i, i < n) + 1
    if bias is not None:
        value += tl.load(bias + i, i < n)
    tl.store(y + i, value, i < n)


@triton.jit
def block_sums(sums, x, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(x + i, i < n, other=0.0)))


@triton.jit
def mixed(y, parts, sizes, LAST: tl.constexpr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    first = activate(tl.load(parts[0] + i * sizes[1], i < sizes[0]))
    second = slow.activate(tl.load(parts[1] + i, i < sizes[0]))
    tl.store(y + i, LAST(first + second), i < sizes[0])


def short_enough(configs, positional, **named):
    return [config for config in configs if config.kwargs["BLOCK"] <= positional["D"]]


@triton.heuristics({"EVEN": lambda a: a["D"] % 64 == 0})
@triton.autotune(
    [Config({"BLOCK": block}, num_warps=warps) for block in (512, 32, 64) for warps in (1, 2)],
    key=["D"],
    prune_configs_by={"early_config_prune": short_enough},
)
@triton.jit
def decay(y, gate, starts, D, EVEN: tl.constexpr, BLOCK: tl.constexpr):
    """It overflows unless the gate is negative, and strays unless `starts` is the program's."""
    d = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros([BLOCK], tl.float32)
    for row in range(tl.load(starts + tl.program_id(0)), tl.load(starts + tl.program_id(0) + 1)):
        total += tl.exp(200 * tl.load(gate + row * D + d, d < D, other=-1.0))
    tl.store(y + tl.program_id(0) * D + d, total, d < D)


def zero_total(arguments):
    arguments["total"].zero_()


@triton.autotune(
    [
        Config({"SPLIT": 1}),
        Config({"SPLIT": 4}, pre_hook=zero_total),
        Config({"SPLIT": 8}),  # it lacks the hook, and so is wrong
        Config({"SPLIT": 16}, pre_hook=lambda arguments: arguments["total"].add_(1)),
    ],
    key=["rows"],
)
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


@triton.autotune([Config({"BLOCK": block}) for block in (256, 1024)], key=["n"])
@triton.jit
def tuned_sums(sums, x, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(x + i, i < n, other=0.0)))


@triton.autotune(
    [Config({"ROWS": 1, "COLUMNS": 1024}), Config({"ROWS": 1, "COLUMNS": 64})]
    + [Config({"ROWS": 4, "COLUMNS": 128}, num_warps=8)],
    key=["width"],
    restore_value=["x"],
)
@triton.jit
def double(x, height, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    tl.static_assert(COLUMNS <= 512)
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    is_inside = (rows < height) & (columns < width)
    places = x + rows * width + columns
    tl.store(places, 2 * tl.load(places, is_inside), is_inside)


@triton.jit
def through_table(y, table):
    x = tl.load(table).to(tl.pointer_type(tl.float32))
    tl.store(y + tl.arange(0, 16), tl.load(x + tl.arange(0, 16)))


@triton.jit
def carried(y, x, z, unused, n):
    """Its pointers go through a loop and a branch."""
    source, target = x + tl.arange(0, 16), y + tl.arange(0, 16)
    if n > 100:
        source = z + tl.arange(0, 16)
    for _ in range(n):
        tl.store(target, tl.load(source))
        source, target = source + 16, target + 16
