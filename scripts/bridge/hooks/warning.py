"""Warns the user from inside their program."""

from __future__ import annotations

import os
import sys
import zlib

_given: set[str] = set()


def warn(message: str) -> None:
    """Says it once, however many of the command's processes come to it."""
    if message in _given:
        return
    _given.add(message)
    witness = os.path.join(
        os.path.dirname(__file__), f"warned-{zlib.crc32(ascii(message).encode())}"
    )
    if os.path.exists(witness):
        return
    print(f"kscript: warning: {message}", file=sys.stderr)
    try:
        open(witness, "w").close()
    except OSError:  # the folder goes when the command ends, and a process may outlive that
        return
