"""A small model for capture and trace: model.py HOW. It prints a line of JSON."""

import json
import multiprocessing
import os
import sys
import tempfile

import torch

ROWS, CALLS = 4096, 20


def model(table, indices, places, keep):
    rows = table[indices] * keep[:, None]
    return rows.softmax(-1), torch.zeros_like(table).index_put((places,), rows.sin())


def inputs():
    count = torch.arange(ROWS, device="cuda")
    return torch.randn(ROWS, 1024, device="cuda"), count % 7, count.flip(0), count % 2 == 0


def add():
    x = torch.zeros(1 << 20, device="cuda")
    for _ in range(CALLS):
        x.add_(1)
    torch.cuda.synchronize()


def forked():
    children = [multiprocessing.get_context("fork").Process(target=add) for _ in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join()


def profiled():
    add()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        add()
    return sum("elementwise" in event.name for event in profile.events())


def under_proton():
    from triton import profiler

    add()
    with tempfile.TemporaryDirectory() as folder:
        torch.cuda._sleep(2_000_000_000)
        profiler.start(f"{folder}/own")
        add()
        profiler.finalize()
        with open(f"{folder}/own.hatchet") as file:
            kernels = json.load(file)[0]["children"]
    return sum(one["metrics"]["count"] for one in kernels if "elementwise" in one["frame"]["name"])


def expandable():
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
    for _ in range(3):
        torch.zeros(1 << 28, device="cuda")
        torch.cuda.synchronize()
        torch.cuda.empty_cache()


def compiled(mode):
    run, given = torch.compile(model, mode=mode), inputs()
    for _ in range(CALLS):
        run(*given)
    torch.cuda.synchronize()
    return torch._dynamo.utils.counters["inductor"]["fxgraph_cache_hit"]


how = sys.argv[1]
print(json.dumps(globals()[how]() if how in globals() else compiled(how)))
