"""Runs whole processes with their own caches, and measures them."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
KSCRIPT = ROOT / "build" / "kscript"
CACHE_VARIABLES = (
    "KSCRIPT_CACHE_DIR",
    "TRITON_CACHE_DIR",
    "TORCHINDUCTOR_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "CUPY_CACHE_DIR",
)


@dataclass
class Run:
    seconds: float
    stdout: str
    peak_mb: float  # of the process itself, without its workers
    report: Any = None

    def results(self) -> list[Any]:
        return [result for kernel in self.report["kernels"] for result in kernel["results"]]

    def counts(self) -> tuple[int, int]:
        """How many kernels and configs were timed."""
        timed = [[r for r in k["results"] if r["status"] == "ok"] for k in self.report["kernels"]]
        return sum(map(bool, timed)), sum(map(len, timed))


def watch_memory(process: "subprocess.Popen[str]", peaks: list[float]) -> None:
    while process.returncode is None:
        try:
            found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        except OSError:
            return
        if found:
            peaks.append(int(found[1]) * 1024 / 1e6)
        time.sleep(0.02)


class Caches:
    """A set of caches that start empty. Python's bytecode is kept, as an installation keeps it."""

    def __init__(self, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        peers = filter(None, [str(ROOT / "build" / "peers"), os.environ.get("PYTHONPATH")])
        self.environment = {
            **os.environ,
            **{name: str(self.folder / name) for name in CACHE_VARIABLES},
            "KSCRIPT_PYTHON": sys.executable,
            "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", str(scratch / "bytecode")),
            "PYTHONPATH": os.pathsep.join(peers),
        }
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(self, *command: object, codes: tuple[int, ...] = (0,)) -> Run:
        peaks = [0.0]
        start = time.perf_counter()
        with subprocess.Popen(
            [str(word) for word in command],
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            threading.Thread(target=watch_memory, args=(process, peaks), daemon=True).start()
            stdout, stderr = process.communicate()
        seconds = time.perf_counter() - start
        if process.returncode not in codes:
            raise RuntimeError(
                f"{command} exited with {process.returncode}:\n{(stderr or stdout)[-3000:]}"
            )
        if command[0] == KSCRIPT:
            print(stderr, end="")  # its warnings qualify its figures
        return Run(seconds, stdout, max(peaks))

    def python(self, *arguments: object) -> Run:
        return self.run(sys.executable, *arguments)

    def kscript(
        self,
        recipe: object,
        *arguments: object,
        codes: tuple[int, ...] = (0,),
        program: Path = KSCRIPT,
    ) -> Run:
        results = self.folder / "results.json"
        results.unlink(missing_ok=True)  # the last may have been of another format
        run = self.run(program, recipe, *arguments, "--json", results, codes=codes)
        run.report = json.loads(results.read_text())
        return run
