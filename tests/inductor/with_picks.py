"""Compiles the model with an export, on a GPU, and prints what ran: with_picks.py PICKS.py"""

import json
import runpy
import sys

import torch
from model import inputs, model
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

picks = runpy.run_path(sys.argv[1])
launched, run = {}, CachingAutotuner.run


def watched_run(kernel, *args, **named):
    run(kernel, *args, **named)
    config = kernel.launchers[0].config
    values = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    launched[kernel.inductor_meta["kernel_name"]] = values


CachingAutotuner.run = watched_run
outputs = torch.compile(model, options={"coordinate_descent_tuning": True})(*inputs())
torch.testing.assert_close(outputs, model(*inputs()), rtol=0.02, atol=0.02)
print(json.dumps({"launched": launched, **picks["status"]()}))
