"""Writes out each graph that Inductor runs, whether it was just compiled or came from a cache.

During a graph's first call it also notes the config that each kernel ends up with and, if asked,
its integer arguments. scripts/bridge/spaces.py and recorded.py read those.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from typing import TYPE_CHECKING, Any

from kscript_hooks import wrap

if TYPE_CHECKING:
    from collections.abc import Iterator

VERSION = 1
NOT_INPUTS = ("out_ptr", "ws_ptr", "sem_ptr")

_folder = os.environ["KSCRIPT_COLLECT"]
_room = int(os.environ.get("KSCRIPT_COLLECT_BYTES", -1))  # for inputs; negative to record none
_seen: set[str] = set()
_running = threading.local()  # `keys`: of the kernels of a graph in its first call, by name


def _is_new(name: str) -> bool:
    is_new = name not in _seen
    _seen.add(name)
    return is_new


def _warn(message: str) -> None:
    if _is_new(message):
        print(f"kscript: warning: {message}", file=sys.stderr)


@contextlib.contextmanager
def _harmless() -> Iterator[None]:
    """No failure here may end the user's program."""
    try:
        yield
    except Exception as error:
        _warn(f"the capture is not complete ({type(error).__name__}: {error})")


def _write(key: str, ending: str, data: bytes) -> None:
    """Where Inductor would, and in one step, as several processes may run the same graph."""
    folder = os.path.join(_folder, key[1:3])
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{os.getpid()}.{threading.get_ident()}")
    with open(draft, "wb") as file:
        file.write(data)
    os.replace(draft, os.path.join(folder, f"{key}.{ending}"))


def _write_graph(graph: Any) -> dict[str, str]:
    import ast

    from torch._inductor.codecache import code_hash

    _write(graph.cache_key, "py", graph.source_code.encode())
    keys = {}
    statements: Any = ast.parse(graph.source_code).body
    for node in statements:
        call = node.value if isinstance(node, ast.Assign) else None
        if isinstance(call, ast.Call) and getattr(call.func, "attr", None) == "triton":
            source = ast.literal_eval(call.args[1])
            key = keys[node.targets[0].id] = code_hash(source.strip())
            _write(key, "py", source.encode())
    return keys


def _write_config(key: str, config: Any) -> None:
    import json

    options = {"num_warps": config.num_warps, "num_stages": config.num_stages}
    choice = {**config.kwargs, **options, "kscript_version": VERSION}
    _write(key, "best_config", json.dumps(choice, default=str).encode())


def _integer_tensors(kernel: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    import torch

    mutated = kernel.inductor_meta.get("mutated_arg_names", ())
    return {
        name: value
        for name, value in arguments.items()
        if isinstance(value, torch.Tensor) and not (value.is_floating_point() or value.is_complex())
        if name in mutated or not name.startswith(NOT_INPUTS)
    }


def _write_inputs(key: str, kernel: Any, args: tuple[Any, ...]) -> None:
    """Of the first launch at each size."""
    import ctypes
    import hashlib
    import io
    import json
    import zipfile

    global _room
    names = [param.name for param in kernel.fn.params if not param.is_constexpr]
    arguments = dict(zip(names, args))  # noqa: B905 - a template's grid follows
    tensors = _integer_tensors(kernel, arguments)
    numbers = {n: v for n, v in arguments.items() if isinstance(v, int) and "seed_offset" not in n}
    layouts = {name: {"shape": t.shape, "strides": t.stride()} for name, t in tensors.items()}
    launch = json.dumps({"version": VERSION, "numbers": numbers, "tensors": layouts})
    if not (tensors and _is_new(key + launch)):
        return
    size = sum(tensor.numel() * tensor.element_size() for tensor in tensors.values())
    if size > _room:
        name = kernel.inductor_meta.get("kernel_name")
        _warn(f"the inputs of {name} ({size / 1e6:.1f} MB) are past the limit, and not recorded")
        return
    _room -= size
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("launch.json", launch)
        for name, tensor in tensors.items():
            dense = tensor.cpu().contiguous()
            archive.writestr(name, ctypes.string_at(dense.data_ptr(), dense.nbytes))
    _write(key, hashlib.sha256(launch.encode()).hexdigest()[:10] + ".inputs", packed.getvalue())


def _call_graph(original: Any, graph: Any, /, *args: Any, **named: Any) -> Any:
    if not _is_new(graph.cache_key):
        return original(graph, *args, **named)
    outer = getattr(_running, "keys", None)
    with _harmless():
        _running.keys = _write_graph(graph)
    try:
        return original(graph, *args, **named)
    finally:
        _running.keys = outer


def _run_kernel(original: Any, kernel: Any, /, *args: Any, **named: Any) -> Any:
    keys = getattr(_running, "keys", None)
    if not keys:
        return original(kernel, *args, **named)
    key = None
    with _harmless():
        # By name first: a kernel that has a pick is not in the file that its module says.
        own = os.path.basename(kernel.filename or "").partition(".")[0]
        key = keys.get(kernel.inductor_meta.get("kernel_name"), own)
        if _room >= 0 and not sys.modules["torch"].cuda.is_current_stream_capturing():
            _write_inputs(key, kernel, args)
    result = original(kernel, *args, **named)
    with _harmless():
        if key and _is_new(key):
            _write_config(key, kernel.launchers[0].config)
    return result


def install() -> None:
    if os.environ.get("TORCHINDUCTOR_CACHE_DIR") == _folder:
        del os.environ["TORCHINDUCTOR_CACHE_DIR"]
        if cache := os.environ.get("KSCRIPT_COLLECT_CACHE"):
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
    wrap("torch._inductor.output_code", "CompiledFxGraph.__call__", _call_graph)
    wrap("torch._inductor.runtime.triton_heuristics", "CachingAutotuner.run", _run_kernel)
