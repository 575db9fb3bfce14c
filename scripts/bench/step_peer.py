"""Profiles the steps of one of optimize's workloads with PyTorch's profiler, whenever it is asked.

    step_peer.py PICKS|- SCRIPT ARGS...

It answers each line of its input with a line that has the GPU's microseconds. No part of kscript
is in the process, other than the file of picks.
"""

import contextlib
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch


def of_models(script: str) -> Callable[[], Any]:
    names = runpy.run_path(script, run_name="__main__")
    return lambda: [names["step"]() is None for _ in range(names["steps"])]


def of_fla(script: str) -> Callable[[], Any]:
    names = runpy.run_path(script, run_name="__main__")
    q, k, v, g, gate = (names[name] for name in ("q", "k", "v", "g", "gate"))

    def step() -> None:
        output = names["norm"](names["chunk_gla"](q, k, v, g)[0], gate)
        output.float().square().mean().backward()

    return step


def of_flux(script: str) -> Callable[[], Any]:
    names = runpy.run_path(script)
    generate = names["prepare"](names["parse"]())
    for _ in range(names["WARM_UPS"]):
        generate()
    return lambda: [generate() is None for _ in range(names["parse"]().iterations)]


def gpu_us(steps: Callable[[], Any]) -> float:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        steps()
        torch.cuda.synchronize()
    events = profile.profiler.kineto_results.events()
    on_gpu = [one for one in events if one.device_type() == torch.autograd.DeviceType.CUDA]
    return float(sum(one.duration_ns() for one in on_gpu if not one.is_user_annotation()) / 1000)


def main() -> None:
    picks, *sys.argv = sys.argv[1:]
    if picks != "-":
        runpy.run_path(picks)
    prepare = {"models": of_models, "fla_step": of_fla, "bench": of_flux}[Path(sys.argv[0]).stem]
    with contextlib.redirect_stdout(sys.stderr):
        steps = prepare(sys.argv[0])
        torch.cuda.synchronize()
    print("ready", flush=True)
    for _ in sys.stdin:
        print(gpu_us(steps), flush=True)


if __name__ == "__main__":
    main()
