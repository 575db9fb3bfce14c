"""Hands a compiled module's kernels to an export, with no PyTorch: PICKS.py MODULE.py GPU MAJOR"""

import ast
import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace


class AsyncCompile:
    def triton(self, kernel_name, source_code, device_str="cuda"):
        return source_code


def decorator_of(source):
    function = next(
        node
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and len(node.decorator_list) == 2
    )
    return ast.unparse(function.decorator_list[0])


def main(picks_file, module, name, major):
    gpu = SimpleNamespace(name=name, major=int(major), minor=0)
    cuda = SimpleNamespace(get_device_properties=lambda index: gpu)
    sys.modules["torch"] = SimpleNamespace(cuda=cuda, __version__="9.9")
    sys.modules["torch._inductor.async_compile"] = SimpleNamespace(AsyncCompile=AsyncCompile)
    heuristics = SimpleNamespace(cached_autotune=None)
    sys.modules["torch._inductor.runtime.triton_heuristics"] = heuristics
    picks, decorators = runpy.run_path(picks_file), {}
    for node in ast.walk(ast.parse(Path(module).read_text())):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "async_compile.triton":
            kernel, source = (argument.value for argument in node.args)
            decorators[kernel] = decorator_of(AsyncCompile().triton(kernel, source))
    print(json.dumps({"decorators": decorators, **picks["status"]()}))


main(*sys.argv[1:])
