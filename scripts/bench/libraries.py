"""The benchmarks of Triton libraries: capture, tuning and export against Triton's own autotuner."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import KSCRIPT, Caches, Run
from inputs import HERE, Inputs


@dataclass
class Profiled:
    found: dict[str, Any]  # what library_peer.py printed
    outputs: Path

    def total_us(self, names: set[str]) -> float:
        return float(sum(self.found["us"][name] for name in names))


def profile(caches: Caches, picks: object, command: list[object]) -> Profiled:
    outputs = caches.folder / "outputs.pt"
    run = caches.python(HERE / "library_peer.py", outputs, picks, *command)
    return Profiled(json.loads(run.stdout.splitlines()[-1]), outputs)


def largest_difference(ours: Profiled, theirs: Profiled) -> float:
    """Among the program's tensors, as a share of the tensor's norm."""
    import torch

    mine, reference = torch.load(ours.outputs), torch.load(theirs.outputs)
    norm = torch.linalg.vector_norm
    differences = [
        norm(mine[name].double() - tensor.double()) / norm(tensor.double())
        for name, tensor in reference.items()
    ]
    return float(torch.stack(differences).max())  # Python's own max can pass over a NaN


def tune_and_export(caches: Caches, folder: Path, picks: Path, *options: str) -> tuple[Run, Run]:
    tuned = caches.kscript("tune", folder, *options)
    return tuned, caches.run(KSCRIPT, "export", caches.folder / "results.json", "--out", picks)


def report_picks(title: str, ours: Profiled, theirs: Profiled, names: set[str]) -> None:
    status = ours.found["status"]
    ratio = ours.total_us(names) / theirs.total_us(names)
    print(
        f"  {title:28}{ours.total_us(names):8.1f} us, {ratio:.3f} of that;"
        f" {ours.found['timed']} configs timed; {len(status['applied'])} picks applied and"
        f" {len(status['missed'])} missed; outputs differ by {largest_difference(ours, theirs):.1e}"
    )
    for name in sorted(names):
        print(f"    {name:44}{theirs.found['us'][name]:9.1f}{ours.found['us'][name]:9.1f}")


def against_autotuner(inputs: Inputs, command: list[object]) -> None:
    caches = inputs.caches()
    folder, picks, wider = (caches.folder / name for name in ("kernels", "picks.py", "wider.py"))
    capture = ("capture", "--out", folder, "--no-report", "--", sys.executable, *command)
    captured = caches.run(KSCRIPT, *capture)
    tuned, exported = tune_and_export(caches, folder, picks)
    theirs = profile(inputs.caches(), "-", command)
    first_step = re.search(r"first step: ([\d.]+) s", theirs.found["printed"])
    seconds = float(first_step[1]) if first_step else theirs.found["seconds"]
    whole = captured.seconds + tuned.seconds + exported.seconds
    kernels, configs = tuned.counts()
    print(f"  {'Triton autotunes':28}{seconds:8.1f} s for {theirs.found['timed']} configs")
    print(f"  {'capture':28}{captured.seconds:8.1f} s")
    print(f"  {'tune':28}{tuned.seconds:8.1f} s, {seconds / tuned.seconds:.1f}x quicker", end="")
    print(f"; {configs} of {len(tuned.results())} configs of {kernels} kernels work")
    print(f"  {'capture, tune and export':28}{whole:8.1f} s, {seconds / whole:.1f}x quicker")

    names = {kernel["name"] for kernel in tuned.report["kernels"]}
    print(f"  {'with the choices of Triton':28}{theirs.total_us(names):8.1f} us in those kernels")
    report_picks("with the picks", profile(inputs.caches(), picks, command), theirs, names)
    searched, _ = tune_and_export(caches, folder, wider, "--space", "full")
    more = len(searched.results()) - len(tuned.results())
    print(f"  {'tune --space full':28}{searched.seconds:8.1f} s more, for {more} more configs")
    report_picks("with those picks", profile(inputs.caches(), wider, command), theirs, names)


def fla(inputs: Inputs) -> None:
    script = inputs.shared / "workloads" / "fla_step.py"
    if not script.is_file():
        print("fla: skipped; it needs the shared workloads/fla_step.py")
        return
    print("A training step of flash-linear-attention, with empty caches")
    inputs.caches().python("-c", "import fla.modules, fla.ops.gla")  # for Python's bytecode
    against_autotuner(inputs, [script])


def fastops(inputs: Inputs) -> None:
    print("The three kernels of tests/triton/fastops, with empty caches")
    inputs.caches().python("-c", "import torch, triton")  # for Python's bytecode
    against_autotuner(inputs, [HERE / "fastops_steps.py"])
