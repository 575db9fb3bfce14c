"""Makes torch.compile launch tuned configs. Import it before anything is compiled.

KSCRIPT_PICKS=report   print, at exit, which picks were applied and which were missed
KSCRIPT_PICKS=off      do nothing
"""

import atexit
import os
import sys
import warnings
from typing import Any

# By the kernel's fingerprint.
PICKS: dict[str, dict[str, Any]] = {}

from ..releases.fingerprint import fingerprint
from ..releases.kernel_source import KernelSource, NoKernel
from ..releases.pinning import TRIAL_NAME, rewrite_kernels, with_config

_applied: dict[str, str] = {}  # the kernel's name in this process, by fingerprint
_refused: dict[str, str] = {}  # the reason, by fingerprint
_unknown: dict[str, str] = {}  # the names of kernels that have no pick


def _wrong_gpu(pick: dict[str, Any], index: int | None) -> str | None:
    """A pick is kept on another GPU of the same architecture, where it is likely to be as good."""
    import torch

    gpu = torch.cuda.get_device_properties(index)
    if gpu.name == pick["gpu"]:
        return None
    reason = f"tuned on {pick['gpu']}, and this is {gpu.name}"
    is_alike = pick["arch"].rstrip("af") == f"sm_{gpu.major}{gpu.minor}"
    warnings.warn(f"picks {reason}, are {'still' if is_alike else 'not'} used", stacklevel=1)
    return None if is_alike else reason


def _other_releases() -> list[str]:
    import torch

    running = torch.__version__.split("+")[0]
    tuned = sorted({pick["torch"] for pick in PICKS.values()})
    return [
        f"tuned with PyTorch {version}, and this is {torch.__version__}"
        for version in tuned
        if version.split("+")[0] != running
    ]


def _pinned(name: str, text: str) -> str:
    try:
        source = KernelSource(text)
    except (NoKernel, SyntaxError):
        _unknown[name] = name
        return text
    key = fingerprint(source)
    if key not in PICKS:
        _unknown[key] = name
    elif reason := _wrong_gpu(PICKS[key], source.device("index")):
        _refused[key] = reason
    elif source.listed and source.position_of(PICKS[key]["config"]) is None:
        _refused[key] = "its config is no longer among those of the kernel's @triton.autotune"
    else:
        _applied[key] = name
        return with_config(source, PICKS[key]["config"])
    return text


def status() -> dict[str, Any]:
    """So far: the config of each kernel that got one; why each other pick was missed; and the
    kernels that have no pick, which Inductor tunes as usual."""
    never = "no kernel with its code was compiled"
    return {
        "applied": {name: PICKS[key]["config"] for key, name in _applied.items()},
        "missed": {
            pick["name"]: _refused.get(key, never)
            for key, pick in PICKS.items()
            if key not in _applied
        },
        "unpicked": sorted(set(_unknown.values()) - {TRIAL_NAME}),
    }


def report() -> str:
    now = status()
    lines = [f"{len(_applied)} of {len(PICKS)} picks applied"]
    lines += [f"  missed {name}: {reason}" for name, reason in now["missed"].items()]
    lines += [f"  no pick for {name}" for name in now["unpicked"]]
    lines += [f"  {difference}" for difference in _other_releases()]
    return "\n".join(lines)


def _at_exit() -> None:
    """Picks that an upgrade of PyTorch has left behind are reported without being asked for."""
    are_stale = _unknown and len(_applied) < len(PICKS) and _other_releases()
    if os.environ.get("KSCRIPT_PICKS") == "report":
        print(report(), file=sys.stderr)
    elif are_stale:
        counts = f"{len(_applied)} of {len(PICKS)} picks applied"
        print(f"kscript: {counts}: they were {are_stale[0]}; tune again", file=sys.stderr)


if PICKS and os.environ.get("KSCRIPT_PICKS") != "off":
    rewrite_kernels(_pinned)
    atexit.register(_at_exit)
