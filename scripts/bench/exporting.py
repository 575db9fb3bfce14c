"""The benchmark of an export: what fresh PyTorch processes do with it."""

import json
from typing import Any

from harness import Caches
from inputs import HERE, Inputs

MODES = ("default", "max-autotune-no-cudagraphs")  # the second turns coordinate descent on
TOLERANCE = 2**-7  # one step of bf16, as a share of the output's norm


def run_model(caches: Caches, *arguments: object) -> Any:
    run = caches.python(HERE / "model_peer.py", *arguments)
    return {"seconds": run.seconds, **json.loads(run.stdout.splitlines()[-1])}


def time_in(run: Any, names: list[str]) -> float:
    """A kernel's number can change from one compile to the next, so it goes by the rest."""
    stems = {name.rpartition("_")[0] for name in names}
    times = [k["time_us"] for name, k in run["kernels"].items() if name.rpartition("_")[0] in stems]
    return float(sum(times))


def judge(label: str, plain: Any, picked: Any) -> None:
    applied, missed = picked["status"]["applied"], picked["status"]["missed"]
    launched = [name for name in applied if name in picked["kernels"]]
    for name in launched:
        kernel, pick = picked["kernels"][name], applied[name]
        as_picked = all(pick[param] == value for param, value in kernel["config"].items())
        if not as_picked or kernel["threads"] != 32 * pick["num_warps"] or kernel["timings"]:
            raise RuntimeError(f"{label}: the pick for {name} is {pick}, but it ran as {kernel}")
    if not launched or not picked["error"] <= TOLERANCE:
        raise RuntimeError(f"{label}: no pick was launched, or the output is wrong: {picked}")
    before, after = time_in(plain, launched), time_in(picked, launched)
    print(
        f"    {label:12}{len(launched)} picks launched untimed, {len(missed)} missed;"
        f" {before:.1f} us in them without, {after:.1f} us with, {before / after:.3f}x;"
        f" the output differs by {picked['error']:.1e}; {picked['seconds']:.0f} s"
    )
    for name, reason in missed.items():
        print(f"      missed {name}: {reason}")


def export(inputs: Inputs) -> None:
    print("an export, in fresh PyTorch processes, by PyTorch's profiler")
    for mode in MODES:
        caches = inputs.caches()
        outputs, picks = caches.folder / "outputs.pt", caches.folder / "picks.py"
        plain = run_model(caches, mode, outputs)
        run = caches.kscript(
            "export", caches.environment["TORCHINDUCTOR_CACHE_DIR"], "--out", picks
        )
        print(f"  {mode}: {plain['seconds']:.0f} s without picks; exported in {run.seconds:.1f} s")
        judge("caches warm", plain, run_model(caches, mode, outputs, picks))
        judge("caches cold", plain, run_model(inputs.caches(), mode, outputs, picks))
