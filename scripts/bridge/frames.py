"""Messages to and from the runner. lua/kscript/base/frames.lua defines the format."""

import ctypes
import json
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

Message = dict[str, Any]
Blobs = dict[str, bytes]

LENGTH = struct.Struct("<Q")
DESCRIPTOR = 3
PR_SET_PDEATHSIG = 1


def follow(parent: int, signal_number: int) -> bool:
    """Asks for this signal when the parent ends. Returns whether it is still there."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal_number)
    return os.getppid() == parent


@contextmanager
def pipes() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """From the runner, and to it."""
    os.set_inheritable(DESCRIPTOR, False)
    with open(DESCRIPTOR, "rb", closefd=False) as incoming, open(DESCRIPTOR, "wb") as outgoing:
        yield incoming, outgoing


def decode(body: bytes) -> tuple[Message, Blobs]:
    """Takes a frame without its length, and raises ValueError if it is damaged."""
    parts, at = [], 0
    while at < len(body):
        start = at + LENGTH.size
        at = start + int.from_bytes(body[at:start], "little")
        parts.append(body[start:at])
    if at != len(body) or not parts:
        raise ValueError("a message from the runner is damaged")
    blobs = dict(zip(map(bytes.decode, parts[1::2]), parts[2::2], strict=True))
    return json.loads(parts[0]), blobs


def receive(pipe: BinaryIO) -> Iterator[tuple[Message, Blobs]]:
    """Yields frames until the runner has gone."""
    while header := pipe.read(LENGTH.size):
        yield decode(pipe.read(LENGTH.unpack(header)[0]))


def send(pipe: BinaryIO, message: Message, blobs: Blobs) -> None:
    parts = [json.dumps(message, ensure_ascii=False, allow_nan=False).encode(errors="replace")]
    for name, blob in blobs.items():
        parts += [name.encode(), blob]
    body = b"".join(LENGTH.pack(len(part)) + part for part in parts)
    pipe.write(LENGTH.pack(len(body)) + body)
    pipe.flush()
