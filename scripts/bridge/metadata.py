"""The facts in Inductor's kernel_metadata table, which it reads off a kernel's text."""

import math
import re
from typing import Any

from frames import Message
from torch_standin import Kernel

COUNTED = {
    "num_load": r"\.load(_tensor_descriptor)?\(",
    "num_store": r"\.store(_tensor_descriptor)?\(",
    "num_for_loop": r"(?m)^\s*for ",
    "num_atomic_add": r"\.atomic_add\(",
}


def _numel(code: str, numbers: dict[str, Any], pattern: str) -> int | None:
    """From the code, or from the launch if it is symbolic. Of several parts, the first's."""
    sizes = {name: int(size) for name, size in re.findall(rf"\b({pattern}) = (\d+)", code)[::-1]}
    sizes |= {name: size for name, size in numbers.items() if re.fullmatch(pattern, name)}
    return math.prod(sizes.values()) if sizes else None


def of_kernel(kernel: Kernel) -> Message:
    code, source = kernel.function.src, kernel.source
    hint = re.search(r"reduction_hint=ReductionHint\.(\w+)", source)
    hints = re.search(r"size_hints=(\{.*?\})", source)
    facts = {
        "grid_type": kernel.inductor_meta.get("grid_type"),
        "size_hints": hints and hints[1],
        "reduction_hint": hint and hint[1],
        "line_of_code": len(code.splitlines()),
        "num_args": len(kernel.function.params),
        "kernel_num_gb": kernel.inductor_meta.get("kernel_num_gb"),
    }
    return facts | {name: len(re.findall(pattern, code)) for name, pattern in COUNTED.items()}


def of_launch(kernel: Kernel, numbers: dict[str, Any]) -> Message:
    patterns = {"xnumel": "xnumel", "ynumel": "ynumel", "rnumel": r"r\d_numel"}
    code = kernel.function.src if kernel.is_generated else ""
    return {name: _numel(code, numbers, pattern) for name, pattern in patterns.items()}
