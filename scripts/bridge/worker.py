"""The Python worker: describes Inductor's output as data, and compiles Triton kernels."""

import signal
import sys
import traceback

from . import frames
from .frames import Blobs, Message
from .releases import standin


def answer(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    """Imports are here so that a Triton which does not load is an answer like any other."""
    if "op" not in request:
        from .triton_compile import compiler

        return compiler.compile_kernel(request, known)
    if request["op"] == "survey":
        from .triton_compile import compiler

        return compiler.survey_source(request, known), {}
    if request["op"] == "warm_up":
        from .triton_compile import compiler

        return compiler.warm_up(), {}
    from .inductor import describe, resizing

    if request["op"] == "resize":
        return resizing.resize(request, known), {}
    return describe.describe(request["files"], request["root"], request["as_recorded"])


def main(parent: int) -> None:
    if not frames.follow(parent, signal.SIGKILL):
        return
    standin.install()
    known: Blobs = {}
    with frames.pipes() as (incoming, outgoing):
        for request, blobs in frames.receive(incoming):
            known.update(blobs)
            try:
                reply = answer(request, known)
            except Exception as error:
                log = "".join(traceback.format_exception_only(error)).strip()
                reply = {"failed": True, "transient": True, "log": log}, {}
            frames.send(outgoing, *reply)


if __name__ == "__main__":
    main(int(sys.argv[1]))
