"""The Ray actor: runs one of kscript's workers at a time on its node, and passes its bytes along.

It travels to the node by value, so it imports nothing from the rest of the bridge.
"""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import ray

DESCRIPTOR = 3
CHUNK = 1 << 20
OUTPUT_KEPT = 4096


class Host:
    def __init__(self, program: bytes) -> None:
        self.folder = Path(tempfile.gettempdir(), f"kscript-{secrets.token_hex(8)}")
        # In memory, since a node's temporary folder may not let programs run.
        writable = os.memfd_create("kscript")
        with open(writable, "wb") as file:
            file.write(program)
            self.program = os.open(f"/proc/self/fd/{writable}", os.O_RDONLY)
        self.pid: int | None = None
        self.gpus = ",".join(map(str, ray.get_gpu_ids()))

    def start(self, kind: str) -> str:
        """Returns the node's name."""
        self.folder.mkdir(mode=0o700, exist_ok=True)  # not before, or one never used would stay
        self.pipe, theirs = socket.socketpair()
        own = str(os.getpid())
        words = ["gpu", own] if kind == "gpu" else ["remote", own, kind]
        environment = {"KSCRIPT_PYTHON": sys.executable, **os.environ, "TMPDIR": str(self.folder)}
        if self.gpus:  # Ray sets this too, unless the cluster tells it not to
            environment["CUDA_VISIBLE_DEVICES"] = self.gpus
        with theirs, open(self.folder / "printed", "wb") as printed:
            self.pid = os.posix_spawn(
                f"/proc/self/fd/{self.program}",
                ["kscript", "--worker", *words],
                environment,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, printed.fileno(), 1),
                    (os.POSIX_SPAWN_DUP2, printed.fileno(), 2),
                    (os.POSIX_SPAWN_DUP2, theirs.fileno(), DESCRIPTOR),
                ],
                setsid=True,
            )
        return socket.gethostname()

    def write(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # `read` says how it ended
            self.pipe.sendall(data)

    def read(self) -> bytes:
        """Waits for the worker's next bytes. There are none once it has ended."""
        try:
            return self.pipe.recv(CHUNK)
        except OSError:
            return b""

    def kill(self) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)

    def reap(self) -> dict[str, str]:
        """Waits until the worker is gone, and says how it ended, as base/process.lua does."""
        assert self.pid
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.kill()  # its children
        self.pid = None
        self.pipe.close()
        printed = (self.folder / "printed").read_bytes()[-OUTPUT_KEPT:]
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return {"ending": ending, "printed": printed.decode(errors="replace")}

    def close(self) -> None:
        self.kill()
        if pid := self.pid:  # it must have stopped writing there
            with contextlib.suppress(ChildProcessError):
                os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        shutil.rmtree(self.folder, ignore_errors=True)
