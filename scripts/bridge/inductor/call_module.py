"""Times a compiled module's `call` as its own benchmark does, and then runs it for the tracer.

Unlike a worker, it imports the real PyTorch. Its argument is a file with the request.
"""

import ast
import json
import runpy
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from .. import frames
from ..releases import benchmark, operators, pinning
from ..releases.kernel_source import KernelSource
from ..releases.module_source import definitions

WARM_UP_CALLS = 3


def pin(path: str, configs: dict[str, Any]) -> None:
    """Gives kernels the configs that they had in the model, by key, so none is tuned again."""
    text = Path(path).read_text(encoding="utf-8-sig")
    by_source = {
        found.source: configs.get(found.key) for found in definitions(text, ast.parse(text))
    }

    def pinned(name: str, source: str) -> str:
        config = by_source.get(source)
        return pinning.with_config(KernelSource(source), config) if config else source

    pinning.rewrite_kernels(pinned)


def microseconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6


def operators_of(call: Callable[[], Any]) -> dict[str, Any]:
    call()  # the first call may run operators of Inductor's own
    try:
        return operators.of_call(call)
    except Exception as error:  # the module can still be timed
        return {"error": f"{type(error).__name__}: {error}".splitlines()[0]}


def main(request: dict[str, Any]) -> None:
    if not frames.follow(request["parent"], signal.SIGKILL):
        return
    pin(request["path"], request["kernels"])
    if "picks" in request:  # these see each kernel first, and one that they change is left alone
        runpy.run_path(request["picks"])
    call = benchmark.load(request["path"])
    counted = {"operators": operators_of(call)} if request["counts_operators"] else {}
    for _ in range(WARM_UP_CALLS):
        microseconds(call)
    torch.cuda.reset_peak_memory_stats()
    times = [microseconds(call) for _ in range(request["calls"])]
    peak_bytes = torch.cuda.max_memory_allocated()
    answer = {"times_us": times, "peak_bytes": peak_bytes, "from_python": True}
    with torch.cuda.profiler.profile():
        for _ in range(request["calls"]):
            microseconds(call)
    Path(request["answer"]).write_text(json.dumps(answer | counted))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_bytes()))
