"""Makes `import torch` instant in a worker.

Importing PyTorch takes seconds and needs its CUDA libraries. Inductor's kernels need only a few
pure-Python files from it, so those are loaded from the user's installation, and every other module
under `torch` is a stand-in whose attributes do nothing. Where that fails, the real PyTorch is used.
"""

import importlib.abc
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, TypeVar

from ..description import Unsupported
from . import versions
from .inert import Inert

Result = TypeVar("Result")

RUNTIME = "torch._inductor.runtime."
HEURISTICS = "torch._inductor.heuristics."
REAL = {
    RUNTIME + "compile_tasks",
    RUNTIME + "hints",
    RUNTIME + "namedtuple_helpers",
    RUNTIME + "runtime_utils",
    RUNTIME + "tiling",
    RUNTIME + "triton_compat",
    RUNTIME + "triton_helpers",
    RUNTIME + "triton_heuristics",
    HEURISTICS + "registry",
    HEURISTICS + "triton_codegen",
    HEURISTICS + "triton_codegen.pointwise",
    HEURISTICS + "triton_codegen.reduction",
    "torch.utils._ordered_set",
    "torch.utils._sympy.symbol",
}

# SymPy is slow to import too, and the runtime only asks whether a number is one of its.
REPLACED = ("torch", "sympy")


def _class(name: str) -> type:
    return type(name, (), {})


# Answers that Inductor's runtime depends on, by dotted name.
KNOWN: dict[str, Any] = {
    "sympy.Integer": _class("Integer"),
    "torch.version.hip": None,
    "torch.version.xpu": None,
    "torch.cuda.is_available": lambda: True,
    "torch.xpu.is_available": lambda: False,
    "torch.xpu._is_compiled": lambda: False,
    "torch._environment.is_fbcode": lambda: False,
    "torch.utils._triton.has_triton_package": lambda: True,
    "torch._inductor.config.autotune_lookup_table": {},
    "torch._inductor.utils.forwarded_cuda_compile_options": lambda: ["ctas_per_cga"],
    "torch._inductor.utils.prefix_is_reduction": lambda prefix: prefix.startswith("r"),
    "torch._inductor.utils.tlx_only_cuda_options": list,
    "torch._inductor.utils.triton_version_uses_attrs_dict": lambda: True,
    RUNTIME + "static_triton_launcher.StaticallyLaunchedCudaKernel": _class("CudaKernel"),
    RUNTIME + "static_triton_launcher.StaticallyLaunchedXpuKernel": _class("XpuKernel"),
}

# Why the real PyTorch was imported, once it has been.
given_up_because: str | None = None


def _lookup(name: str) -> Any:
    if name in KNOWN:
        return KNOWN[name]
    return importlib.import_module(name) if name in REAL else Inert(name, _lookup)


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _lookup(f"{self.__name__}.{name}")


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    is_stand_in = True
    may_give_way = True  # until the real PyTorch has failed to load

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name in REAL:
            place = versions.torch_folder().joinpath(*name.split(".")[1:])
            file = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
            return importlib.util.spec_from_file_location(name, file)
        if name.partition(".")[0] in REPLACED:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


_finder = _Finder()


def install() -> None:
    sys.meta_path.insert(0, _finder)


def _forget_modules() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in REPLACED]
    return {name: sys.modules.pop(name) for name in names}


def import_real_torch() -> bool:
    """Returns whether it has now taken the stand-in's place."""
    if _finder not in sys.meta_path or not _finder.may_give_way:
        return False
    stand_ins = _forget_modules()
    sys.meta_path.remove(_finder)
    try:
        importlib.import_module("torch")
    except Exception:
        _forget_modules()
        sys.modules.update(stand_ins)
        _finder.may_give_way = False
        install()
        return False
    return True


def _import_real_torch_without_gpu() -> bool:
    if not import_real_torch():
        return False
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # so that Inductor's runtime takes hold of none
    torch: Any = sys.modules["torch"]
    # Some releases give other candidates when they see no GPU.
    torch.cuda.is_available = KNOWN["torch.cuda.is_available"]
    return True


def is_imported() -> bool:
    """Whether something has imported `torch`, and got the stand-in."""
    return isinstance(sys.modules.get("torch"), _StandIn)


def or_real_torch(work: Callable[[], Result]) -> Result:
    """Does the work, and does it again with the real PyTorch if it fails with the stand-in."""
    global given_up_because
    try:
        return work()
    except Unsupported:
        raise
    except Exception as error:
        if not _import_real_torch_without_gpu():
            raise
        result = work()
        given_up_because = f"{type(error).__name__}: {error}"
        return result
