"""The Python worker: describes Inductor's output as data, and compiles Triton kernels."""

import signal
import sys
import traceback

import frames
import torch_standin
from frames import Blobs, Message


def answer(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    if "op" in request:
        import describe

        if request["op"] == "resize":
            return describe.resize(request, known)
        return describe.describe(request["files"], request["root"])
    import compiler

    return compiler.compile_kernel(request, known)


def main(parent: int) -> None:
    if not frames.follow(parent, signal.SIGKILL):
        return
    torch_standin.install()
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
