"""Describes Inductor's output: which kernels its modules launch, how often, and with what."""

import functools
import re
from pathlib import Path

import describe_kernel
import resizing
import torch_standin
import tracing
from frames import Blobs, Message
from tracing import Defined


def describe(files: list[str], root: str) -> tuple[Message, Blobs]:
    """Files are named by their place in `files`, so that the answer holds for a moved folder."""
    torch_standin.inductor()
    tracing.install()
    kernels: dict[str, Defined] = {}
    lone: dict[str, Defined] = {}
    graphs, warnings = [], torch_standin.version_warnings()
    for number, path in enumerate(map(Path, files), 1):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        graph = re.match(r"# AOT ID: \['(.*)'\]", text)
        graphs.append(graph[1] if graph else "")
        if "CppWrapperCodeCache" in text:
            warnings.append(f"{path.name} launches from C++; run the model without cpp_wrapper")
        elif "async_compile" in text:
            trace = tracing.trace(text, str(path), number)
            resizing.note_symbols(trace, text, str(path))
            warnings += [f"{path.name} {warning}" for warning in dict.fromkeys(trace.warnings)]
            for kernel in trace.kernels:
                known = kernels.setdefault(tracing.key_of(kernel.source), kernel)
                if known is not kernel:
                    known.launches += kernel.launches
        elif "@triton_heuristics." in text:
            lone[tracing.key_of(text)] = Defined("", text, number)

    def folder_of(key: str) -> Path:
        sorted_into = Path(root, key[1:3])
        return sorted_into if sorted_into.is_dir() else Path(files[0]).parent

    chosen = kernels or lone
    twins: dict[str, str] = {}
    blobs = {key: kernel.source.encode() for key, kernel in chosen.items()}
    entries = [
        entry
        for key, kernel in chosen.items()
        for entry in describe_kernel.describe(key, kernel, folder_of(key), twins, blobs)
    ]
    description = {"kernels": entries, "graphs": graphs, "warnings": warnings}
    description["unused"] = len(lone.keys() - chosen)
    return description, blobs


@functools.lru_cache(maxsize=64)
def _trace_at(text: str, path: str, sizes: tuple[tuple[str, int], ...]) -> tracing.Trace:
    return tracing.trace(
        text, path, 0, _trace_at(text, path, ()).symbols | dict(sizes) if sizes else None
    )


def resize(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    """Describes one launch of a module, with other values for its symbols."""
    torch_standin.inductor()
    tracing.install()
    text = known[request["module"]].decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    trace = _trace_at(text, "module.py", tuple(sorted(request["sizes"].items())))
    for kernel in trace.kernels:
        for launch in kernel.launches:
            if (
                launch.position == request["position"]
                and tracing.key_of(kernel.source) == request["key"]
            ):
                return describe_kernel.resized(request["key"], kernel, launch, request["space"]), {}
    reason = trace.warnings[-1] if trace.warnings else "does not launch it"
    return {"unsupported": f"at these sizes, its module {reason}"}, {}
