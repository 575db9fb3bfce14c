"""The regression gate: its false alarms, and what it catches."""

import json
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from harness import Caches
from inputs import HERE, Inputs, key_of, time_together

COMPARISONS, TRIES = 20, 5
SAMPLE = 30  # configs of each kernel, among which a slower one is looked for
SLOWER, WITHIN = 1.05, 0.005


def saved(caches: Caches, name: str, recipe: object, *arguments: object) -> Path:
    path = caches.folder / f"{name}.json"
    path.write_text(json.dumps(caches.kscript(recipe, *arguments).report))
    return path


def slower_rows(caches: Caches, old: Path, new: Path) -> list[Any]:
    report = caches.kscript("compare", old, new, codes=(0, 1)).report
    return [row for row in report["rows"] if row["verdict"] in ("slower", "broken", "not timed")]


def slowed_pairs(inputs: Inputs, caches: Caches) -> dict[str, tuple[str, str]]:
    """For each kernel that has them, two configs of which the second is 5% slower, in turns."""
    sweep = caches.kscript("sweep_configs", inputs.inductor, "--sample", SAMPLE).report["kernels"]
    listed = {
        position: [(key_of(r["config"]),) * 2 for r in kernel["results"] if r["status"] == "ok"]
        for position, kernel in enumerate(sweep)
    }
    pairs = {}
    for position, times in time_together(inputs, caches, listed).items():
        ordered = sorted(times, key=lambda config: times[config])
        fitting = (
            (fast, slow)
            for fast in ordered
            for slow in ordered
            if abs(times[slow] / times[fast] - SLOWER) <= WITHIN
        )
        if pair := next(fitting, None):
            pairs[sweep[position]["name"]] = pair
    return pairs


def false_alarms(inputs: Inputs, caches: Caches, recipe: str) -> None:
    runs = [saved(caches, f"run{i}", recipe, inputs.inductor) for i in range(COMPARISONS + 1)]
    alarms = [slower_rows(caches, old, new) for old, new in pairwise(runs)]
    count = sum(map(bool, alarms))
    print(f"  {count} alarms in {COMPARISONS} comparisons of unchanged {recipe}")
    for row in chain(*alarms):
        print(f"    {row['kernel']}: {row['old_us']} us, then {row['new_us']}")


def catches(inputs: Inputs, caches: Caches) -> None:
    pairs, sides, listing = slowed_pairs(inputs, caches), [], caches.folder / "configs.txt"
    for side in (0, 1):
        listing.write_text("".join(f"{name} {pair[side]}\n" for name, pair in pairs.items()))
        timing = (HERE / "time_configs.lua", inputs.inductor, "--configs", listing)
        sides.append([saved(caches, f"side{side}-{i}", *timing) for i in range(TRIES)])
    rows = chain(*(slower_rows(caches, old, new) for old, new in zip(*sides, strict=True)))
    caught = Counter(row["kernel"] for row in rows)
    print(f"  {len(pairs)} kernels made 5% slower, {TRIES} times each: {caught.total()} caught")
    for kernel in json.loads(sides[0][0].read_text())["kernels"]:
        name = kernel["name"]
        if name in pairs and caught[name] < TRIES:
            print(f"    one of {kernel['results'][0]['time_us']:.2f} us: {caught[name]} times")


def gate(inputs: Inputs) -> None:
    print(f"{inputs.inductor}, the regression gate")
    caches = inputs.caches()
    false_alarms(inputs, caches, "bench_kernels")
    false_alarms(inputs, caches, "sweep_configs")
    catches(inputs, caches)
