"""Messages to and from the runner. lua/kscript/runner/frames.lua defines the format."""

import json
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

Message = dict[str, Any]
Blobs = dict[str, bytes]

LENGTH = struct.Struct("<Q")


def receive(pipe: BinaryIO) -> Iterator[tuple[Message, Blobs]]:
    """Yields frames until the runner has gone."""
    while header := pipe.read(LENGTH.size):
        body, parts, at = pipe.read(LENGTH.unpack(header)[0]), [], 0
        while at < len(body):
            end = at + LENGTH.size + LENGTH.unpack_from(body, at)[0]
            parts.append(body[at + LENGTH.size : end])
            at = end
        yield (
            json.loads(parts[0]),
            dict(zip(map(bytes.decode, parts[1::2]), parts[2::2], strict=True)),
        )


def send(pipe: BinaryIO, message: Message, blobs: Blobs) -> None:
    parts = [json.dumps(message, ensure_ascii=False, allow_nan=False).encode(errors="replace")]
    for name, blob in blobs.items():
        parts += [name.encode(), blob]
    body = b"".join(LENGTH.pack(len(part)) + part for part in parts)
    pipe.write(LENGTH.pack(len(body)) + body)
    pipe.flush()
