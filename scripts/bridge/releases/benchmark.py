"""Loads a compiled module with the real PyTorch, as its own benchmark would."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any


def load(path: str) -> Callable[[], Any]:
    """Returns a function that makes one call of the module, on inputs of its own making."""
    scope: dict[str, Any] = {"__name__": "compiled_module", "__file__": path}
    exec(compile(Path(path).read_bytes(), path, "exec"), scope)
    if "get_args" in scope:
        arguments = scope["get_args"]()
        return lambda: scope["call"](list(arguments))
    # Up to PyTorch 2.10, a module makes its inputs where it benchmarks.
    utils: Any = importlib.import_module("torch._inductor.utils")
    utils.print_performance = lambda call, **_: call
    call: Callable[[], Any] = scope["benchmark_compiled_module"]()
    return call
