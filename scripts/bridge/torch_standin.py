"""Makes `import torch` instant: all that depends on PyTorch's version is in this file.

Importing PyTorch takes seconds and needs its CUDA libraries. Inductor's kernels need only a few
pure-Python files from it, so those are loaded from the user's installation, and every other module
under `torch` is a stand-in whose attributes do nothing.
"""

import ast
import functools
import hashlib
import importlib.abc
import importlib.machinery
import importlib.util
import pkgutil
import re
import runpy
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

VERSIONS = ("2.10", "2.11")
LIMIT = f"kscript is made for PyTorch {' and '.join(VERSIONS)}"
RUNTIME = "torch._inductor.runtime."
REAL = {
    RUNTIME + "hints",
    RUNTIME + "runtime_utils",
    RUNTIME + "triton_compat",
    RUNTIME + "triton_helpers",
    RUNTIME + "triton_heuristics",
    "torch.utils._ordered_set",
}

# Answers that Inductor's heuristics branch on, by dotted name.
KNOWN: dict[str, Any] = {
    "torch.version.hip": None,
    "torch.version.xpu": None,
    "torch.cuda.is_available": lambda: True,
    "torch.xpu.is_available": lambda: False,
    "torch.utils._triton.has_triton_package": lambda: True,
    "torch._inductor.utils.prefix_is_reduction": lambda prefix: prefix.startswith("r"),
    "torch._inductor.utils.tlx_only_cuda_options": list,
    "torch._inductor.utils.triton_version_uses_attrs_dict": lambda: True,
}


