"""Times a compiled module's `call` as its own benchmark does, and then runs it for the tracer.

Unlike the rest of the bridge, it imports PyTorch. Its argument is a file with the request.
"""

import json
import runpy
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import frames
import picks
import torch
import torch._inductor.utils
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.codecache import code_hash

WARM_UP_CALLS = 3


def pin(configs: dict[str, Any]) -> None:
    """Gives kernels the configs that they had in the model, by key, so none is tuned again."""
    original = AsyncCompile.triton

    def triton(self: Any, name: str, source: str, *rest: Any, **named: Any) -> Any:
        if config := configs.get(code_hash(source.strip())):
            source = picks.Source(source).with_config(config)
        return original(self, name, source, *rest, **named)

    AsyncCompile.triton = triton


def load(path: str) -> Callable[[], Any]:
    scope: dict[str, Any] = {"__name__": "compiled_module", "__file__": path}
    exec(compile(Path(path).read_bytes(), path, "exec"), scope)
    if "get_args" in scope:
        arguments = scope["get_args"]()
        return lambda: scope["call"](list(arguments))
    # PyTorch 2.10 makes the inputs where it benchmarks.
    torch._inductor.utils.print_performance = lambda call, **_: call
    call: Callable[[], Any] = scope["benchmark_compiled_module"]()
    return call


def microseconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6


def main(request: dict[str, Any]) -> None:
    if not frames.follow(request["parent"], signal.SIGKILL):
        return
    pin(request["kernels"])
    if "picks" in request:  # these see each kernel first, and one that they change has a new key
        runpy.run_path(request["picks"])
    call = load(request["path"])
    for _ in range(WARM_UP_CALLS):
        microseconds(call)
    torch.cuda.reset_peak_memory_stats()
    times = [microseconds(call) for _ in range(request["calls"])]
    answer = {"times_us": times, "peak_bytes": torch.cuda.max_memory_allocated()}
    with torch.cuda.profiler.profile():
        for _ in range(request["calls"]):
            microseconds(call)
    Path(request["answer"]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_bytes()))
