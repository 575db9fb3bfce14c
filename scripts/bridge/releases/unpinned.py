"""Keeps a way to launch each picked kernel as the program would without its pick.

The picks wrap AsyncCompile.triton and Triton's two `run` methods. This takes hold of those before
the picks are loaded, and wraps them again afterwards.
"""

import functools
import importlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import naming
from .autotuning import Arguments, by_name, jit_function
from .untraced import untraced


@dataclass
class Launch:
    name: str
    identity: int  # of the kernel, since two may have one name
    arguments: Arguments
    with_pick: Callable[[], Any]
    without_pick: Callable[[], Any]


Run = Callable[[Launch], Any]  # is called in the place of a launch, and returns what that does


class _Thread(threading.local):
    source = ""  # that Inductor has asked to compile, before the picks have seen it
    is_in_launch = False


_thread = _Thread()


def _run_outermost(run: Run, launch: Launch) -> Any:
    _thread.is_in_launch = True
    try:
        return run(launch)
    finally:
        _thread.is_in_launch = False


def _resolved(kernel: Any) -> Any:
    """AsyncCompile gives a future if it has workers."""
    return kernel.result() if hasattr(kernel, "result") else kernel


class _InductorKernels:
    def __init__(self) -> None:
        self.compiler = importlib.import_module("torch._inductor.async_compile").AsyncCompile
        heuristics = importlib.import_module("torch._inductor.runtime.triton_heuristics")
        self.autotuners = heuristics.CachingAutotuner
        # By the id of a pinned autotuner: it, its name, and what gives the one that it replaced.
        self.replaced: dict[int, tuple[Any, str, Callable[[], Any]]] = {}
        compile_kernel = self.compiler.triton

        def under_picks(compiler: Any, name: str, source: str, *rest: Any, **named: Any) -> Any:
            asked = _thread.source
            kernel = compile_kernel(compiler, name, source, *rest, **named)
            if source != asked:
                original = functools.partial(compile_kernel, compiler, name, asked, *rest, **named)
                self._remember(kernel, name, functools.cache(lambda: _resolved(original())))
            return kernel

        self.compiler.triton = under_picks

    def _remember(self, kernel: Any, name: str, original: Callable[[], Any]) -> None:
        if not hasattr(kernel, "result"):
            self.replaced[id(kernel)] = kernel, name, original
            return
        wait = kernel.result

        def result(*args: Any, **named: Any) -> Any:
            autotuner = wait(*args, **named)
            self._remember(autotuner, name, original)
            return autotuner

        kernel.result = result

    def intercept(self, run: Run) -> None:
        compile_pinned, run_kernel = self.compiler.triton, self.autotuners.run

        def over_picks(compiler: Any, name: str, source: str, *rest: Any, **named: Any) -> Any:
            _thread.source = source
            return compile_pinned(compiler, name, source, *rest, **named)

        def launch(autotuner: Any, /, *args: Any, **named: Any) -> Any:
            with_pick = functools.partial(run_kernel, autotuner, *args, **named)
            if id(autotuner) not in self.replaced or _thread.is_in_launch:
                return with_pick()
            _, name, original = self.replaced[id(autotuner)]
            names = [param.name for param in autotuner.fn.params if not param.is_constexpr]
            given = zip(names, args, strict=False)  # a template's grid follows
            arguments = {key: value for key, value in given if not naming.WORKSPACE.fullmatch(key)}

            def without_pick() -> Any:
                return run_kernel(original(), *args, **named)

            one = Launch(name, id(autotuner), arguments, with_pick, without_pick)
            return _run_outermost(run, one)

        self.compiler.triton = over_picks
        self.autotuners.run = launch


class _TritonKernels:
    def __init__(self) -> None:
        autotuners = importlib.import_module("triton.runtime.autotuner").Autotuner
        functions = importlib.import_module("triton.runtime.jit").JITFunction
        self.plain_runs = {kind: kind.run for kind in (autotuners, functions)}

    def intercept(self, run: Run, picked: set[str]) -> None:
        for kind, run_plain in self.plain_runs.items():
            kind.run = untraced(self._intercepted(run, picked, run_plain, kind.run))

    def _intercepted(self, run: Run, picked: set[str], run_plain: Any, run_pinned: Any) -> Any:
        def launch(kernel: Any, /, *args: Any, **named: Any) -> Any:
            with_pick = functools.partial(run_pinned, kernel, *args, **named)
            function = jit_function(kernel)
            is_picked = function is not None and function.__name__ in picked
            if not is_picked or _thread.is_in_launch or named.get("warmup"):
                return with_pick()
            without_pick = functools.partial(run_plain, kernel, *args, **named)
            arguments = by_name(function, args, named)
            one = Launch(function.__name__, id(kernel), arguments, with_pick, without_pick)
            return _run_outermost(run, one)

        return launch


def intercept(load_picks: Callable[[], dict[str, Any]], run: Run) -> dict[str, Any]:
    """Returns what `load_picks` does: the globals of an export."""
    try:
        inductors, tritons = _InductorKernels(), _TritonKernels()
    except (ImportError, AttributeError):  # a release has moved them, and kscript says what is lost
        return load_picks()
    picks = load_picks()
    inductors.intercept(run)
    if names := {pick["name"] for pick in picks.get("JIT_PICKS", ())}:
        tritons.intercept(run, names)
    return picks
