"""Sweeps tests/modules/rmsnorm with Kernel Tuner, and prints how many configs it timed.

It does less than kscript does in the same benchmark: it checks no output, and flushes no cache.
"""

import sys
from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

ROWS, COLUMNS = 4608, 3072


def bf16(*shape: int) -> np.ndarray:
    values = np.random.default_rng(0).random(shape, dtype=np.float32) * 2 - 1
    return (values.view(np.uint32) >> 16).astype(np.uint16)


def main(source: str, include: str, threads: list[int]) -> None:
    output = np.zeros((ROWS, COLUMNS), np.uint16)
    results, _ = tune_kernel(
        "rmsnorm",
        Path(source).read_text(),
        (ROWS,),
        [output, bf16(ROWS, COLUMNS), bf16(COLUMNS), np.int32(ROWS), np.int32(COLUMNS)],
        {"THREADS": threads, "ROWS": [1, 2, 4, 8], "VEC": [1, 2, 4, 8], "UNROLL": [1, 2, 4]},
        grid_div_x=["ROWS"],
        block_size_names=["THREADS", "ROWS"],
        restrictions=["THREADS * ROWS <= 1024"],
        lang="nvcuda",
        compiler_options=[f"-I{include}"],
        quiet=True,
    )
    print(sum(isinstance(result["time"], float) for result in results))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], [1024] if "--few" in sys.argv else [32 << i for i in range(6)])
