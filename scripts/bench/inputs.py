"""What the benchmarks work on, and how they print a time."""

import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import KSCRIPT, Caches, Run

HERE = Path(__file__).parent
FLUX = Path("inductor", "flux")
L2_STATES = ("model", "cold")
LEADERS = 5  # of a full sweep, timed again; the fastest of them then is its best


@dataclass
class Inputs:
    scratch: Path
    given: Path | None  # Inductor's output, in place of the samples
    shared: Path
    earlier: Path | None = None  # another build of kscript
    sources: Path | None = None  # the checkouts of public CUDA projects
    full_sweep: tuple[Caches, Run] | None = None  # of `inductor`, once a part has made it
    flux_caches: Caches | None = None  # that hold examples/flux compiled, and its picks; likewise

    @property
    def samples(self) -> Path:
        return self.shared / "inductor"

    @property
    def recorded(self) -> Path:
        return self.shared / "recorded"

    @property
    def inductor(self) -> Path:
        return self.given or self.shared / FLUX

    def caches(self) -> Caches:
        return Caches(self.scratch)

    def modules(self, folder: Path) -> list[Path]:
        """Copies of the compiled modules, where running them leaves the originals alone."""
        modules = [path for path in folder.glob("??/*.py") if "async_compile" in path.read_text()]
        return [Path(shutil.copyfile(path, self.scratch / path.name)) for path in modules]

    def module(self) -> Path:
        return max(self.modules(self.inductor), key=lambda path: path.stat().st_size)

    def gpu_name(self) -> str:
        name = "print((ks.devices()[1] or { name = 'no GPU' }).name)"
        return self.caches().run(KSCRIPT, "-e", name).stdout.strip()


def key_of(config: dict[str, Any]) -> str:
    return ",".join(f"{name}={config[name]}" for name in sorted(config))


def differences(pairs: list[tuple[float, float]]) -> str:
    """How far each kernel's time is from its true one."""
    gaps = [abs(time / truth - 1) for time, truth in pairs]
    median, worst = statistics.median(gaps), max(gaps)
    return f"{len(gaps)} kernels differ by {median:.1%} (median), {worst:.1%} (worst)"


def leaders(kernel: dict[str, Any]) -> list[dict[str, Any]]:
    timed = [r for r in kernel["results"] if r["status"] == "ok" and "same_as" not in r]
    return [r["config"] for r in sorted(timed, key=lambda r: r["time_us"])[:LEADERS]]


def time_together(
    inputs: Inputs,
    caches: Caches,
    listed: dict[int, list[tuple[str, str]]],
    module: tuple[object, ...] = (),
) -> dict[int, dict[str, float]]:
    """Times labelled configs in turns, by each kernel's position. A label gets its least time."""
    listing = inputs.scratch / "configs.txt"
    lines = (f"{i + 1} {label} {config}\n" for i, own in listed.items() for label, config in own)
    listing.write_text("".join(lines))
    run = caches.run(
        KSCRIPT, HERE / "time_together.lua", *(module or [inputs.inductor]), "--configs", listing
    )
    times: dict[int, dict[str, float]] = {}
    for position, label, time in map(str.split, run.stdout.splitlines()):
        own = times.setdefault(int(position) - 1, {})
        own[label] = min(float(time), own.get(label, float("inf")))
    return times


def row(label: str, seconds: float, counts: tuple[int, int], peer: float | None = None) -> None:
    ratio = f"  {peer / seconds:5.1f}x" if peer else ""
    print(f"  {label:38}{seconds:7.2f} s  {counts[0]:3} kernels {counts[1]:5} configs{ratio}")
