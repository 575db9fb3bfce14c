"""The benchmarks of profile_graph: the store, resuming, dispatch tables, and Ray."""

import contextlib
import json
import os
import shlex
import sqlite3
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from harness import KSCRIPT, ROOT, Caches, Run
from inputs import HERE, Inputs, key_of, leaders, time_together

RMSNORM = ROOT / "tests" / "modules" / "rmsnorm"
RANGE = "rows=1..16384"
UNSEEN = (3, 11, 40, 100, 333, 700, 1500, 3000, 6000, 12000)  # none is a hint
PARAMS = ("ROWS", "THREADS", "UNROLL", "VEC")
MILLION, CONFIGS_EACH, REPEATS = 1_000_000, 200, 5


def picks(run: Run) -> list[Any]:
    return [kernel["best"] for kernel in run.report["kernels"]]


def describe(label: str, run: Run) -> None:
    report = run.report
    print(f"  {label:24}{run.seconds:7.2f} s  {report['measured']:5} runs of a config", flush=True)


def rows_in(store: Path) -> set[tuple[Any, ...]]:
    with contextlib.suppress(sqlite3.Error):  # it may not have been made yet
        connection = sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)
        with contextlib.closing(connection) as db:
            return set(db.execute("SELECT * FROM measurements UNION SELECT * FROM rounds"))
    return set()


