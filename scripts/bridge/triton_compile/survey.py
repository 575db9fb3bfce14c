"""Finds what a user's source imports, and what its kernels are like."""

import re
import sys
from typing import Any

from ..analysis import parameters
from ..frames import Blobs, Message
from ..releases import autotuning, decorators, jit, standin
from ..releases.inert import Inert
from ..releases.standalone import NotCopyable, Standalone
from . import sources


def _describe(kernel: Any, function: Any, module_name: str) -> Message:
    described = decorators.describe(kernel)
    described["name"] = function.__name__
    described["is_imported"] = function.__module__ != module_name
    described["parameters"] = [
        {
            "name": parameter.name,
            "is_constexpr": parameter.is_constexpr,
            "has_default": parameter.default is not jit.NO_DEFAULT,
        }
        for parameter in jit.parameters(function)
    ]
    try:
        standalone = Standalone(function)
    except NotCopyable as reason:
        return described | {"why_no_code": str(reason), "uses": {}}
    uses = parameters.uses(standalone.text(), standalone.entry)
    return described | {"code": standalone.fingerprint, "uses": uses}


def _has_host_code(described: Message) -> bool:
    autotuner = described.get("autotuner", {})
    return bool(described["heuristics"] or autotuner.get("has_pre_hook") or autotuner.get("prunes"))


def survey(request: Message, files: Blobs) -> Message:
    """It must be a process's first source. `needs_torch` asks for another try, in another process,
    with the real PyTorch: the stand-in has failed, or it may have given a false answer."""
    if request.get("needs_torch"):
        standin.import_real_torch()
    before = set(sys.modules)
    try:
        module = sources.load(request, files)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}", "needs_torch": standin.is_imported()}
    imported = sys.modules.keys() - before
    if "package" not in request:
        imported.discard(module.__name__)
    functions = {
        name: (value, function)
        for name, value in vars(module).items()
        if (function := autotuning.jit_function(value))
    }
    kernels = {name: _describe(*found, module.__name__) for name, found in functions.items()}
    for name, described in kernels.items():
        others = (function.src for other, (_, function) in functions.items() if other != name)
        described["is_called"] = any(re.search(rf"\b{name}\b", text) for text in others)
    may_be_wrong = Inert.calls > 0 or any(map(_has_host_code, kernels.values()))
    return {
        "paths": sources.paths_of(imported),
        "kernels": kernels,
        "order": list(kernels),
        "needs_torch": standin.is_imported() and may_be_wrong,
    }
