"""The accuracy of traces and of hardware counters, against PyTorch's profiler and ncu."""

import csv
import json
import shutil
import statistics
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from flux import ROUNDS, Peer, WalkThrough, in_turns, spread, warm
from harness import KSCRIPT, Caches
from inputs import HERE, Inputs

LEAST_US = 5
PROCESSES = 4
SHORT = ("--steps", 4)
LAUNCHES = 1_000_000
METRICS = (
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "lts__t_sector_hit_rate.pct",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
)


def start(caches: Caches, stack: ExitStack, *flags: object, trace: Path | None = None) -> Peer:
    """It has the picks, or Inductor would choose some kernels' configs anew in each process."""
    under = (KSCRIPT, "trace", "--json", trace, "--") if trace else ()
    peer = Peer(caches, "--picks", caches.folder / "kscript_picks.py", *flags, under=under)
    stack.callback(peer.close)
    return peer


def slowdown(caches: Caches) -> None:
    with ExitStack() as stack:
        plain, traced = start(caches, stack), start(caches, stack, trace=caches.folder / "t.json")
        warm([plain, traced])
        alone, slowed = in_turns([(plain, "step_us"), (traced, "marked_step_us")])
    share = statistics.median(slowed) / statistics.median(alone) - 1
    print(f"FLUX.1's step in us, in turns for {ROUNDS} rounds: the median, and the quartiles")
    print(f"  untraced {spread(alone)}, traced {spread(slowed)}: {share:+.2%}")


def profiled_us(rounds: list[Any], name: str) -> float:
    return float(sum(one[name][1] for one in rounds) / sum(one[name][0] for one in rounds))


def agreement(caches: Caches) -> None:
    """Runs are short, to end before the power limit lowers the clocks. A small kernel's time
    differs between processes under either tool, so each tool gets several."""
    paths = [caches.folder / f"trace-{i}.json" for i in range(PROCESSES)]
    with ExitStack() as stack:
        turns = [(start(caches, stack, *SHORT, trace=path), "marked_step_us") for path in paths]
        turns += [(start(caches, stack, *SHORT), "profile") for _ in paths]
        warm([peer for peer, _ in turns])
        profiles = in_turns(turns)[PROCESSES:]
    traced = defaultdict(list)
    for row in (row for path in paths for row in json.loads(path.read_text())["rows"]):
        if row["category"] != "copy":
            traced[row["name"]].append(row["mean_us"])
    gaps = []
    for name, own in traced.items():
        theirs = [profiled_us(rounds, name) for rounds in profiles]
        if (expected := statistics.fmean(theirs)) > LEAST_US:
            gap = statistics.fmean(own) / expected - 1
            gaps.append((abs(gap), gap, expected, max(theirs) / min(theirs) - 1, name))
    print(
        f"  {len(gaps)} kernels over {LEAST_US} us differ from PyTorch's profiler by"
        f" {statistics.median(gap[0] for gap in gaps):.2%} (median). The worst:"
    )
    for _, gap, expected, own_spread, name in sorted(gaps, reverse=True)[:5]:
        print(
            f"    {gap:+.2%} of {expected:.2f} us; its processes span {own_spread:.2%}; {name[:90]}"
        )


def trace(inputs: Inputs) -> None:
    compiled = inputs.flux_caches or WalkThrough(inputs, is_autotuned=False).caches
    slowdown(compiled)
    agreement(compiled)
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
