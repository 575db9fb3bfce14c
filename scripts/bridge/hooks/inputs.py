"""Packs a launch's integer tensors, for inductor/recorded_inputs.py to read."""

import ctypes
import hashlib
import io
import json
import zipfile
from typing import Any

import torch

from .warning import warn

VERSION = 1


def _holds_integers(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and not (value.is_floating_point() or value.is_complex())


class Inputs:
    def __init__(self, room: int) -> None:
        self.room = room  # in bytes
        self.seen: set[tuple[str, str]] = set()

    def pack(self, key: str, kernel_name: str, values: dict[str, Any]) -> tuple[str, bytes] | None:
        """The ending of a file's name, and its bytes. Only the first launch at a size has one."""
        if torch.cuda.is_current_stream_capturing():  # nothing has been computed yet
            return None
        tensors = {name: value for name, value in values.items() if _holds_integers(value)}
        numbers = {name: value for name, value in values.items() if isinstance(value, int)}
        layouts = {name: {"shape": t.shape, "strides": t.stride()} for name, t in tensors.items()}
        launch = json.dumps({"version": VERSION, "numbers": numbers, "tensors": layouts})
        if not tensors or (key, launch) in self.seen:
            return None
        self.seen.add((key, launch))
        size = sum(tensor.numel() * tensor.element_size() for tensor in tensors.values())
        if size > self.room:
            amount = f"{size / 1e6:.1f} MB"
            warn(f"the inputs of {kernel_name} ({amount}) are past the limit, and not recorded")
            return None
        self.room -= size
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("launch.json", launch)
            for name, tensor in tensors.items():
                dense = tensor.cpu().contiguous()
                archive.writestr(name, ctypes.string_at(dense.data_ptr(), dense.nbytes))
        return hashlib.sha256(launch.encode()).hexdigest()[:10] + ".inputs", packed.getvalue()
