"""Runs Inductor's coordinate descent, in all directions, on each kernel of a compiled module.

It prints the picks, and the seconds and configs of the descent alone: importing PyTorch, compiling
the first candidates and choosing among them are left out, in the peer's favour.
"""

import json
import runpy
import sys
import time
from pathlib import Path

import torch
from torch._dynamo.utils import counters
from torch._inductor.codecache import PyCodeCache
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch._inductor.wrapper_benchmark import get_triton_kernel


def main(path: str) -> None:
    seconds, picks = 0.0, {}
    for defined in runpy.run_path(path).values():
        if not isinstance(defined, CachingAutotuner):
            continue
        module = PyCodeCache.load(Path(defined.filename).read_text())  # has its own benchmark
        kernel, arguments = get_triton_kernel(module), module.get_args()
        module.call(arguments)
        kernel.inductor_meta["coordinate_descent_tuning"] = True
        kernel.inductor_meta["coordinate_descent_check_all_directions"] = True
        torch.cuda.synchronize()
        start = time.perf_counter()
        module.call(arguments)
        seconds += time.perf_counter() - start
        config = kernel.launchers[0].config
        picks[kernel.inductor_meta["kernel_name"]] = {
            **config.kwargs,
            "num_warps": config.num_warps,
        }
    configs = counters["inductor"]["coordesc_tuning_bench"]
    print(json.dumps({"seconds": seconds, "configs": configs, "picks": picks}))


if __name__ == "__main__":
    main(sys.argv[1])
