"""The integer arguments that hooks/inputs.py recorded in a running model.

A launch has a zip file: `launch.json`, and the bytes of each tensor in row-major order.
"""

import hashlib
import json
import zipfile
import zlib
from pathlib import Path

from ..frames import Blobs, Message

VERSION = 1
CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
DAMAGE = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


def _layout(tensor: Message) -> list[tuple[int, int]]:
    """The stride along a size of 1 means nothing, and PyTorch does not keep it."""
    dimensions = zip(tensor["shape"], tensor["strides"], strict=True)
    return [(size, stride) for size, stride in dimensions if size != 1]


class RecordedInputs:
    """One kernel's. `blobs` gets the data that is used, by its hash."""

    def __init__(self, folder: Path, key: str, blobs: Blobs) -> None:
        self.paths, self.blobs = sorted(folder.glob(f"{key}.*.inputs")), blobs

    def find(self, numbers: Message, tensors: dict[str, Message], notes: list[str]) -> Blobs:
        """All of these tensors or none, since one's values are valid only beside the others'."""
        for path in self.paths:
            try:
                with zipfile.ZipFile(path) as archive:
                    launch = json.loads(archive.read("launch.json"))
                    if launch["version"] != VERSION:
                        notes.append("its recorded inputs are from a later kscript; upgrade it")
                    elif _is_same(launch, numbers, tensors):
                        return {name: archive.read(name) for name in tensors}
            except DAMAGE:
                notes.append(f"{path.name} is damaged, and is not used")
        return {}

    def fill(self, data: bytes) -> Message:
        name = hashlib.sha256(data).hexdigest()
        self.blobs[name] = data
        return {"kind": "data", "blob": name}


def _is_same(launch: Message, numbers: Message, tensors: dict[str, Message]) -> bool:
    return all(launch["numbers"].get(name, n) == n for name, n in numbers.items()) and all(
        name in launch["tensors"] and _layout(launch["tensors"][name]) == _layout(tensor)
        for name, tensor in tensors.items()
    )


def has_repeats(columns: list[tuple[bytes, int]]) -> bool:
    """Whether indices, each given with the size of an element, name some place twice."""
    values = [memoryview(data).cast(CODES[size]) for data, size in columns]  # type: ignore[call-overload]
    places = [list(zip(*values, strict=True))] if len({*map(len, values)}) == 1 else values
    return any(len(set(one)) < len(one) for one in places)
