"""Answers a request to compile one config, with the machine code or with what went wrong."""

import functools
import json
import os
import traceback
from types import ModuleType

from .. import description
from ..description import Build
from ..frames import Blobs, Message
from ..releases import jit, naming, runtime, standin
from . import jobs, sources, survey

WARM_UP_ARCH = 90  # the GPU is not known yet, and any will do

_users_modules: dict[str, ModuleType] = {}


@functools.cache
def _load_described(file_name: str, described: bytes) -> tuple[ModuleType, Build, str | None]:
    build = description.decode_kernel(described).build

    def load() -> tuple[ModuleType, Build, str | None]:
        return jit.load_text(build.source, file_name), build, runtime.preferred_ptxas()

    return standin.or_real_torch(load)


def _files(request: Message, known: Blobs) -> Blobs:
    return {name: known[digest] for name, digest in request["files"].items()}


@functools.cache
def _load_captured(file_name: str, source: bytes) -> ModuleType:
    return jit.load_text(source.decode(), file_name)


def _job(request: Message, known: Blobs) -> jit.Job:
    main = request["main"]
    text = known[request["files"][main]]
    if request.get("inductor"):
        module, build, ptxas = _load_described(main, text)
        job = jobs.described_job(module, build, dict(request["values"] or {}))
        job.ptxas = ptxas
        return job
    if request.get("captured"):
        return jobs.captured_job(_load_captured(main, text), request)
    key = json.dumps([request.get(name) for name in ("main", "files", "imports", "folders")])
    if key not in _users_modules:
        _users_modules[key] = sources.load(request, _files(request, known))
    return jobs.user_job(_users_modules[key], request)


def survey_source(request: Message, known: Blobs) -> Message:
    return survey.survey(request, _files(request, known))


def warm_up() -> Message:
    """Loads all that the first of Inductor's kernels would otherwise wait for."""
    runtime.module(naming.HELPERS)
    function = jit.empty_function()
    job = jit.Job(function, {}, {}, {}, {}, [], runtime.preferred_ptxas())
    jit.compile_job(job, WARM_UP_ARCH, with_ptx=False)
    return {}


def _explain(error: BaseException, main: str) -> str:
    """The cause on the first line, then Triton's excerpt of the source."""
    cause = error
    while cause.__cause__:
        cause = cause.__cause__
    summary = str(getattr(cause, "error_message", cause) or "").strip() or type(cause).__name__
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if os.path.basename(frame.filename) == main]
    place = f"{main}({lines[-1]}): " if lines else ""
    return f"{place}error: {summary}" + (f"\n{error}" if jit.has_excerpt(error) else "")


def _is_transient(error: Exception) -> bool:
    """Such an error can be gone the next time, with nothing in the request having changed."""
    return isinstance(error, (OSError, MemoryError, ImportError)) or "error code -" in str(error)


def compile_kernel(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    arch = int(request["arch"].removeprefix("sm_").rstrip("af"))
    try:
        made = jit.compile_job(_job(request, known), arch, request.get("ptx", False))
    except jobs.Mistake as mistake:
        return {"failed": True, "mistake": mistake.args[0], "log": mistake.args[1]}, {}
    except Exception as error:
        log = _explain(error, request["main"])
        return {"failed": True, "transient": _is_transient(error), "log": log}, {}
    facts: Message = {"log": made.log, "triton": made.launch}
    if made.ptx:
        facts["ptx"] = made.ptx
    return facts, {"cubin": made.cubin}
