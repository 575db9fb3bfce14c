"""The benchmarks of `optimize`: its gains against PyTorch's profiler, and its false alarms."""

import contextlib
import json
import re
import shlex
import statistics
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from harness import ROOT, Caches
from inputs import HERE, Inputs

COLUMNS = 100
PEERS = 2  # processes on each side, since Inductor does not choose alike in all
PEER_ROUNDS = 4
REPEATS = 10


def workloads(inputs: Inputs) -> dict[str, list[object]]:
    shared = inputs.shared / "workloads"
    models = ("qwen_decode", "vit_train", "convnext_dynamic")
    return {
        **{name: [shared / "models.py", name] for name in models},
        "fla_step": [shared / "fla_step.py"],
        "flux": [ROOT / "examples" / "flux" / "bench.py", "--random-weights", "--eager-vae"],
    }


def installed(caches: Caches) -> Path:
    """The bin/ of a new virtual environment that has the wheel, and sees this Python's packages."""
    venv = caches.folder / "venv"
    wheel = max((ROOT / "build").glob("kscript-*.whl"), key=lambda path: path.stat().st_mtime)
    caches.python("-m", "venv", "--without-pip", venv)
    caches.python("-m", "pip", "--python", venv / "bin/python", "install", "--no-index", wheel)
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "machine.pth").write_text(sysconfig.get_path("purelib") + "\n")
    del caches.environment["KSCRIPT_PYTHON"]
    return venv / "bin"


def on_terminal(caches: Caches, *command: object) -> tuple[list[str], float]:
    """The lines that it leaves on a terminal, and its seconds."""
    line = f"stty cols {COLUMNS} rows 50; {shlex.join(map(str, command))}"
    caches.environment["TERM"] = "xterm"
    run = caches.run("script", "-qefc", line, caches.folder / "screen")
    screen = (caches.folder / "screen").read_bytes().decode()
    plain = re.sub(r"\x1b\[[\d;]*[a-zA-Z]", "", screen).split("\n")[1:-2]  # script's own lines go
    return [line.removesuffix("\r").rpartition("\r")[2] for line in plain], run.seconds


def profiled_gain(caches: Caches, python: Path, picks: Path, script: list[object]) -> float:
    """All the processes stay loaded, and take turns."""
    with contextlib.ExitStack() as stack:
        peers: list[Any] = []
        for given in ["-", picks] * PEERS:
            words = list(map(str, [python, HERE / "step_peer.py", given, *script]))
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            peer = subprocess.Popen(words, env=caches.environment, text=True, **pipes)
            peers.append(stack.enter_context(peer))
        if any(peer.stdout.readline() != "ready\n" for peer in peers):
            raise RuntimeError("a profiled run failed")
        times: list[list[float]] = [[], []]
        for turn in range(PEER_ROUNDS):
            for i, peer in list(enumerate(peers))[:: -1 if turn % 2 else 1]:
                print(file=peer.stdin, flush=True)
                times[i % 2].append(float(peer.stdout.readline()))
    return 1 - statistics.fmean(times[1]) / statistics.fmean(times[0])


def optimize_one(caches: Caches, name: str, script: list[object], *options: object) -> None:
    programs = installed(caches)
    folder, path = caches.folder / "kernels", caches.folder / "proof.json"
    words = ("optimize", "--out", folder, "--json", path, *options, "--", programs / "python")
    lines, seconds = on_terminal(caches, programs / "kscript", *words, *script)
    proof = json.loads(path.read_text())
    low, high = proof["turns"]["gain_interval"]
    by_profiler = profiled_gain(caches, programs / "python", folder / "kscript_picks.py", script)
    print(
        f"  {name:17}{proof['gpu_us_before'] / 1000:9.2f} to {proof['gpu_us_after'] / 1000:.2f} ms,"
        f" a gain of {proof['turns']['gain']:.2%} ({low:.2%} to {high:.2%}),"
        f" {'clear' if proof['gain_is_clear'] else 'not clear'}; the profiler: {by_profiler:.2%}"
    )
    print(
        f"  {'':17}{len(proof['applied'])} picks applied, {len(proof['missed'])} missed and"
        f" {len(proof['left_out'])} left out; outputs differ by up to"
        f" {proof['outputs'][0]['difference']:.2g}; tuning took {proof['tuning_seconds']:.1f} s of"
        f" {seconds:.0f} s; the widest line has {max(map(len, lines))} characters"
    )


def optimize(inputs: Inputs) -> None:
    print(f"optimize from the wheel, with empty caches, on a terminal of {COLUMNS} columns")
    for name, script in workloads(inputs).items():
        if Path(str(script[0])).is_file():
            optimize_one(inputs.caches(), name, script)
        else:
            print(f"  {name}: skipped; it needs the shared workloads")


def settings(inputs: Inputs) -> None:
    print("optimize --settings on a small ConvNeXt's training, with empty caches")
    caches = inputs.caches()
    programs = installed(caches)
    options = ("--out", caches.folder / "kernels", "--settings", "--rounds", 3)
    script = (programs / "python", HERE / "convnext_steps.py")
    lines, seconds = on_terminal(caches, programs / "kscript", "optimize", *options, "--", *script)
    print(*lines, f"It took {seconds:.0f} s.", sep="\n")


def no_gain(inputs: Inputs) -> None:
    print("optimize with a budget of one config, so that each pick is the default")
    caches = inputs.caches()
    programs = installed(caches)
    folder, path = caches.folder / "kernels", caches.folder / "proof.json"
    options = ("--out", folder, "--json", path, "--budget", 1)
    script = (programs / "python", ROOT / "tests" / "programs" / "steps.py", "slow")
    for _ in range(REPEATS):
        run = caches.run(programs / "kscript", "optimize", *options, "--", *script)
        kernels = json.loads((folder / "tuned.json").read_text())["kernels"]
        if any(kernel["best"] != kernel["default"] for kernel in kernels):
            raise RuntimeError("a pick differs from its kernel's default")
        proof = json.loads(path.read_text())
        low, high = proof["turns"]["gain_interval"]
        print(
            f"  {len(proof['applied'])} picks applied; {proof['turns']['gain']:+.3%} ({low:+.3%} to"
            f" {high:+.3%}); {'CLAIMED' if proof['gain_is_clear'] else 'no gain claimed'};"
            f" {run.seconds:.0f} s",
            flush=True,
        )