def resume(caches: Caches, folder: Path, whole: int) -> None:
    store = caches.folder / "killed.sqlite"
    command = [str(word) for word in (KSCRIPT, "profile_graph", folder, "--store", store)]
    with subprocess.Popen(command, env=caches.environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(rows_in(store)) < whole / 2:
            time.sleep(0.02)
        process.kill()
    before = rows_in(store)
    run = caches.kscript(*command[1:])
    describe("killed, then resumed", run)
    finishes = [k["finish"]["results"][0] for k in run.report["kernels"] if "same_as" not in k]
    own = [r for k in run.report["kernels"] if "same_as" not in k for r in k["results"]]
    reused = sum(result["origin"] == "store" for result in own + finishes)
    print(
        f"    {len(before)} measurements, finishes and floors outlived SIGKILL;"
        f" {len(before - rows_in(store))} were replaced, and {len(rows_in(store) - before)} added;"
        f" not counting floors, {reused} were reused"
    )


def graph(inputs: Inputs) -> None:
    folder, caches = inputs.given or inputs.samples / "albert", inputs.caches()
    print(f"profile_graph of {folder}")
    first = caches.kscript("profile_graph", folder)
    describe("empty caches", first)
    runs = sorted(
        (caches.kscript("profile_graph", folder) for _ in range(3)), key=lambda r: r.seconds
    )
    describe("again", runs[1])
    kernels, shared = first.report["kernels"], sum("same_as" in k for k in first.report["kernels"])
    print(
        f"    {first.seconds / runs[1].seconds:.0f}x quicker, and {runs[2].seconds:.2f} s at worst;"
        f" the same picks: {all(picks(run) == picks(first) for run in runs)};"
        f" {len(kernels)} kernels, of which {shared} share another's times"
    )
    store = Path(caches.environment["KSCRIPT_CACHE_DIR"], "store.sqlite")
    resume(caches, folder, len(rows_in(store)))


def dispatched(caches: Caches, results: Path) -> list[str]:
    """What the exported C returns for each size."""
    caches.run(KSCRIPT, "export", results, "--out", caches.folder / "picks.h")
    form = ",".join(f"{name}=%d" for name in PARAMS)
    fields = ", ".join(f"c->{name}" for name in PARAMS)
    calls = "".join(f'c = rmsnorm_dispatch({n}); printf("{form}\\n", {fields});' for n in UNSEEN)
    source, program = caches.folder / "main.c", caches.folder / "main"
    main = f"int main(void) {{ const rmsnorm_config *c; {calls} }}"
    source.write_text(f'#include <stdio.h>\n#include "picks.h"\n{main}')
    caches.run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", source, "-o", program)
    return caches.run(program).stdout.split()


def dispatch(inputs: Inputs) -> None:
    print(f"rmsnorm over {RANGE}, against the best of a full sweep at sizes that are not hints")
    caches, chosen = inputs.caches(), {}
    for mode in ("hints", "max"):
        run = caches.kscript("profile_graph", RMSNORM, "--shape", RANGE, "--dynamic", mode)
        describe(f"--dynamic {mode}", run)
        chosen[mode] = dispatched(caches, caches.folder / "results.json")
        for row in run.report["kernels"][0]["dispatch"]:
            print("    {min}..{max}".format(**row["ranges"]["rows"]), key_of(row["config"]))
    module = (RMSNORM, "--shape", "rows=" + ",".join(map(str, UNSEEN)))
    listed = {}
    for i, kernel in enumerate(caches.kscript("sweep_configs", *module).report["kernels"]):
        listed[i] = [("best", key_of(config)) for config in leaders(kernel)]
        listed[i] += [("default", key_of(kernel["default"]))]
        listed[i] += [(mode, configs[i]) for mode, configs in chosen.items()]
    times = time_together(inputs, caches, listed, module).values()
    for name in (*chosen, "default"):
        gaps = [of[name] / min(of.values()) for of in times]
        each = " ".join(f"{gap - 1:.1%}" for gap in gaps)
        print(f"  {name:8} {statistics.geometric_mean(gaps) - 1:6.2%} slower: {each}")


def store(inputs: Inputs) -> None:
    print(f"One look-up among {MILLION:,} measurements, by a new process")
    caches = inputs.caches()
    path, script = caches.folder / "store.sqlite", HERE / "large_store.lua"
    key = caches.run(KSCRIPT, script, path, MILLION // CONFIGS_EACH, CONFIGS_EACH).stdout.split()
    runs = [caches.run(KSCRIPT, script, path, "find", *key) for _ in range(REPEATS)]
    whole = statistics.median(run.seconds for run in runs)
    own = statistics.median(float(run.stdout) for run in runs)
    cache = caches.folder / "cache.json"
    entry = {"THREADS": 256, "VEC": 8, "time": 0.0143}
    cache.write_text(json.dumps({"cache": {str(n): entry for n in range(MILLION)}}))
    peer = caches.python(
        "-c", "import json, sys; json.load(open(sys.argv[1]))['cache']['7']", cache
    )
    print(f"  a JSON cache, as Kernel Tuner keeps {peer.seconds * 1e3:8.1f} ms")
    print(
        f"  the store, of {path.stat().st_size / 1e6:.0f} MB {whole * 1e3:20.1f} ms"
        f"  {peer.seconds / whole:.0f}x; opening and finding take {own * 1e3:.1f} ms of that"
    )


def ray(inputs: Inputs) -> None:
    print("Sweeping rmsnorm through a Ray cluster of this machine, and without")
    caches = inputs.caches()
    if subprocess.run([sys.executable, "-c", "import ray"], env=caches.environment).returncode:
        return print("  skipped; this Python has no Ray")
    local, results = caches.kscript("sweep_configs", RMSNORM), caches.folder / "ray.json"
    words = [KSCRIPT, "sweep_configs", RMSNORM, "--json", results, "--ray"]
    command = shlex.join(map(str, words)) + " $CLUSTER"
    node = f"--node={len(os.sched_getaffinity(0))},1"
    inputs.caches().python(ROOT / "tests" / "ray_cluster.py", caches.folder, command, node)
    report = json.loads(results.read_text())
    pairs = list(zip(local.results(), report["kernels"][0]["results"], strict=True))
    gaps = [abs(there["time_us"] / here["time_us"] - 1) for here, there in pairs]
    print(
        f"  {report['seconds']['total']:.2f} s on Ray and {local.report['seconds']['total']:.2f} s"
        f" without, with empty caches; {len(pairs)} configs, whose times differ by"
        f" {statistics.median(gaps):.2%} (median) and {max(gaps):.1%} at most"
    )
