"""The fuzz target for the Python side of the framing. It takes libFuzzer's flags."""

import contextlib
import io
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts" / "bridge"))
with atheris.instrument_imports(include=["frames"]):
    import frames


def run(data):
    # A valid message comes first for half of the inputs, or the blobs would never be reached.
    body = frames.LENGTH.pack(2) + b"{}" + data if len(data) % 2 else data
    message, blobs = None, None
    with contextlib.suppress(ValueError):
        message, blobs = frames.decode(body)
    if message == {}:
        pipe = io.BytesIO()
        frames.send(pipe, message, blobs)
        assert list(frames.receive(io.BytesIO(pipe.getvalue()))) == [(message, blobs)]


atheris.Setup(sys.argv, run)
atheris.Fuzz()