class Inert:
    """Any attribute, call or item of it is another Inert. Its truth is unknown, so asking fails."""

    def __init__(self, name: str) -> None:
        self.inert_name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lookup(f"{self.inert_name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return Inert(f"{self.inert_name}()")

    def __getitem__(self, index: Any) -> Any:
        return Inert(f"{self.inert_name}[]")

    def __iter__(self) -> Any:
        raise TypeError(f"the contents of {self.inert_name} are not known without running PyTorch")

    def __bool__(self) -> bool:
        raise TypeError(f"the value of {self.inert_name} is not known without running PyTorch")

    def __enter__(self) -> None:
        pass

    def __exit__(self, *details: object) -> None:
        pass

    def __or__(self, other: object) -> Any:  # in type annotations
        return Any

    __ror__ = __or__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()


def lookup(name: str) -> Any:
    if name in KNOWN:
        return KNOWN[name]
    return importlib.import_module(name) if name in REAL else Inert(name)


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return lookup(f"{self.__name__}.{name}")


class Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name in REAL:
            file = torch_folder().joinpath(*name.split(".")[1:]).with_suffix(".py")
            return importlib.util.spec_from_file_location(name, file)
        # SymPy is slow to import too, and the runtime only asks whether a number is one of its.
        if name.split(".")[0] in ("torch", "sympy"):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


@functools.cache
def _torch_origin() -> str | None:
    spec = importlib.util.find_spec("torch")
    return spec.origin if spec else None


def torch_folder() -> Path:
    origin = _torch_origin()
    if not origin:
        raise ImportError(f"{sys.executable} has no PyTorch; set KSCRIPT_PYTHON to one that has")
    return Path(origin).parent


def torch_version() -> str:
    return str(runpy.run_path(str(torch_folder() / "version.py"))["__version__"])


def version_warnings() -> list[str]:
    is_known = ".".join(torch_version().split(".")[:2]) in VERSIONS
    return [] if is_known else [f"PyTorch {torch_version()} is installed, and {LIMIT}"]


def install() -> None:
    _torch_origin()
    KNOWN["sympy.Integer"] = type("Integer", (), {})
    sys.meta_path.insert(0, Finder())


class Unsupported(Exception):
    """Why a kernel cannot be run."""


GENERATED = (
    "pointwise",
    "reduction",
    "persistent_reduction",
    "mix_order_reduction",
    "cooperative_reduction",
    "split_scan",
    "foreach",
)


def category_of(source: str) -> str:
    found = re.search(r"^@triton_heuristics\.(\w+)", source, re.MULTILINE)
    if not found:
        return "unknown"
    return "mix_order_reduction" if "MixOrderReductionGrid" in source else found[1]


@dataclass
class Kernel:
    """What one of Inductor's decorators was given, in place of its autotuner."""

    function: Any
    given_configs: list[Any]
    configs: list[Any]  # without repeats
    configs_hash: str
    size_hints: dict[str, int] | None
    triton_meta: dict[str, Any]
    inductor_meta: dict[str, Any]

    @functools.cached_property
    def source(self) -> str:
        return Path(self.function.fn.__code__.co_filename).read_text(encoding="utf-8")

    @functools.cached_property
    def category(self) -> str:
        return category_of(self.source)

    @property
    def is_users(self) -> bool:
        return self.category == "user_autotune"

    @property
    def is_generated(self) -> bool:
        """Whether its loops, indices and masks are in Inductor's own pattern."""
        return self.category in GENERATED

    @property
    def is_tunable(self) -> bool:
        """The code of any other, such as a fixed_config, may be right for one config only."""
        return self.is_generated or self.is_users or self.category == "template"

    @functools.cached_property
    def all_code(self) -> str:
        """Its function, and the helpers beside it."""
        beside = self.function.fn.__globals__.values()
        return "".join(f.src for f in (self.function, *beside) if type(f) is type(self.function))


@functools.cache
def inductor() -> SimpleNamespace:
    """Inductor's runtime, with decorators that only record."""
    try:
        heuristics: Any = importlib.import_module(RUNTIME + "triton_heuristics")
    except Exception as error:
        reason = f"cannot use the Inductor of PyTorch {torch_version()} ({error}); {LIMIT}"
        raise RuntimeError(reason) from error

    def record(
        size_hints: Any, configs: Any, triton_meta: Any, inductor_meta: Any = None, **rest: Any
    ) -> Callable[[Any], Kernel]:
        unique = heuristics.unique_configs(configs)
        digest = heuristics.hash_configs(unique)
        facts = configs, unique, digest, size_hints, triton_meta, inductor_meta or {}
        return lambda function: Kernel(function, *facts)

    heuristics.cached_autotune = record
    heuristics.triton_helpers.set_driver_to_gpu = lambda: None
    return SimpleNamespace(
        grid=heuristics.GridExpr.from_meta,
        max_block=heuristics.TRITON_MAX_BLOCK,
        max_split=heuristics.TRITON_MAX_RSPLIT,
    )


def compile_options(kernel: Kernel) -> dict[str, Any]:
    """The options that Inductor's autotuner passes to Triton, apart from the config's."""
    meta = kernel.triton_meta
    options = {
        "debug": kernel.inductor_meta.get("assert_indirect_indexing", True),
        "sanitize_overflow": False,
    }
    for name in ("enable_fp_fusion", "launch_cooperative_grid", "launch_pdl"):
        if name in meta:
            options[name] = meta[name]
    if meta.get("disable_ftz"):
        options["enable_reflect_ftz"] = False
    return options


@functools.cache
def _build_digest() -> bytes:
    """The installed PyTorch's hash of itself, made with its own function for that."""
    inductor_folder = torch_folder() / "_inductor"
    tree = ast.parse((inductor_folder / "codecache.py").read_bytes())
    wanted = [node for node in tree.body if getattr(node, "name", "") == "build_code_hash"]
    scope: dict[str, Any] = {"pkgutil": pkgutil}
    exec("from __future__ import annotations\n" + ast.unparse(wanted[0]), scope)
    digest = hashlib.sha256(torch_version().encode())
    scope["build_code_hash"]([str(torch_folder())], "", digest)
    for name in ("codegen/aoti_runtime/interface.cpp", "script.ld"):
        if (inductor_folder / name).exists():
            digest.update((inductor_folder / name).read_bytes())
    return digest.digest()


def best_config_name(key: str) -> str:
    """The file in which the installed PyTorch keeps a kernel's pick. Takes a second at first."""
    kernel_digest = hashlib.sha256(f"{key}.py:".encode()).hexdigest()
    return hashlib.sha256(kernel_digest.encode() + _build_digest()).hexdigest() + ".best_config"
