"""Loads a compiled module with PyTorch, on a GPU, and keeps each cubin that Inductor compiles.

own_cubins.py MODULE.py FOLDER prints each kernel's configs, with the paths of their cubins.
"""

import json
import runpy
import sys
from pathlib import Path

import triton

module, folder = sys.argv[1:]
compiled, compile_config = {}, triton.compile


def kept(source, **named):
    made = compile_config(source, **named)
    path = Path(folder, made.hash)
    path.write_bytes(made.asm["cubin"])
    function = source.fn
    blocks = {
        function.arg_names[position]: value
        for (position,), value in source.constants.items()
        if function.params[position].is_constexpr
    }
    config = blocks | {name: named["options"][name] for name in ("num_warps", "num_stages")}
    key = Path(function.fn.__code__.co_filename).stem
    compiled.setdefault(key, []).append({"config": config, "cubin": str(path)})
    return made


triton.compile = kept
runpy.run_path(module)
print(json.dumps(compiled))
