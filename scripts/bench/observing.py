"""The accuracy of traces and of hardware counters, against PyTorch's profiler and ncu."""

import csv
import json
import shutil
import statistics
from contextlib import closing

from flux import ROUNDS, Peer, in_turns, spread, warm
from harness import KSCRIPT
from inputs import HERE, Inputs

LEAST_US = 5
LAUNCHES = 1_000_000
METRICS = (
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "lts__t_sector_hit_rate.pct",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
)


def flux_traced(inputs: Inputs) -> None:
    caches = inputs.flux_caches or inputs.caches()
    path = caches.folder / "trace.json"
    with closing(Peer(caches)) as plain:
        if not inputs.flux_caches:
            warm([plain])  # the others then find its configs
        with (
            closing(Peer(caches, under=(KSCRIPT, "trace", "--json", path, "--"))) as traced,
            closing(Peer(caches)) as profiled,
        ):
            warm([plain, traced, profiled])
            turns = (plain, "step_us"), (traced, "marked_step_us"), (profiled, "profile")
            alone, slowed, profiles = in_turns(turns)
    report = json.loads(path.read_text())
    slowdown = statistics.median(slowed) / statistics.median(alone) - 1
    print(f"FLUX.1's step in us, in turns for {ROUNDS} rounds: the median, and the quartiles")
    print(f"  untraced {spread(alone)}, traced {spread(slowed)}: {slowdown:+.2%}")

    gaps = {}
    for row in (row for row in report["rows"] if row["category"] != "copy"):
        calls, total = (sum(one[row["name"]][i] for one in profiles) for i in (0, 1))
        if total / calls > LEAST_US:
            gaps[row["name"]] = abs(row["mean_us"] / (total / calls) - 1)
    worst = max(gaps, key=gaps.__getitem__)
    print(
        f"  {len(gaps)} kernels over {LEAST_US} us differ from PyTorch's profiler by"
        f" {statistics.median(gaps.values()):.2%} (median), at worst {gaps[worst]:.2%}"
        f" ({worst[:60]}); {report['calls']} calls, {report['lost']} lost"
    )


def trace(inputs: Inputs) -> None:
    flux_traced(inputs)
    caches, command = inputs.caches(), (KSCRIPT, HERE / "launching.lua", "many", LAUNCHES)
    plain, traced = (
        caches.run(*command),
        caches.run(KSCRIPT, "trace", "--json", caches.folder / "trace.json", "--", *command),
    )
    report = json.loads((caches.folder / "trace.json").read_text())
    print(
        f"{LAUNCHES} launches: {report['rows'][0]['calls']} recorded, {report['lost']} lost;"
        f" {plain.stdout.split()[0]} us each untraced, {traced.stdout.split()[0]} traced;"
        f" {traced.seconds:.1f} s with the report, in {traced.peak_mb:.0f} MB"
    )


def counters(inputs: Inputs) -> None:
    if not shutil.which("ncu"):
        print("counters: skipped; there is no ncu")
        return
    caches, script = inputs.caches(), HERE / "launching.lua"
    own = caches.run(KSCRIPT, script, "count", *METRICS)
    options = f"--clock-control none --csv --print-units base -k copy --metrics {','.join(METRICS)}"
    peer = caches.run("ncu", *options.split(), KSCRIPT, script, "copy")
    table = csv.DictReader(line for line in peer.stdout.splitlines() if line.startswith('"'))
    expected = {row["Metric Name"]: float(row["Metric Value"].replace(",", "")) for row in table}
    print(f"a copy of 1 GiB: kscript ({own.seconds:.1f} s), ncu ({peer.seconds:.1f} s)")
    for name, value in zip(METRICS, map(float, own.stdout.split()), strict=True):
        print(f"  {name:52}{value:16.2f}{expected[name]:16.2f}{value / expected[name] - 1:+9.2%}")
