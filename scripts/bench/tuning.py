"""The benchmark of tuning: how long it takes, and how good its picks are."""

import json
import statistics
from typing import Any

from inputs import HERE, Inputs, key_of, leaders, row, time_together

RECIPES = {
    "tune": ["tune", "--all", "--l2", "cold"],
    "coordinate_descent": ["coordinate_descent", "--all-directions"],
}


def time_picks(inputs: Inputs, picks: dict[str, list[Any]]) -> list[dict[str, float]]:
    """For each kernel, the time of each tuner's pick, of the default, and of the sweep's best."""
    if not inputs.full_sweep:
        caches = inputs.caches()
        sweep = caches.kscript("sweep_configs", inputs.inductor, "--space", "full")
        inputs.full_sweep = caches, sweep
    caches, sweep = inputs.full_sweep
    labelled = {}
    for i, kernel in enumerate(sweep.report["kernels"]):
        timed = leaders(kernel)
        listed = [("best", config) for config in timed]
        listed += [("default", kernel["default"]), *((name, of[i]) for name, of in picks.items())]
        labelled[i] = [(label, key_of(c)) for label, c in listed if timed and c]
    return list(time_together(inputs, caches, labelled).values())


def tune(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, against Inductor's coordinate descent, with empty caches")
    peer = inputs.caches().python(HERE / "descent_peer.py", inputs.module())
    descent = json.loads(peer.stdout.splitlines()[-1])
    row(
        "Inductor, the descent alone",
        descent["seconds"],
        (len(descent["picks"]), descent["configs"]),
    )
    picks = {}
    for name, (recipe, *options) in RECIPES.items():
        run = inputs.caches().kscript(recipe, inputs.inductor, *options)
        row(" ".join([recipe, *options]), run.seconds, run.counts(), descent["seconds"])
        picks[name] = [kernel["best"] for kernel in run.report["kernels"]]
    picks["Inductor"] = [descent["picks"].get(kernel["name"]) for kernel in run.report["kernels"]]

    print("  against the best of a full sweep, timed together")
    times = time_picks(inputs, picks)
    for name in ("default", *picks):
        known = [of for of in times if name in of]
        gaps = [of[name] / of["best"] for of in known]
        losses = [of[name] / of["default"] - 1 for of in known if of[name] > of["default"]]
        mean = statistics.geometric_mean(gaps)
        print(
            f"    {name:20}{len(known):3} kernels, {mean - 1:6.2%} slower"
            f" (worst {max(gaps) - 1:.1%}); {len(losses)} slower than the default"
            + (f", by up to {max(losses):.1%}" if losses else "")
        )
