"""The benchmarks of tuning a whole model: against an earlier build, and inside the model."""

import json
from pathlib import Path
from typing import Any

from harness import KSCRIPT, Caches, Run
from inputs import HERE, L2_STATES, Inputs, differences, key_of, row, time_together

SAMPLES = ("flux", "albert", "convnext_tiny")
ROUNDS = 5


def _picks_apart(inputs: Inputs, folder: Path, earlier: Run, now: Run, caches: Caches) -> None:
    """Where both picked the same config, one time serves both."""
    kernels = now.report["kernels"]
    listed = {}
    for i, pair in enumerate(zip(earlier.report["kernels"], kernels, strict=True)):
        if all(kernel["best"] for kernel in pair):
            listed[i] = [("earlier", key_of(pair[0]["best"])), ("now", key_of(pair[1]["best"]))]
    for l2 in L2_STATES:
        times = time_together(inputs, caches, listed, (folder, "--l2", l2, "--rounds", ROUNDS))
        before, after = (
            sum(own[label] * kernels[i]["calls"] for i, own in times.items())
            for label in ("earlier", "now")
        )
        print(
            f"  timed together under --l2 {l2}, the picks of {len(times)} kernels take"
            f" {before:.1f} us and {after:.1f} us: {after / before - 1:+.2%}"
        )


def quicker(inputs: Inputs) -> None:
    """Tunes with empty caches, by this build and by an earlier one."""
    if not inputs.earlier:
        print("quicker: skipped; give --earlier PROGRAM")
        return
    program = inputs.earlier.resolve()
    folders = [inputs.given] if inputs.given else [inputs.samples / name for name in SAMPLES]
    for one in (program, KSCRIPT):  # compiles Python's bytecode
        inputs.caches().run(one, "doctor", codes=(0, 1))
    for folder in folders:
        print(f"{folder}, tuned with empty caches, against {inputs.earlier}")
        earlier = inputs.caches().kscript("tune", folder, program=program)
        row("the earlier build", earlier.seconds, earlier.counts())
        caches = inputs.caches()
        now = caches.kscript("tune", folder)
        row("this build", now.seconds, now.counts(), earlier.seconds)
        left = sum("left" in kernel.get("finish", {}) for kernel in now.report["kernels"])
        print(f"  {left} kernels were left at their defaults")
        _picks_apart(inputs, folder, earlier, now, caches)


def _profiled(inputs: Inputs, *tuner: object) -> Any:
    run = inputs.caches().python(HERE / "profiler_peer.py", inputs.module(), *tuner)
    answer = json.loads(run.stdout.splitlines()[-1])
    answer["total_us"] = sum(one["time_us"] * one["calls"] for one in answer["kernels"].values())
    return answer


def in_model(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, inside its running module, against Inductor's coordinate descent")
    caches = inputs.caches()
    run = caches.kscript("tune", inputs.inductor)
    row("tune", run.seconds, run.counts())
    picks = caches.folder / "picks.py"
    caches.run(KSCRIPT, "export", caches.folder / "results.json", "--out", picks)
    profiled = _profiled(inputs, picks)
    print(f"    its picks take {profiled['total_us']:.1f} us")
    for field, label in (("time_us", "the profiler's times"), ("rested_us", "those with rests")):
        pairs = [
            (kernel["finish"]["pick_us"], profiled["kernels"][kernel["name"]][field])
            for kernel in run.report["kernels"]
            if kernel["name"] in profiled["kernels"]
        ]
        print(f"    against {label}, {differences(pairs)}")
    descent = _profiled(inputs, "descent")
    counts = (len(descent["kernels"]), descent["configs"])
    row("Inductor, the descent alone", descent["seconds"], counts)
    print(f"    its picks take {descent['total_us']:.1f} us")
    change = profiled["total_us"] / descent["total_us"] - 1
    ratio = descent["seconds"] / run.seconds
    print(f"  tune is {ratio:.1f}x as quick, and its picks' time is {change:+.1%}")
