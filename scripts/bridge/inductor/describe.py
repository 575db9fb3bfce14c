"""Describes Inductor's output: which kernels its modules launch, how often, and with what."""

from pathlib import Path

from ..frames import Blobs, Message
from ..releases import module_source, versions
from . import forking, history, modules
from .entries import Described
from .launches import Found

REAL_TORCH = (
    "each worker imports the real PyTorch, which takes seconds, because kscript's quick stand-in "
    "for it failed ({})"
)


def _add_histories(kernels: list[Found], described: list[Described]) -> None:
    """This comes last, since it needs to know what each of the kernels reads and writes."""
    pairs = list(zip(kernels, described, strict=True))
    tensors = {kernel.key: one.tensors for kernel, one in pairs}
    for kernel, one in pairs:
        for entry, index in one.typical:
            launch = kernel.launches[index]
            run = launch.follow()
            entry["history"] = history.describe(run, kernel.key, launch.position, tensors)


def _share_sources(entries: list[Message]) -> None:
    """Kernels with the same code are all built from the first, so that they share their builds."""
    first_with_code: dict[str, str] = {}
    for entry in entries:
        if "code" in entry:
            entry["source"] = first_with_code.setdefault(entry["code"], entry["key"])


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
    described = forking.map_side_by_side(Described, list(chosen.values()))
    _add_histories(list(chosen.values()), described)
    entries = [entry for one in described for entry in one.entries]
    _share_sources(entries)
    warnings += [warning for one in described for warning in one.warnings]
    warnings += [REAL_TORCH.format(why) for one in described if (why := one.given_up_because)][:1]
    description: Message = {
        "kernels": entries,
        "graphs": graphs,
        "warnings": list(dict.fromkeys(warnings)),
        "unused": len(lone.keys() - chosen),
    }
    return description, {name: blob for one in described for name, blob in one.blobs.items()}
