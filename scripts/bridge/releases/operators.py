"""Watches the operators that a call runs in the real PyTorch, and counts its matmuls' work."""

import importlib
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

# Where the left matrix is among an operator's arguments. The right one follows it.
LEFT_MATRIX = {
    "aten::mm": 0,
    "aten::bmm": 0,
    "aten::_int_mm": 0,
    "aten::_scaled_mm": 0,
    "aten::_scaled_mm_v2": 0,
    "aten::addmm": 1,
    "aten::addmm_": 1,
    "aten::baddbmm": 1,
    "aten::_addmm_activation": 1,
}
OTHER_MATMUL = re.compile(r"::\w*(mm|matmul|(?<![a-z])(linear|mv|addmv))(_|$)")
# Those of PyTorch's own that are known to run on matmul kernels. Anyone else's operator may, too.
RUNS_ON_MATMULS = re.compile(r"conv(?!ert)|linalg|cholesky|solve|rnn|lstm|gru|cdist|trilinear")
PYTORCHS = ("aten::", "prim::", "prims::", "inductor::", "profiler::", "_c10d_functional::")


def _bytes(tensor: Any) -> int:
    """A broadcast element counts once."""
    sizes = (size for size, stride in zip(tensor.shape, tensor.stride(), strict=True) if stride)
    return int(math.prod(sizes) * tensor.element_size())


class Tally:
    def __init__(self) -> None:
        self.matmuls: list[dict[str, Any]] = []
        self.unknown: list[str] = []
        self.others: list[str] = []

    def add(self, name: str, arguments: Sequence[Any], result: Any) -> None:
        if name in LEFT_MATRIX:
            self._add_matmul(name, arguments[: LEFT_MATRIX[name] + 2], result)
        elif OTHER_MATMUL.search(name):
            self.unknown.append(name)
        elif RUNS_ON_MATMULS.search(name) or not name.startswith(PYTORCHS):
            self.others.append(name)

    def _add_matmul(self, name: str, inputs: Sequence[Any], result: Any) -> None:
        left = inputs[-2]
        dtype = str(left.dtype).removeprefix("torch.")
        flops = 2 * math.prod(result.shape) * left.shape[-1]
        if not left.is_cuda or flops == 0:  # it launches no matmul kernel
            return
        if dtype.startswith("complex") or dtype.endswith("_x2"):  # an element holds two numbers
            self.unknown.append(f"{name} of {dtype}")
            return
        moved = {"bytes_read": sum(map(_bytes, inputs)), "bytes_written": _bytes(result)}
        self.matmuls.append({"flops": flops, "dtype": dtype, **moved})


def of_call(call: Callable[[], Any]) -> dict[str, Any]:
    """Makes the call once."""
    torch: Any = importlib.import_module("torch")
    dispatch: Any = importlib.import_module("torch.utils._python_dispatch")
    tally = Tally()

    class Watching(dispatch.TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(
            self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            result = operator(*args, **(kwargs or {}))
            tally.add(operator.name().partition(".")[0], args, result)
            return result

    with Watching():
        call()
    return vars(tally) | {"allows_tf32": torch.backends.cuda.matmul.allow_tf32}
