"""Recognizes one of Inductor's kernels again in another process.

Results and exports hold fingerprints, so a kernel that has been given one must always keep it.
"""

import ast
import hashlib

from .kernel_source import KernelSource, dict_items

# Settings that forbid some configs without changing the kernel's code. No kernel of PyTorch 2.10 or
# 2.11 has any of them turned on.
RESTRICTIONS = (
    "batch_invariant",
    "host_tma_descriptor_args",
    "min_rblock",
    "min_xblock",
    "strict_reduction_rblock",
    "strict_sum_rblock",
)


def _restrictions(source: KernelSource) -> list[str]:
    """Those of the kernel, and of each part of a combo kernel."""
    found = []
    for node in ast.walk(source.arguments.get("inductor_meta") or ast.Pass()):
        for name, value in dict_items(node).items():
            if name in RESTRICTIONS and source.text_of(value) not in ("False", "None"):
                found.append(f"{name}={source.text_of(value)}")
    return found


def _promises(source: KernelSource) -> list[str]:
    """What else a config of its kind is safe under."""
    if source.heuristic in ("template", "user_autotune"):
        return [source.text_of(node) for node in source.functions if node is not source.function]
    if source.heuristic == "cooperative_reduction":
        return [str(source.device("multi_processor_count"))]
    name = "min_split_scan_rblock" if source.heuristic == "split_scan" else "RSPLIT_SIZE"
    value = source.inductor_meta(name)
    return [source.text_of(value)] if value else []


def fingerprint(source: KernelSource) -> str:
    """Covers the code, types and sizes; not the name or the settings, which vary by mode."""
    facts = [
        source.text_of(source.function).replace(source.function.name, "", 1),
        source.text_of(source.decorator.func),
        source.text_of(source.arguments.get("size_hints")),
        source.text_of(source.triton_meta("signature")),
        source.text_of(source.triton_meta("constants")),
        *_promises(source),
        *_restrictions(source),
    ]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:32]
