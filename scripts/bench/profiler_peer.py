"""Runs a compiled module under PyTorch's profiler: profiler_peer.py MODULE [descent | PICKS.py]

It prints each kernel's config, calls and time, and its time when the GPU rests between calls and so
keeps its full clock. With `descent`, Inductor's coordinate descent tunes the kernels first, in all
directions, and its seconds and configs are printed too.
"""

import json
import runpy
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch._dynamo.utils import counters
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

WARM_UPS, RUNS, PROFILES = 5, 20, 5
REST_SECONDS = 0.3  # before each profile: a GPU at its power limit is slower straight after another
PAUSE_SECONDS = 0.05  # between rested calls: a power limit lets the clock rise again in this time


def profile(call: Callable[[], Any]) -> dict[str, list[float]]:
    """The microseconds of each launch, by its kernel's name."""
    time.sleep(REST_SECONDS)
    for _ in range(WARM_UPS):
        call()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiled:
        for _ in range(RUNS):
            call()
        torch.cuda.synchronize()
    times = defaultdict(list)
    for event in profiled.profiler.kineto_results.events():
        if event.device_type() == torch.autograd.DeviceType.CUDA:
            times[event.name()].append(event.duration_ns() / 1000)
    return times


def descend(kernels: dict[str, Any], call: Callable[[], Any]) -> dict[str, float]:
    for kernel in kernels.values():
        kernel.inductor_meta["coordinate_descent_tuning"] = True
        kernel.inductor_meta["coordinate_descent_check_all_directions"] = True
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "configs": counters["inductor"]["coordesc_tuning_bench"]}


def main(path: str, tuner: str | None = None) -> None:
    if tuner and tuner != "descent":
        runpy.run_path(tuner)
    module = runpy.run_path(path)
    arguments = module["get_args"]()
    kernels = {name: value for name, value in module.items() if isinstance(value, CachingAutotuner)}

    def call() -> None:
        module["call"](list(arguments))

    def call_and_pause() -> None:
        call()
        torch.cuda.synchronize()
        time.sleep(PAUSE_SECONDS)

    call()
    answer: dict[str, Any] = {**descend(kernels, call)} if tuner == "descent" else {}
    profiles = [profile(call) for _ in range(PROFILES)]
    rested = profile(call_and_pause)
    answer["kernels"] = {}
    for name, kernel in kernels.items():
        config = kernel.launchers[0].config
        answer["kernels"][name] = {
            "config": {**config.kwargs, "num_warps": config.num_warps},
            "calls": len(profiles[0][name]) // RUNS,
            "time_us": statistics.median(statistics.median(one[name]) for one in profiles),
            "rested_us": statistics.median(rested[name]),
        }
    print(json.dumps(answer))


if __name__ == "__main__":
    main(*sys.argv[1:])
