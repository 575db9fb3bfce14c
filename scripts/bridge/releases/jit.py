"""Loads and compiles Triton functions, for a named GPU which need not be there."""

import contextlib
import dataclasses
import inspect
import io
import linecache
import os
import shutil
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import triton
import triton.backends.nvidia.compiler as nvidia
import triton.runtime.cache
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.errors import TritonError
from triton.tools.tensor_descriptor import TensorDescriptor

WARP = 32
ALIGNED = [["tt.divisibility", 16]]
NO_DEFAULT = inspect.Parameter.empty

# Before sm_90, a descriptor is passed with one byte for each of these that its Triton has.
DESCRIPTOR_FLAGS = ("padding", "round_f32_to_tf32")


@dataclass
class Parameter:
    name: str
    is_constexpr: bool
    default: Any
    folds_one: bool  # an argument of 1 is compiled in
    folds_alignment: bool  # and so is its being a multiple of 16


@dataclass
class Job:
    function: Any
    signature: dict[str, Any]
    constants: dict[Any, Any]  # by a parameter's name, or by the path to an item of a tuple
    attributes: dict[tuple[int, ...], Any]
    options: dict[str, Any]
    passed: list[int]  # which of the runner's values, from 0, are not compiled in
    ptxas: str | None = None  # in place of Triton's own
    zeroed: list[int] | None = None  # which of those values the config's pre_hook sets to zero


@dataclass
class Compiled:
    cubin: bytes
    ptx: str | None
    log: str
    launch: dict[str, Any]  # as lua/kscript/compilers/triton/build.lua reads it


def version() -> str:
    return str(triton.__version__)


def option_names() -> set[str]:
    return {field.name for field in dataclasses.fields(nvidia.CUDAOptions)}


def has_excerpt(error: BaseException) -> bool:
    """Whether the error's text shows the place in the kernel's source."""
    return isinstance(error, TritonError)


def load_text(source: str, file_name: str) -> ModuleType:
    """Runs a source that has no file. Triton reads each function's text back through linecache."""
    linecache.cache[file_name] = (len(source), None, io.StringIO(source).readlines(), file_name)
    module = ModuleType(file_name.removesuffix(".py"))
    module.__file__ = file_name
    exec(compile(source, file_name, "exec", dont_inherit=True), vars(module))
    return module


def empty_function() -> Any:
    return load_text("import triton\n@triton.jit\ndef empty():\n    pass\n", "empty.py").empty


def parameters(function: Any) -> list[Parameter]:
    return [
        Parameter(
            param.name,
            param.is_constexpr,
            param.default,
            folds_one=not param.do_not_specialize,
            folds_alignment=not (param.do_not_specialize or param.do_not_specialize_on_alignment),
        )
        for param in function.params
    ]


def ptxas_for(arch: int, preferred: str | None) -> tuple[str, str]:
    """The path and version of the one that compiles for this GPU. Triton keeps a second ptxas for
    its newest GPUs, and `preferred` replaces only the first."""
    takes_arch = inspect.signature(nvidia.get_ptxas).parameters
    tool = nvidia.get_ptxas(arch) if takes_arch else nvidia.get_ptxas()
    if preferred and tool.path == triton.knobs.nvidia.ptxas.path:
        tool = tool.from_path(preferred) or tool
    return tool.path, tool.version


def libdevice() -> str | None:
    path: str | None = triton.knobs.nvidia.libdevice_path
    return path


def libdevice_option(path: str) -> dict[str, Any]:
    return {"extern_libs": {"libdevice": path}}


_ptxas_in_use: str | None = None


def _use_ptxas(path: str | None) -> None:
    global _ptxas_in_use
    if path == _ptxas_in_use:
        return
    _ptxas_in_use = path
    if path:
        os.environ["TRITON_PTXAS_PATH"] = path
    else:
        del os.environ["TRITON_PTXAS_PATH"]
    # Triton remembers which version of PTX the last one took.
    nvidia.get_ptxas_version.cache_clear()
    nvidia.get_features.cache_clear()


def _launch_facts(job: Job, meta: Any) -> dict[str, Any]:
    descriptor_fields = {field.name for field in dataclasses.fields(TensorDescriptor)}
    return {
        "symbol": meta.name,
        "threads": WARP * meta.num_warps,
        "shared": meta.shared,
        "ctas": meta.num_ctas,
        "cooperative": meta.launch_cooperative_grid,
        "passed": job.passed,
        "zeroed": job.zeroed,
        "descriptors": getattr(meta, "tensordesc_meta", None) or [],
        "descriptor_flags": len(descriptor_fields.intersection(DESCRIPTOR_FLAGS)),
        "scratch": [meta.global_scratch_size, meta.profile_scratch_size],
    }


def compile_job(job: Job, arch: int, with_ptx: bool) -> Compiled:
    """Only for a worker, as it changes Triton's settings for the whole process."""
    # Triton takes a second to hash its own library, for a cache that is not read here. This also
    # keeps workers out of each other's folders in it.
    triton.runtime.cache.triton_key = lambda: str(os.getpid())
    triton.knobs.nvidia.dump_ptxas_log = True
    triton.knobs.compilation.store_binary_only = not with_ptx
    triton.knobs.compilation.always_compile = True  # a hit would have no log
    _use_ptxas(job.ptxas)
    source = ASTSource(job.function, job.signature, job.constants, job.attributes)
    with contextlib.redirect_stdout(io.StringIO()) as log:
        made = triton.compile(source, target=GPUTarget("cuda", arch, WARP), options=job.options)
    ptx = made.asm["ptx"] if with_ptx else None
    compiled = Compiled(made.asm["cubin"], ptx, log.getvalue(), _launch_facts(job, made.metadata))
    shutil.rmtree(os.path.dirname(next(iter(made.metadata_group.values()))), ignore_errors=True)
    return compiled
