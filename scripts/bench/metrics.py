"""How well energy repeats, and what tuning for it gains."""

import statistics

from harness import ROOT
from inputs import Inputs, key_of

MATMUL = ROOT / "examples" / "matmul"


def energy(inputs: Inputs) -> None:
    """Two sweeps with empty caches, and then a search."""
    print(f"{MATMUL}, energy")
    first, second = (
        inputs.caches().kscript("sweep_configs", MATMUL, "--measure", "energy") for _ in range(2)
    )
    pairs = list(zip(first.results(), second.results(), strict=True))
    gaps = [abs(b["energy_uj"] / a["energy_uj"] - 1) for a, b in pairs]
    watts = [result["power_w"] for result in first.results()]
    print(f"  a sweep takes {first.seconds:.1f} s; {min(watts):.0f} W to {max(watts):.0f} W")
    median, worst = statistics.median(gaps), max(gaps)
    print(f"  {len(gaps)} configs differ between two by {median:.1%} (median), {worst:.1%} (worst)")
    for field in ("time_us", "energy_uj"):
        least = min(first.results(), key=lambda result: result[field])
        print(f"  least {field}: {key_of(least['config'])}, {least[field]:.0f}")

    tuned = inputs.caches().kscript("tune", MATMUL, "--objective", "energy_uj")
    kernel = tuned.report["kernels"][0]
    finalists = {key_of(r["config"]): r["energy_uj"] for r in kernel["finish"]["results"]}
    default, pick = key_of(kernel["default"]), key_of(kernel["best"])
    print(f"  tuning takes {tuned.seconds:.1f} s, and picks {pick}")
    print(f"  {finalists[default]:.0f} uJ by default, {finalists[pick]:.0f} uJ with the pick")
