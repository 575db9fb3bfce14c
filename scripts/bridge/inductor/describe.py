"""Describes Inductor's output: which kernels its modules launch, how often, and with what."""

from pathlib import Path

from ..frames import Blobs, Message
from ..releases import module_source, standin, versions
from . import modules
from .entries import Describer
from .launches import Found


def describe(files: list[str], root: str, as_recorded: bool) -> tuple[Message, Blobs]:
    """Files are named by their place in `files`, so that the answer holds for a moved folder."""

    def folder_of(key: str) -> Path:
        sorted_into = Path(root, key[1:3])
        return sorted_into if sorted_into.is_dir() else Path(files[0]).parent

    kernels: dict[str, Found] = {}
    lone: dict[str, Found] = {}
    graphs = []
    warnings = versions.warnings()
    for number, path in enumerate(map(Path, files), 1):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        graphs.append(module_source.graph_name(text))
        found = []
        if module_source.launches_from_cpp(text):
            warnings.append(f"{path.name} launches from C++; run the model without cpp_wrapper")
        elif module_source.is_module(text):
            try:
                found = modules.read(path, text, number, folder_of, as_recorded, warnings)
            except (SyntaxError, ValueError, OSError) as error:
                warnings.append(f"{path.name} cannot be read ({type(error).__name__}: {error})")
        elif module_source.is_kernel(text):
            key = module_source.key_of(text)
            lone[key] = Found("", key, text, number, folder_of(key))
        for kernel in found:
            known = kernels.setdefault(kernel.key, kernel)
            if known is not kernel:
                known.launches += kernel.launches

    chosen = kernels or lone
    describer = Describer(warnings)
    entries = [entry for kernel in chosen.values() for entry in describer.entries_of(kernel)]
    describer.add_histories()
    if standin.given_up_because:
        warnings.append(
            "each worker imports the real PyTorch, which takes seconds, because kscript's quick "
            f"stand-in for it failed ({standin.given_up_because})"
        )
    description: Message = {
        "kernels": entries,
        "graphs": graphs,
        "warnings": list(dict.fromkeys(warnings)),
        "unused": len(lone.keys() - chosen),
    }
    return description, describer.blobs
