"""What the benchmarks work on, and how they print a time."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import KSCRIPT, Caches, Run

HERE = Path(__file__).parent
FLUX = Path("inductor", "flux")


@dataclass
class Inputs:
    scratch: Path
    inductor: Path | None
    recorded: Path
    full_sweep: tuple[Caches, Run] | None = None  # of `inductor`, once a part has made it

    def caches(self) -> Caches:
        return Caches(self.scratch)

    def module(self) -> Path:
        """A copy of the largest compiled module, where running it leaves the original alone."""
        assert self.inductor
        modules = [p for p in self.inductor.glob("??/*.py") if "async_compile" in p.read_text()]
        return Path(shutil.copy(max(modules, key=lambda path: path.stat().st_size), self.scratch))

    def gpu_name(self) -> str:
        return self.caches().run(KSCRIPT, "-e", "print(ks.device().name)").stdout.strip()


def key_of(config: dict[str, Any]) -> str:
    return ",".join(f"{name}={config[name]}" for name in sorted(config))


def row(label: str, seconds: float, counts: tuple[int, int], peer: float | None = None) -> None:
    ratio = f"  {peer / seconds:5.1f}x" if peer else ""
    print(f"  {label:38}{seconds:7.2f} s  {counts[0]:3} kernels {counts[1]:5} configs{ratio}")
