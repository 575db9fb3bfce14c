"""Compiles one config of a Triton kernel for a named GPU, which need not be there."""

import contextlib
import io
import json
import os
import shutil
import traceback
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any

import picks
import sources
import torch_standin
import triton
import triton.runtime.cache
from frames import Blobs, Message
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDAOptions
from triton.compiler import ASTSource
from triton.errors import TritonError

# Values of a config that are options of the compiler.
OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")
ALIGNED = [["tt.divisibility", 16]]

modules: dict[str, ModuleType] = {}

# Triton takes a second to hash its own library, for a cache that is not read here. This also keeps
# workers out of each other's folders in it.
triton.runtime.cache.triton_key = lambda: str(os.getpid())


class Mistake(Exception):
    """The module does not fit its kernel. The arguments are the module's key, and the message."""


@dataclass
class Job:
    function: Any
    signature: dict[str, str]
    constants: dict[str, Any]
    attributes: dict[tuple[int, ...], Any]
    options: dict[str, Any]
    given: list[str]  # the parameters that the runner has a value for, in its order


def inductor_job(module: ModuleType, values: dict[str, Any]) -> Job:
    kernel = sources.inductor_kernel(module)
    meta, names = kernel.triton_meta, kernel.function.arg_names
    own = {}
    if kernel.is_users:  # its values are not all numbers, so they are taken from its own list
        own = kernel.given_configs[picks.Source(kernel.source).position_of(values) or 0].kwargs
        values = {name: value for name, value in values.items() if name in OPTIONS}
    constants = meta["constants"] | own | {k: v for k, v in values.items() if k in names}
    for param in kernel.function.params:
        if param.is_constexpr and param.has_default:
            constants.setdefault(param.name, param.default)
    given = [name for name in names if meta["signature"].get(name, "constexpr") != "constexpr"]
    options = torch_standin.compile_options(kernel)
    return Job(kernel.function, meta["signature"], constants, meta["configs"][0], options, given)


def find_function(module: ModuleType, entry: str) -> Any:
    function = getattr(module, entry, None)
    while function is not None and not isinstance(function, triton.JITFunction):
        function = getattr(function, "fn", None)  # @triton.autotune and @triton.heuristics
    if function is None:
        raise Mistake(
            "entry", f"the source has no @triton.jit function '{entry}'; set entry to one"
        )
    return function


def user_job(module: ModuleType, request: Message, values: dict[str, Any]) -> Job:
    """Specialises on the arguments as calling the kernel from Python would."""
    function, arguments = find_function(module, request["entry"]), request["arguments"]
    job = Job(function, {}, {}, {}, dict(request["options"] or {}), [])
    for name in job.options.keys() - {field.name for field in fields(CUDAOptions)}:
        raise Mistake("options", f"Triton has no option '{name}'; remove it")
    runtime = [param for param in function.params if not param.is_constexpr]
    job.given = [param.name for param in runtime]
    if len(runtime) != len(arguments):
        raise Mistake(
            "args",
            f"{request['entry']} takes {len(runtime)} arguments ({', '.join(job.given)}), but is "
            f"given {len(arguments)}; list one for each parameter that is not a tl.constexpr",
        )
    for param in function.params:
        job.signature[param.name] = "constexpr"
        if param.is_constexpr and param.name not in values and not param.has_default:
            raise Mistake("params", f"the constexpr {param.name} has no value; add it to params")
        if param.is_constexpr:
            job.constants[param.name] = values.get(param.name, param.default)
    for param, argument in zip(runtime, arguments, strict=True):
        if argument.get("one") and not param.do_not_specialize:
            job.constants[param.name] = 1
            continue
        job.signature[param.name] = argument["type"]
        plain = param.do_not_specialize or param.do_not_specialize_on_alignment
        if argument["aligned"] and not plain:
            job.attributes[(param.num,)] = ALIGNED
    return job


def run(job: Job, arch: str, with_ptx: bool) -> tuple[Message, Blobs]:
    target = GPUTarget("cuda", int(arch.removeprefix("sm_").rstrip("af")), 32)
    source = ASTSource(job.function, job.signature, job.constants, job.attributes)
    triton.knobs.nvidia.dump_ptxas_log = True
    triton.knobs.compilation.store_binary_only = not with_ptx
    triton.knobs.compilation.always_compile = True  # a hit would have no log
    with contextlib.redirect_stdout(io.StringIO()) as log:
        made = triton.compile(source, target=target, options=job.options)
    meta = made.metadata
    launch = {
        "symbol": meta.name,
        "threads": 32 * meta.num_warps,
        "shared": meta.shared,
        "ctas": meta.num_ctas,
        "cooperative": meta.launch_cooperative_grid,
        "passed": [i for i, name in enumerate(job.given) if job.signature[name] != "constexpr"],
        "descriptors": getattr(meta, "tensordesc_meta", None) or [],
        "scratch": [meta.global_scratch_size, meta.profile_scratch_size],
    }
    cubin, listing = made.asm["cubin"], {"ptx": made.asm["ptx"]} if with_ptx else {}
    shutil.rmtree(os.path.dirname(next(iter(made.metadata_group.values()))), ignore_errors=True)
    return {"log": log.getvalue(), "triton": launch, **listing}, {"cubin": cubin}


def explain(error: BaseException, main: str) -> str:
    """The cause on the first line, then Triton's excerpt of the source."""
    cause = error
    while cause.__cause__:
        cause = cause.__cause__
    summary = str(getattr(cause, "error_message", None) or cause).strip() or type(cause).__name__
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if os.path.basename(frame.filename) == main]
    place = f"{main}({lines[-1]}): " if lines else ""
    return f"{place}error: {summary}" + (f"\n{error}" if isinstance(error, TritonError) else "")


def compile_kernel(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    values, key = dict(request["values"] or {}), json.dumps([request["main"], request["files"]])
    try:
        if request.get("inductor"):
            torch_standin.inductor()
        if key not in modules:
            files = {name: known[digest] for name, digest in request["files"].items()}
            modules[key] = sources.load(request["main"], files)
        if request.get("inductor"):
            job = inductor_job(modules[key], values)
        else:
            job = user_job(modules[key], request, values)
        job.options.update({name: values[name] for name in OPTIONS if name in values})
        return run(job, request["arch"], request.get("ptx", False))
    except Mistake as mistake:
        return {"failed": True, "mistake": mistake.args[0], "log": mistake.args[1]}, {}
    except Exception as error:
        # These can be gone the next time, with nothing in the request having changed.
        transient = isinstance(error, (OSError, MemoryError, ImportError)) or "error code -" in str(
            error
        )
        return {"failed": True, "transient": transient, "log": explain(error, request["main"])}, {}
