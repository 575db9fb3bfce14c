"""Runs a compiled module with PyTorch, on a GPU. Each kernel is given the inputs that kscript gave
it, and must leave what kscript's launch left: same_output.py FOLDER MODULE.py"""

import json
import runpy
import sys
from pathlib import Path

import kind_models
import torch
import triton.tools.tensor_descriptor  # noqa: F401 - modules rely on the model's import
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

folder, module = Path(sys.argv[1]), sys.argv[2]
run, compared = CachingAutotuner.run, []


def stored(tensor, path):
    """The file's bytes as the elements from the tensor's first to its last."""
    return (
        torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.uint8).cuda().view(tensor.dtype)
    )


def compared_run(kernel, *args, **named):
    key = Path(kernel.fn.fn.__code__.co_filename).stem
    if key in compared:
        return run(kernel, *args, **named)
    ours = json.loads((folder / f"{key}.json").read_text())
    kernel.launchers = [
        launcher
        for launcher in kernel.launchers
        if ours["config"].items() <= kind_models.values_of(launcher.config).items()
    ][:1]
    assert kernel.launchers, f"{key}: {ours['config']} is not one of Inductor's configs"
    kernel.inductor_meta["coordinate_descent_tuning"] = False
    names = [param.name for param in kernel.fn.params if not param.is_constexpr]
    given = dict(zip(names, args, strict=False))
    tensors = {name: getattr(given[name], "base", given[name]) for name in ours["buffers"]}
    for name, tensor in tensors.items():
        assert [list(tensor.shape), list(tensor.stride())] == ours["buffers"][name], (key, name)
        data = stored(tensor, folder / f"{key}.{name}.before")
        tensor.as_strided(data.shape, (1,)).copy_(data)
    run(kernel, *args, **named)
    for name, tensor in tensors.items():
        after = stored(tensor, folder / f"{key}.{name}.after")
        after = after.as_strided(tensor.shape, tensor.stride())
        # These add in an order that changes from run to run.
        is_exact = "atomic_add" not in kernel.fn.src and "lookback" not in kernel.fn.src
        limit = 0 if is_exact else 1e-4 * after.double().nan_to_num().abs().max().item()
        torch.testing.assert_close(
            after.double(), tensor.double(), rtol=0, atol=limit, equal_nan=True
        )
    compared.append(key)


CachingAutotuner.run = compared_run
scope = runpy.run_path(module)
scope["call"](scope["get_args"]())
torch.cuda.synchronize()
print(json.dumps({"compared": compared}))
