"""Keeps examples/flux loaded, so that several can take turns: flux_peer.py [--no-descent] ITS-FLAGS

Each line of input names one of Peer's methods, and is answered with a line of JSON.
"""

import fcntl
import json
import runpy
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch._inductor.output_code import CompiledFxGraph
from torch._inductor.runtime.autotune_cache import AutotuneCache
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "flux" / "bench.py"))
REST_SECONDS = 0.3  # before each run: a GPU at its power limit is slower straight after another
SAMPLED = 4096  # values of the latent image


class Peer:
    def __init__(self, arguments: list[str]) -> None:
        self.tuning_seconds = 0.0
        if arguments[0] == "--no-descent":
            self._leave_out_descent()
            arguments = arguments[1:]
        self.options = EXAMPLE["parse"](arguments)
        self.generate = EXAMPLE["prepare"](self.options)

    def _leave_out_descent(self) -> None:
        """The mode's kernels are the same, and each gets the best of its candidates."""
        choose = CachingAutotuner.autotune_to_one_config

        def timed(*args: Any, **named: Any) -> None:
            start = time.perf_counter()
            choose(*args, **named)
            self.tuning_seconds += time.perf_counter() - start

        AutotuneCache.create = staticmethod(lambda *_: None)  # it would find the descent's configs
        CachingAutotuner.coordinate_descent_tuning = lambda _, launcher, *args, **named: launcher
        CachingAutotuner.autotune_to_one_config = timed

    def warm(self) -> Any:
        """Peers compile side by side, but take turns on the GPU, where Inductor may be tuning."""
        call = CompiledFxGraph.__call__
        with open(__file__) as lock:

            def alone(*args: Any) -> Any:
                fcntl.flock(lock, fcntl.LOCK_EX)
                return call(*args)

            CompiledFxGraph.__call__ = alone
            for _ in range(EXAMPLE["WARM_UPS"]):
                latent = self.generate("latent").flatten().cpu()
            CompiledFxGraph.__call__ = call
        sample = latent[:: max(len(latent) // SAMPLED, 1)].float().tolist()
        return {"sample": sample, "tuning_seconds": self.tuning_seconds}

    def step_us(self) -> float:
        time.sleep(REST_SECONDS)
        return float(EXAMPLE["seconds"](lambda: self.generate("latent")) * 1e6 / self.options.steps)

    def marked_step_us(self) -> float:
        with torch.cuda.profiler.profile():
            return self.step_us()

    def profile(self) -> Any:
        """Each kernel's calls and microseconds in a step, by PyTorch's profiler."""
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            self.step_us()
        times = defaultdict(list)
        for event in profile.profiler.kineto_results.events():
            if event.device_type() == torch.autograd.DeviceType.CUDA:
                times[event.name()].append(event.duration_ns() / 1000)
        steps = self.options.steps
        return {name: [len(own) / steps, sum(own) / steps] for name, own in times.items()}


if __name__ == "__main__":
    peer = Peer(sys.argv[1:])
    for line in sys.stdin:
        print(json.dumps(getattr(peer, line.strip())()), flush=True)
