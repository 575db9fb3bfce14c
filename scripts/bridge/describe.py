"""Describes Inductor's output: which kernels its modules launch, how often, and with what."""

import re
from pathlib import Path

import describe_kernel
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
    entries = [
        entry
        for key, kernel in chosen.items()
        for entry in describe_kernel.describe(key, kernel, folder_of(key), twins)
    ]
    description = {"kernels": entries, "graphs": graphs, "warnings": warnings}
    description["unused"] = len(lone.keys() - chosen)
    return description, {key: kernel.source.encode() for key, kernel in chosen.items()}
