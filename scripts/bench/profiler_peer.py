"""Runs a compiled module under PyTorch's profiler, and prints each kernel's config and time."""

import json
import runpy
import statistics
import sys

import torch
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

RUNS = 10


def main(path: str) -> None:
    module = runpy.run_path(path)
    arguments = module["get_args"]()
    for _ in range(3):
        module["call"](list(arguments))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(RUNS):
            module["call"](list(arguments))
        torch.cuda.synchronize()
    found = {}
    for name, kernel in module.items():
        if isinstance(kernel, CachingAutotuner):
            config = kernel.launchers[0].config
            times = [event.device_time for event in profile.events() if event.name == name]
            found[name] = {
                "config": {**config.kwargs, "num_warps": config.num_warps},
                "time_us": statistics.median(times),
            }
    print(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1])
