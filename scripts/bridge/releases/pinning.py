"""Makes Inductor launch a kernel with one given config.

Inductor hands each kernel's source to AsyncCompile.triton, whether it has just generated the source
or found it in a cache. There, the kernel gets Inductor's own `fixed_config` decorator in place of
its heuristics, so it is neither autotuned nor searched by coordinate descent. Caches are keyed on
the source, so a process that pins nothing never sees a pinned kernel.
"""

import ast
import functools
import importlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .kernel_source import LAUNCH_OPTIONS, KernelSource
from .module_source import Definition, definitions

Rewrite = Callable[[str, str], str]  # takes a kernel's name and source, and gives a source
TRIAL_NAME = "triton_"  # of a kernel that Inductor compiles only to try a fusion


def _users_arguments(source: KernelSource, config: dict[str, Any], meta: str) -> dict[str, str]:
    """Only a listed config has a grid, so the pick takes that of the one that it came from."""
    position = source.position_of(config)
    listed = "{}" if position is None else source.text_of(source.config_nodes[position])
    options = {name: config[name] for name in LAUNCH_OPTIONS}
    pinned = f"{{**{listed}, **{options!r}}}"
    if grids := source.text_of(source.inductor_meta("precomputed_grids")):
        own = f"[{{**grid, 'config': {pinned}}} for grid in {grids} if grid['config'] == {listed}]"
        meta = f"{{**{meta}, 'precomputed_grids': {own}}}"
    return {"configs": f"[{pinned}]", "custom_kernel": "True", "inductor_meta": meta}


def with_config(source: KernelSource, config: dict[str, Any]) -> str:
    """The kernel's source, with a decorator that allows only this config."""
    written = {name: source.text_of(node) for name, node in source.arguments.items()}
    meta = f"{{**{written['inductor_meta']}, 'coordinate_descent_tuning': False}}"
    heuristic = source.heuristic
    if heuristic == "user_autotune":
        arguments = written | _users_arguments(source, config, meta)
    elif heuristic == "template":  # it has one config already, which may hold further options
        options = {name: repr(config[name]) for name in LAUNCH_OPTIONS}
        arguments = written | options | {"inductor_meta": meta}
    else:
        heuristic = "fixed_config"
        arguments = {
            "config": repr({name: value for name, value in config.items() if value != "unset"}),
            "filename": "__file__",
            "triton_meta": written["triton_meta"],
            "inductor_meta": meta,
        }
    words = ", ".join(f"{name}={text}" for name, text in arguments.items())
    decorator = f"triton_heuristics.{heuristic}({words})"
    return source.text.replace(source.text_of(source.decorator), decorator, 1)


@functools.lru_cache(maxsize=4)
def _definitions_in(path: str) -> dict[str, Definition]:
    text = Path(path).read_text(encoding="utf-8-sig")
    return {found.variable: found for found in definitions(text, ast.parse(text))}


def _wrap_async_compile(rewrite: Rewrite) -> None:
    compiler = importlib.import_module("torch._inductor.async_compile").AsyncCompile
    original = compiler.triton

    def triton(self: Any, kernel_name: str, source_code: str, *rest: Any, **named: Any) -> Any:
        return original(self, kernel_name, rewrite(kernel_name, source_code), *rest, **named)

    compiler.triton = triton


def _wrap_decorators(rewrite: Rewrite) -> None:
    """From PyTorch 2.16, a module whose file is run alone builds its kernels without AsyncCompile.
    Those that are to change are sent there."""
    heuristics: Any = importlib.import_module("torch._inductor.runtime.triton_heuristics")
    original = heuristics.cached_autotune

    def rebuilt(kernel: Any, function: Any) -> Any:
        compiler = function.fn.__globals__.get("async_compile")  # only a module has one
        if compiler is None or getattr(kernel, "fn", None) is not function:
            return kernel
        found = _definitions_in(function.fn.__code__.co_filename)[function.fn.__name__]
        if rewrite(found.name, found.source) == found.source:
            return kernel
        return compiler.triton(found.name, found.source)

    def cached_autotune(*args: Any, **named: Any) -> Any:
        decorate = original(*args, **named)
        return lambda function: rebuilt(decorate(function), function)

    heuristics.cached_autotune = cached_autotune


def rewrite_kernels(rewrite: Rewrite) -> None:
    """From now on, Inductor compiles what `rewrite` makes of each kernel's source."""
    losses = {
        _wrap_async_compile: "no config is pinned",
        _wrap_decorators: "no config is pinned in a module whose file is run alone",
    }
    for wrap, loss in losses.items():
        try:
            wrap(rewrite)
        except (ImportError, AttributeError) as error:
            warnings.warn(f"kscript: this PyTorch has changed ({error}), so {loss}", stacklevel=2)
