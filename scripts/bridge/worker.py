"""The Python worker: describes Inductor's output as data, and compiles Triton kernels."""

import ctypes
import os
import signal
import sys
import traceback

import frames
import torch_standin
from frames import Blobs, Message

DESCRIPTOR = 3
PR_SET_PDEATHSIG = 1


def answer(request: Message, known: Blobs) -> tuple[Message, Blobs]:
    if request.get("op") == "describe":
        import describe

        return describe.describe(request["files"], request["root"])
    import compiler

    return compiler.compile_kernel(request, known)


def main(parent: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    os.set_inheritable(DESCRIPTOR, False)
    torch_standin.install()
    known: Blobs = {}
    with open(DESCRIPTOR, "rb", closefd=False) as incoming, open(DESCRIPTOR, "wb") as outgoing:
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
