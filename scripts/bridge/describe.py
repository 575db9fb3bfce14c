"""Describes Inductor's output: which kernels its modules launch, how often, and with what."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import picks
import sources
import torch_standin
import tracing
import triton
from describe_kernel import SUPPORTED, Unsupported, category_of, describe_launch, scalars_of
from frames import Blobs, Message
from torch_standin import Kernel
from tracing import Defined

Arguments = Sequence[Any]


def facts_of(kernel: Kernel) -> Message:
    meta = kernel.inductor_meta
    return {
        "bytes": round(meta["kernel_num_gb"] * 1e9) if "kernel_num_gb" in meta else None,
        "flops": meta.get("kernel_flop") or None,
    }


def describe_shape(
    module: ModuleType, key: str, launches: list[Arguments], folder: Path
) -> Message:
    """Uses the first launch that is fully known; failing that, the kernel's own benchmark's."""
    kernel = sources.inductor_kernel(module)
    own = [module.get_args()] if hasattr(module, "get_args") else []
    failure = Unsupported(
        "its arguments are not known; give kscript the compiled module, or the whole folder"
    )
    for arguments in [*launches, *own]:
        if launches and scalars_of(kernel, arguments) != scalars_of(kernel, launches[0]):
            continue
        try:
            described = describe_launch(kernel, key, arguments, folder)
            return described | {"shape": scalars_of(kernel, arguments)}
        except Unsupported as error:
            failure = error
    return {"unsupported": str(failure)}


def code_of(module: ModuleType, kernel: Kernel) -> str:
    """All that compiling it depends on, but its name."""
    helpers = [
        value.src for value in vars(module).values() if isinstance(value, triton.JITFunction)
    ]
    own = kernel.function.src.replace(kernel.function.__name__, "", 1)
    meta = [kernel.triton_meta.get(name) for name in ("signature", "constants", "configs")]
    return repr([own, helpers, meta, torch_standin.compile_options(kernel)])


def describe_kernel(
    key: str, defined: Defined, folder: Path, twins: dict[str, str]
) -> list[Message]:
    """One entry for each shape that the kernel is launched with. It is built from the source of the
    first kernel with the same code, which `twins` keeps, so that the two share their builds."""
    category = category_of(defined.source)
    versions = {"torch": torch_standin.torch_version(), "triton": triton.__version__}
    entry: Message = {"name": defined.name, "key": key, "meta": {"category": category} | versions}
    entry["calls"] = max(len(defined.launches), 1)
    try:
        module = sources.load(f"{key}.py", {f"{key}.py": defined.source.encode()})
        kernel = sources.inductor_kernel(module)
        entry |= facts_of(kernel) | {"name": defined.name or kernel.function.__name__}
        if category not in SUPPORTED:
            return [entry | {"unsupported": f"kscript cannot run {category} kernels yet"}]
        entry["meta"]["fingerprint"] = picks.Source(defined.source).fingerprint()
        entry["source"] = twins.setdefault(code_of(module, kernel), key)
        shapes: dict[str, list[Arguments]] = {}
        for arguments in defined.launches:
            shapes.setdefault(repr(scalars_of(kernel, arguments)), []).append(arguments)
        if len(shapes) > 1:
            entry |= {"bytes": None, "flops": None}  # Inductor counted them for one of the shapes
        return [
            entry | {"calls": max(len(same), 1)} | describe_shape(module, key, same, folder)
            for same in shapes.values() or [[]]
        ]
    except Exception as error:
        reason = f"reading it failed with {type(error).__name__}: {error}"
        return [entry | {"name": entry["name"] or key, "unsupported": reason}]


def describe(files: list[str], root: str) -> tuple[Message, Blobs]:
    torch_standin.inductor()
    tracing.install()
    kernels: dict[str, Defined] = {}
    lone: dict[str, Defined] = {}
    warnings = []
    for path in map(Path, files):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if "async_compile" not in text:
            if "@triton_heuristics." in text:
                lone[tracing.key_of(text)] = Defined("", text)
            continue
        defined, failure = tracing.trace(text, str(path))
        if failure:
            warnings.append(f"{path.name} was not followed to its end ({failure})")
        for kernel in defined:
            known = kernels.setdefault(tracing.key_of(kernel.source), kernel)
            if known is not kernel:
                known.launches += kernel.launches

    def folder_of(key: str) -> Path:
        sorted_into = Path(root, key[1:3])
        return sorted_into if sorted_into.is_dir() else Path(files[0]).parent

    chosen = kernels or lone
    twins: dict[str, str] = {}
    entries = [
        entry
        for key, kernel in chosen.items()
        for entry in describe_kernel(key, kernel, folder_of(key), twins)
    ]
    description = {"kernels": entries, "unused": len(lone.keys() - chosen), "warnings": warnings}
    return description, {key: kernel.source.encode() for key, kernel in chosen.items()}
