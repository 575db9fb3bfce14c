"""Asks the installed Inductor about a kernel, with no GPU: its candidates, and how it compiles one.

This runs on the stand-in in a worker, and on the real PyTorch inside a captured program. It changes
nothing that the program could notice.
"""

import ast
import functools
import hashlib
import importlib
import inspect
import os
from dataclasses import dataclass
from types import FunctionType, SimpleNamespace
from typing import Any

from ..description import Toolchain
from . import jit, naming, versions
from .kernel_source import KernelSource

RUNTIME = "torch._inductor.runtime."
GENERATED = (
    "pointwise",
    "reduction",
    "persistent_reduction",
    "mix_order_reduction",
    "cooperative_reduction",
    "split_scan",
    "foreach",
)


def module(name: str) -> Any:
    return importlib.import_module(RUNTIME + name)


def _rebound(function: Any, **replaced: Any) -> Any:
    """A copy of the function that sees other values for these globals."""
    plain = inspect.unwrap(function)
    copy = FunctionType(
        plain.__code__, plain.__globals__ | replaced, None, plain.__defaults__, plain.__closure__
    )
    copy.__kwdefaults__ = plain.__kwdefaults__
    return copy


@functools.cache
def preferred_ptxas() -> str | None:
    """The ptxas that Inductor tells Triton to use, if the user has named none. Some builds of
    PyTorch bring their own."""
    pretended = SimpleNamespace(**vars(os) | {"environ": dict(os.environ)})
    _rebound(module("compile_tasks")._set_triton_ptxas_path, os=pretended)()
    path: str | None = pretended.environ.get("TRITON_PTXAS_PATH")
    return None if path == os.environ.get("TRITON_PTXAS_PATH") else path


@functools.cache
def _helpers_hash() -> str:
    path = versions.torch_folder() / "_inductor" / "runtime" / f"{naming.HELPERS}.py"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def toolchain(arch: int) -> Toolchain:
    ptxas_path, ptxas_version = jit.ptxas_for(arch, preferred_ptxas())
    return Toolchain(
        arch=arch,
        torch=versions.torch_version(),
        triton=jit.version(),
        ptxas=ptxas_version,
        ptxas_path=ptxas_path,
        libdevice=jit.libdevice(),
        imports={RUNTIME + naming.HELPERS: _helpers_hash()},
    )


def category_of(source: KernelSource) -> str:
    is_mixed = source.text_of(source.inductor_meta("grid_type")) == "'MixOrderReductionGrid'"
    return "mix_order_reduction" if is_mixed else source.heuristic


def plain_triton(source: KernelSource) -> str:
    """The source without Inductor's autotuner. Every line keeps its number, since those of the
    kernel's asserts are in its machine code."""
    lines = [line.decode() for line in source.lines]

    def blank(node: ast.stmt | ast.expr) -> None:
        for number in range(node.lineno - 1, node.end_lineno or 0):
            lines[number] = "\n"

    blank(source.decorator)
    for statement in source.statements:
        if isinstance(statement, ast.Expr) and "set_driver_to_gpu" in source.text_of(statement):
            blank(statement)
        elif isinstance(statement, ast.ImportFrom):
            number = statement.lineno - 1
            lines[number] = lines[number].replace(", triton_heuristics", "")
    return "".join(lines)


@dataclass
class CompileCall:
    """What Inductor gives to triton.compile."""

    signature: dict[str, Any]
    constants: dict[Any, Any]  # by name; by path for a part of a tuple
    attributes: dict[tuple[int, ...], Any]
    options: dict[str, Any]


class _Intercepted(BaseException):
    """Inductor would log an Exception as a failed compile."""


class Autotuned:
    """One kernel, with the autotuner that Inductor makes for it."""

    def __init__(self, source: KernelSource, file_name: str) -> None:
        self.source = source
        self.category = category_of(source)
        self.plain = plain_triton(source)
        self.scope = vars(jit.load_text(self.plain, file_name))
        self.function = self.scope[source.function.name]
        self.parameters = jit.parameters(self.function)
        # Inductor changes the arguments that it is given, so they are made once more for it.
        self.arguments = self._evaluated_arguments()
        self.triton_meta: dict[str, Any] = self.arguments["triton_meta"]
        self.inductor_meta: dict[str, Any] = self.arguments.get("inductor_meta", {})
        self.autotuner = self._autotuner(self._evaluated_arguments())
        self.configs: list[Any] = self.autotuner.configs
        self.size_hints: dict[str, int] = self.autotuner.size_hints or {}

    def _evaluated_arguments(self) -> dict[str, Any]:
        return {
            name: eval(compile(ast.Expression(node), self.scope["__file__"], "eval"), self.scope)
            for name, node in self.source.arguments.items()
        }

    def _autotuner(self, arguments: dict[str, Any]) -> Any:
        # With its caches on, Inductor would give only the config that it chose last time.
        meta = arguments.get("inductor_meta", {}) | {"force_disable_caches": True}
        heuristic = getattr(module("triton_heuristics"), self.source.heuristic)
        had_cache_folder = "TRITON_CACHE_DIR" in os.environ
        autotuner = heuristic(**arguments | {"inductor_meta": meta})(self.function)
        if not had_cache_folder:
            os.environ.pop("TRITON_CACHE_DIR", None)
        return autotuner

    @property
    def is_users(self) -> bool:
        return self.category == "user_autotune"

    @property
    def is_generated(self) -> bool:
        return self.category in GENERATED

    @property
    def code(self) -> str:
        return str(self.function.src)

    @property
    def all_code(self) -> str:
        """Its function, and then every Triton function of its file."""
        beside = [value for value in self.scope.values() if type(value) is type(self.function)]
        helpers = [function.src for function in beside if function is not self.function]
        return "".join([self.code, *helpers])

    def configs_hash(self) -> str:
        return str(module("triton_heuristics").hash_configs(self.configs))

    def compile_call(self, config: Any) -> CompileCall:
        """Runs Inductor's own code for compiling the config, up to its call of Triton."""

        def intercept(source: Any, target: Any, options: dict[str, Any]) -> None:
            raise _Intercepted(source, options)

        precompile = _rebound(
            type(self.autotuner)._precompile_config,
            triton=SimpleNamespace(compile=intercept),
            triton_helpers=SimpleNamespace(set_driver_to_gpu=lambda: None),
        )
        try:
            precompile(self.autotuner, config)
        except _Intercepted as call:
            source, options = call.args
        else:
            raise LookupError("Inductor no longer compiles a config with triton.compile")
        constants = {
            self.parameters[path[0]].name if len(path) == 1 else path: value
            for path, value in source.constants.items()
        }
        return CompileCall(source.signature, constants, source.attrs, options)
