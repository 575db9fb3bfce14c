"""Launches `add` in place under no_gpu.py, with results that depend on its warps: differing.py HOW

It prints what the program then sees in the first element.
"""

import sys

import torch
from zoo import kernels

SIZE = 4096
launches = globals()["LAUNCHES"]


def add(y, x, n, **_):
    is_pick = launches[-1]["config"]["num_warps"] == 1
    y[: n // 2] += 1
    if is_pick and sys.argv[1] == "scaled":
        y[: n // 2] *= 1.01
    if is_pick and sys.argv[1] == "late_nan" and y[0] == 10:
        y[5] = float("nan")
    if not is_pick and sys.argv[1] == "late_failure" and y[0] == 10:
        raise MemoryError("no room")


globals()["EFFECTS"]["add"] = add
values = torch.zeros(SIZE)
values[SIZE // 2 :] = float("nan")  # what no launch writes must not count
for _ in range(10):
    kernels.add[(SIZE // 64,)](values, values, None, SIZE, BLOCK=64)
print(float(values[0]))
