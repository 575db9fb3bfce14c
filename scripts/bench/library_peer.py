"""Runs a program that uses a Triton library, unedited, and then again under PyTorch's profiler.

    library_peer.py OUTPUTS PICKS SCRIPT ARGS...

OUTPUTS gets the program's tensors and their gradients. PICKS is an export, or "-" for Triton's own
autotuner. The last line that is printed is JSON.
"""

import collections
import contextlib
import io
import json
import os
import runpy
import statistics
import sys
import time
from typing import Any

import torch
from triton.runtime.autotuner import Autotuner

PROFILED_RUNS = 15


def run_script(words: list[str]) -> tuple[dict[str, Any], str]:
    sys.argv = words
    torch.manual_seed(0)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        variables = runpy.run_path(words[0], run_name="__main__")
    torch.cuda.synchronize()
    return variables, printed.getvalue()


def outputs_in(variables: dict[str, Any]) -> dict[str, Any]:
    tensors = {name: value for name, value in variables.items() if torch.is_tensor(value)}
    gradients = {f"{name}.grad": one.grad for name, one in tensors.items() if one.grad is not None}
    return {name: tensor.detach().cpu() for name, tensor in (tensors | gradients).items()}


def kernel_times(words: list[str]) -> dict[str, float]:
    """For each kernel, the median of its total time in a run of the script, in us."""
    totals = collections.defaultdict(list)
    for _ in range(PROFILED_RUNS):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            run_script(words)
        for event in profile.key_averages():
            totals[event.key].append(event.device_time_total)
    return {name: statistics.median(times) for name, times in totals.items()}


def main(outputs: str, picks: str, words: list[str]) -> None:
    timed = []
    bench = Autotuner._bench

    def counted(*args: Any, **named: Any) -> Any:
        timed.append(1)
        return bench(*args, **named)

    Autotuner._bench = counted
    sys.path.insert(0, os.path.dirname(words[0]))
    export = runpy.run_path(picks) if picks != "-" else None
    start = time.perf_counter()
    variables, printed = run_script(words)
    found = {"seconds": time.perf_counter() - start, "printed": printed}
    torch.save(outputs_in(variables), outputs)
    found |= {"us": kernel_times(words), "timed": len(timed)}
    print(json.dumps(found | {"status": export and export["status"]()}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
