"""Compiles and profiles a diffusion transformer's block: model_peer.py MODE OUTPUTS [PICKS.py]

It prints each Triton kernel's config, time and block size, and how often Inductor timed it. The
first run saves its output to OUTPUTS, and later ones say how far from it theirs is.
"""

import json
import runpy
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import torch
from torch._inductor.runtime.triton_heuristics import CachingAutotuner
from torch.nn import functional

TOKENS, HEADS, HEAD = 4096, 16, 128
WIDTH = HEADS * HEAD
RUNS = 30


def block(x: Any, mood: Any, angles: Any, weights: list[Any]) -> Any:
    def modulated(x: Any, row: int) -> Any:
        return functional.layer_norm(x, (WIDTH,)) * (1 + mood[row]) + mood[row + 1]

    def rotated(x: Any) -> Any:
        x = functional.rms_norm(x, (HEAD,), eps=1e-6).float()
        even, odd = x.unflatten(-1, (-1, 2)).unbind(-1)
        return (x * angles[0] + torch.stack([-odd, even], -1).flatten(-2) * angles[1]).bfloat16()

    q, k, v = ((modulated(x, 0) @ w).view(1, -1, HEADS, HEAD).transpose(1, 2) for w in weights[:3])
    mixed = functional.scaled_dot_product_attention(rotated(q), rotated(k), v)
    x = x + mood[2] * (mixed.transpose(1, 2).reshape(-1, WIDTH) @ weights[3])
    gate, value = (modulated(x, 3) @ w for w in weights[4:6])
    return x + mood[5] * ((functional.gelu(gate, approximate="tanh") * value) @ weights[6])


def arguments() -> tuple[Any, ...]:
    torch.manual_seed(0)
    with torch.device("cuda"):
        x, mood = torch.randn(TOKENS, WIDTH).bfloat16(), torch.randn(6, WIDTH).bfloat16() / 4
        turns = torch.rand(TOKENS, HEAD // 2).repeat_interleave(2, -1) * 2 * torch.pi
        weights = [(torch.randn(WIDTH, WIDTH) / WIDTH**0.5).bfloat16() for _ in range(7)]
    return x, mood, torch.stack([turns.cos(), turns.sin()]), weights


def watch(method: str, note: Any) -> None:
    """Calls `note` with a kernel and its name after each call of one of its methods."""
    original = getattr(CachingAutotuner, method)

    def watched(kernel: Any, *args: Any, **named: Any) -> Any:
        value = original(kernel, *args, **named)
        note(kernel, kernel.inductor_meta.get("kernel_name"))
        return value

    setattr(CachingAutotuner, method, watched)


def launches(run: Any) -> dict[str, list[Any]]:
    """The profiler's records, by the kernel's name."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(RUNS):
            run()
            torch.cuda.synchronize()
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        profile.export_chrome_trace(f"{folder}/trace.json")
        for event in json.loads(Path(folder, "trace.json").read_text())["traceEvents"]:
            if event.get("cat") == "kernel":
                found[event["name"]].append(event)
    return found


def main(mode: str, outputs: str, picks_file: str | None = None) -> None:
    picks = runpy.run_path(picks_file) if picks_file else None
    configs: dict[str, Any] = {}
    timings: Counter[str] = Counter()
    watch("run", lambda kernel, name: configs.update({name: kernel.launchers[0].config}))
    watch("bench", lambda _, name: timings.update([name]))
    compiled, given = torch.compile(block, mode=mode), arguments()
    for _ in range(RUNS):
        output = compiled(*given).float()
    if not Path(outputs).exists():
        torch.save(output, outputs)
    first = torch.load(outputs)
    kernels = {
        name: {
            "config": {**configs[name].kwargs, "num_warps": configs[name].num_warps},
            "threads": events[0]["args"]["block"][0],
            "time_us": statistics.median(event["dur"] for event in events) * len(events) / RUNS,
            "timings": timings[name],
        }
        for name, events in launches(lambda: compiled(*given)).items()
        if name in configs
    }
    error = float((output - first).norm() / first.norm())
    print(json.dumps({"kernels": kernels, "error": error, "status": picks and picks["status"]()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
