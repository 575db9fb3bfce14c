"""Runs tests/triton/fastops_step.py once for each of its kernels, and keeps each one's output."""

import runpy
import sys
from pathlib import Path
from typing import Any

SCRIPT = Path(__file__).resolve().parents[2] / "tests" / "triton" / "fastops_step.py"


def output_of(kernel: str) -> Any:
    sys.argv = [str(SCRIPT), kernel]
    return runpy.run_path(str(SCRIPT))["y"]


sys.path.insert(0, str(SCRIPT.parent))
rms = output_of("rms")
splitk = output_of("splitk")
tma = output_of("tma")
