"""Compiles with an export, on a GPU, and prints what ran: with_picks.py PICKS.py [KIND...]"""

import json
import runpy
import sys

import kind_models
import torch
from model import inputs, model
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

picks = runpy.run_path(sys.argv[1])
launched, run = {}, CachingAutotuner.run


def watched_run(kernel, *args, **named):
    run(kernel, *args, **named)
    launched[kernel.fn.__name__] = kind_models.values_of(kernel.launchers[0].config)


CachingAutotuner.run = watched_run
for kind in sys.argv[2:]:
    outputs = kind_models.run(kind)
    torch.testing.assert_close(outputs, kind_models.run(kind, compiled=False), rtol=0.03, atol=0.06)
if not sys.argv[2:]:
    outputs = torch.compile(model, options={"coordinate_descent_tuning": True})(*inputs())
    torch.testing.assert_close(outputs, model(*inputs()), rtol=0.02, atol=0.02)
print(json.dumps({"launched": launched, **picks["status"]()}))
