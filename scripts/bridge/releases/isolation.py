"""Keeps what the hooks do with tensors apart from the program that they run in."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes


@contextlib.contextmanager
def unobserved() -> Iterator[None]:
    """Autograd and the program's modes, such as selective checkpointing, see nothing in this."""
    with _disable_current_modes(), torch._C.DisableTorchFunction(), torch.inference_mode():
        yield


def _storage_of(tensor: Any) -> int:
    return int(tensor.untyped_storage().data_ptr())


class HeldWrites(TorchDispatchMode):  # type: ignore[misc]
    """Lists the operations that would change some tensors, and does not do them."""

    def __init__(self, tensors: list[Any]) -> None:
        super().__init__()
        self.storages = set(map(_storage_of, tensors))
        self.zeroed: list[Any] = []
        self.others: list[str] = []  # the names of the operations that do anything else

    def __torch_dispatch__(self, operation: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        schema = operation._schema
        names = [argument.name for argument in schema.arguments]
        given = dict(zip(names, args, strict=False)) | (kwargs or {})
        changed = [
            given.get(argument.name)
            for argument in schema.arguments
            if argument.alias_info and argument.alias_info.is_write
        ]
        listed = [one for value in changed for one in (value if type(value) is list else [value])]
        held = [one for one in listed if one is not None and _storage_of(one) in self.storages]
        if not held:
            return operation(*args, **(kwargs or {}))
        name = schema.name.removeprefix("aten::")
        if name == "zero_" or (name == "fill_" and bool(given["value"] == 0)):
            self.zeroed += held
        else:
            self.others.append(name)
        return changed[0] if schema.returns else None
