"""FLUX.1 end to end: the example's walk-through, and then each way of tuning it, in turns."""

import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness import ROOT, Caches
from inputs import HERE, Inputs

ROUNDS = 12
FLAGS = ("--random-weights", "--eager-vae")
AUTOTUNED = "max-autotune-no-cudagraphs"


class Peer:
    """A process that keeps the model loaded. `under` is a command to run it with."""

    def __init__(self, caches: Caches, *flags: object, under: Sequence[object] = ()) -> None:
        words = (*under, sys.executable, HERE / "flux_peer.py", *flags, *FLAGS)
        self.process = subprocess.Popen(
            [str(word) for word in words],
            env=caches.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def tell(self, method: str) -> None:
        print(method, file=self.process.stdin, flush=True)

    def answer(self) -> Any:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise RuntimeError(f"{self.process.args!r} has ended")
        return json.loads(line)

    def close(self) -> None:
        self.process.communicate()


def warm(peers: Sequence[Peer]) -> list[Any]:
    for peer in peers:
        peer.tell("warm")
    return [peer.answer() for peer in peers]


def in_turns(turns: Sequence[tuple[Peer, str]]) -> list[list[Any]]:
    """Each one's answers. The order is shuffled, since a run leaves the GPU hotter for the next."""
    answers: list[list[Any]] = [[] for _ in turns]
    for seed in range(ROUNDS):
        for i in random.Random(seed).sample(range(len(turns)), len(turns)):
            turns[i][0].tell(turns[i][1])
            answers[i].append(turns[i][0].answer())
    return answers


def spread(values: Sequence[float]) -> str:
    low, _, high = statistics.quantiles(values)
    return f"{statistics.median(values):8.1f} ({low:.1f}-{high:.1f})"


class WalkThrough:
    """The commands in the example's README, as they are written, with every cache empty."""

    def __init__(self, inputs: Inputs, is_autotuned: bool) -> None:
        text = (ROOT / "examples" / "flux" / "README.md").read_text()
        walk_through = text.partition("## Walk-through")[2]
        default, steps, autotuned, trace = re.findall(r"(?s)```sh\n(.*?)```", walk_through)
        self.caches, settings = inputs.caches(), autotuned if is_autotuned else default
        self.caches.environment |= dict(re.findall(r"(\w+)=(\S+)", settings))
        self.caches.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.mode, self.folder = self.caches.environment["MODE"], self.caches.folder
        for name in ("build", "recipes", "examples"):
            (self.folder / name).symlink_to(ROOT / name)
        print(f"the walk-through, with {self.mode}")
        capture, *rest = (steps + trace).splitlines()
        self.seconds = dict([self._run(capture)])
        self.inductors_seconds = self._recorded_seconds()  # later runs tune some kernels again
        self.seconds.update(map(self._run, rest))

    def _run(self, line: str) -> tuple[str, float]:
        run = self.caches.run("bash", "-c", f'cd "$0" && {line} 2>&1', self.folder)
        name = (re.findall(r"recipes/(\w+)", line) or ["run again"])[0]
        (self.folder / f"{name}.log").write_text(run.stdout)
        said = re.findall(
            r"(?m)^(?:.* steps/s.*|.* picks applied|total of .*|kscript: .*)$", run.stdout
        )
        print(f"  {name:10}{run.seconds:7.1f} s  " + "\n      ".join(said), flush=True)
        return name, run.seconds

    def _recorded_seconds(self) -> float:
        """What Inductor itself recorded for choosing the configs; not for choosing templates."""
        paths = Path(self.caches.environment["TORCHINDUCTOR_CACHE_DIR"]).glob("??/*.best_config")
        return float(sum(json.loads(path.read_text())["time_taken_ms"] for path in paths) / 1000)

    def peer(self, *flags: object) -> Peer:
        return Peer(self.caches, *flags, "--mode", self.mode)


def difference(sample: list[float], reference: list[float]) -> float:
    return math.dist(sample, reference) / math.hypot(*reference)


def compare(walks: list[WalkThrough], stack: ExitStack) -> None:
    rows: list[tuple[str, Peer, float | None]] = []
    for walk in walks:
        own = "Inductor's coordinate descent" if walk.mode == AUTOTUNED else "Inductor's defaults"
        picked = walk.peer("--picks", walk.folder / "kscript_picks.py")
        rows.append((f"{walk.mode}: {own}", walk.peer(), walk.inductors_seconds))
        rows.append((f"{walk.mode}: kscript's picks", picked, walk.seconds["tune"]))
    rows.append((f"{AUTOTUNED}: Inductor's defaults", walks[-1].peer("--no-descent"), None))
    peers = [peer for _, peer, _ in rows]
    for peer in peers:
        stack.callback(peer.close)
    # The last one overwrites the descent's cached configs, so the others must have read them.
    warmed = warm(peers[:-1]) + warm(peers[-1:])
    steps = in_turns([(peer, "step_us") for peer in peers])
    profiles = in_turns([(peer, "profile") for peer in peers])

    def time_in(prefix: str, rounds: list[Any]) -> list[float]:
        return [
            sum(us for name, (_, us) in one.items() if re.match(prefix, name)) for one in rounds
        ]

    print(f"us in a step, in turns: the median of {ROUNDS} rounds, and the quartiles")
    for i, (label, _, seconds) in enumerate(rows):
        print(
            f"  {label}\n    Triton {spread(time_in('triton_', profiles[i]))},"
            f" without templates {spread(time_in('triton_(?!tem)', profiles[i]))};"
            f" step {spread(steps[i])}; tuning {seconds or warmed[i]['tuning_seconds']:.1f} s;"
            f" the image differs by {difference(warmed[i]['sample'], warmed[0]['sample']):.1e}"
        )


def flux(inputs: Inputs) -> None:
    walks = [WalkThrough(inputs, is_autotuned) for is_autotuned in (False, True)]
    inputs.flux_caches = walks[0].caches
    with ExitStack() as stack:
        compare(walks, stack)
