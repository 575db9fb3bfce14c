"""Runs models with the real PyTorch and no GPU, and writes down what it did.

    python run_models.py FOLDER [--picks FILE] [--modules] MODEL...

A MODEL is one of tests/inductor/kind_models.py, `batches`, or the file of a compiled module. FOLDER
gets report.json and each launched cubin; with --modules, it gets each module's source instead.
"""

import argparse
import json
import re
import runpy
import sys
from pathlib import Path

import no_gpu
import torch

sys.path.insert(0, str(Path(__file__).parents[1] / "inductor"))
sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))

import kind_models  # noqa: E402
from bridge.releases import benchmark  # noqa: E402
from torch._inductor.utils import run_and_get_code  # noqa: E402


def batches():
    """A model with a symbolic size, run three times at one size and twice at another."""
    model = torch.compile(lambda x, ids: (x + ids[:, None]).softmax(-1), dynamic=True)
    for rows in (8, 128, 8, 128, 8):
        model(torch.randn(rows, 700), torch.arange(rows) * 3)


def run(name):
    if name.endswith(".py"):
        benchmark.load(name)()
    elif name == "batches":
        batches()
    else:
        kind_models.run(name)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--picks")
    parser.add_argument("--modules", action="store_true")
    parser.add_argument("models", nargs="+")
    given = parser.parse_args()
    picks = given.picks and runpy.run_path(given.picks)
    given.folder.mkdir(parents=True, exist_ok=True)
    for name in given.models:
        if not given.modules:
            run(name)
            continue
        _, modules = run_and_get_code(run, name)
        for text, suffix in zip(modules, ["", "_backward"], strict=False):
            without_comments = re.sub(r"(?m)^ *#(  | (kernel|Original) path: ).*\n", "", text)
            (given.folder / f"{name}{suffix}.py").write_text(without_comments)
    report = {"candidates": no_gpu.candidates}
    if not given.modules:
        report |= {"launches": no_gpu.launches, **(picks["status"]() if picks else {})}
        for code, cubin in no_gpu.cubins.items():
            (given.folder / code).write_bytes(cubin)
    (given.folder / "report.json").write_text(json.dumps(report))


main()
