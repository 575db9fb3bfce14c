"""Runs a program with the real PyTorch and Triton, on a driver that only lists the launches.

    no_gpu.py REPORT [--picks FILE] SCRIPT ARGS...

Tensors that ask for "cuda" stay on the CPU. Everything down to Triton's driver is real, so kernels
are compiled. REPORT is a folder that gets the launches and the picks' status, and each cubin.
"""

import hashlib
import importlib
import json
import os
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

SHARED_BYTES = 227 << 10
GPU = SimpleNamespace(
    name=os.environ.get("TEST_GPU", "Some GPU"),
    major=int(os.environ.get("TEST_MAJOR", 9)),
    minor=0,
    multi_processor_count=132,
    total_memory=80 << 30,
)
folder = Path(sys.argv[1])
launches = []
timed = []  # a launch of each config that Triton's autotuner timed
effects = {}  # by a kernel's name: what a test program wants done in its place


def always(value):
    return lambda *args, **named: value


def launcher(source, metadata):
    names = source.fn.arg_names
    constants = {names[path[0]]: value for path, value in source.constants.items() if not path[1:]}
    config = {name: value for name, value in constants.items() if type(value) in (int, bool)}
    config |= {"num_warps": metadata.num_warps, "num_stages": metadata.num_stages}

    def launch(x, y, z, stream, code, *rest):
        arguments = dict(zip(names, rest[-len(names) :], strict=True))
        launches.append({"name": metadata.name, "grid": [x, y, z], "config": config, "code": code})
        effects.get(metadata.name, always(None))(**arguments)

    launch.launch = launch  # Triton's launcher has its C function under this name
    return launch


def load_binary(name, cubin, shared, device):
    code = hashlib.sha256(cubin).hexdigest()
    (folder / code).write_bytes(cubin)
    return object(), code, 32, 0, 1024


def benchmark(call, quantiles):
    """Each config is faster than the one before."""
    call()
    timed.append(launches.pop())
    return [1 / len(timed)] * len(quantiles)


class OnTheCpu(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        named = dict(kwargs or {})
        if function is torch.Tensor.cuda:
            return args[0]
        if named.get("device") == "cuda":
            del named["device"]
        return function(*args, **named)


def replace_the_gpu():
    properties = {"max_shared_mem": SHARED_BYTES, "multiprocessor_count": 132}
    driver = SimpleNamespace(
        get_current_target=always(GPUTarget("cuda", 90, 32)),
        get_current_device=always(0),
        get_current_stream=always(0),
        get_benchmarker=always(benchmark),
        is_active=always(True),
        launcher_cls=launcher,
        utils=SimpleNamespace(
            load_binary=load_binary,
            unload_module=always(None),
            get_device_properties=always(properties),
        ),
    )
    triton.runtime.driver.set_active(driver)
    torch.cuda.get_device_properties = always(GPU)
    torch.cuda.get_device_capability = always((9, 0))
    torch.cuda.get_device_name = always(GPU.name)
    torch.cuda.current_device = always(0)
    torch.cuda.device_count = always(1)
    torch.cuda.synchronize = always(None)


def main(words):
    replace_the_gpu()
    picks = None
    if words[0] == "--picks":
        sys.path.insert(0, os.path.dirname(words[1]))
        picks = importlib.import_module(Path(words[1]).stem)
        words = words[2:]
    sys.argv = words
    sys.path.insert(0, os.path.dirname(words[0]))
    with OnTheCpu():
        runpy.run_path(words[0], {"EFFECTS": effects, "LAUNCHES": launches}, run_name="__main__")
    status = picks.status() if picks else {}
    report = {"launches": launches, "timed": len(timed), **status}
    (folder / "report.json").write_text(json.dumps(report))


main(sys.argv[2:])
