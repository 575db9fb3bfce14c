"""Makes torch.compile and Triton launch tuned configs. Import it before any kernel is compiled.

KSCRIPT_PICKS takes these words, with commas between them:
  report    print, at exit, which picks were applied and which were missed
  nearest   give a Triton kernel the pick of the nearest size, where its own size has none
  off       do nothing
"""

import atexit
import importlib
import os
import sys
import warnings
from typing import Any

# For Inductor's kernels, by their fingerprints.
PICKS: dict[str, dict[str, Any]] = {}

# For the kernels that the program launches through Triton itself.
JIT_PICKS: list[dict[str, Any]] = []

# Inductor's settings that the kernels were generated with.
SETTINGS: dict[str, Any] = {}

from ..releases.fingerprint import fingerprint
from ..releases.jit_pinning import pin_launches
from ..releases.kernel_source import KernelSource, NoKernel
from ..releases.pinning import TRIAL_NAME, rewrite_kernels, with_config
from ..releases.settings import change_settings
from .jit_picks import CHANGED_CODE, JitPicks

_settings = os.environ.get("KSCRIPT_PICKS", "").replace(",", " ").split()
_applied: dict[str, str] = {}  # the kernel's name in this process, by fingerprint
_refused: dict[str, str] = {}  # the reason, by fingerprint
_unknown: dict[str, str] = {}  # the names of kernels that have no pick
REFUSED_SETTINGS: dict[str, str] = {}  # the reason, by name


def _wrong_gpu(pick: dict[str, Any], index: int | None = None) -> str | None:
    """A pick is kept on another GPU of the same architecture, where it is likely to be as good."""
    import torch

    gpu = torch.cuda.get_device_properties(index)
    if gpu.name == pick["gpu"]:
        return None
    reason = f"tuned on {pick['gpu']}, and this is {gpu.name}"
    is_alike = pick["arch"].rstrip("af") == f"sm_{gpu.major}{gpu.minor}"
    warnings.warn(f"picks {reason}, are {'still' if is_alike else 'not'} used", stacklevel=1)
    return None if is_alike else reason


_jit = JitPicks(JIT_PICKS, _wrong_gpu)


def _other_releases() -> list[str]:
    tuned = {("PyTorch", "torch", pick["torch"]) for pick in PICKS.values()}
    tuned |= {("Triton", "triton", pick["triton"]) for pick in JIT_PICKS}
    differences = []
    for title, package, version in sorted(tuned):
        running = importlib.import_module(package).__version__
        if version.split("+")[0] != running.split("+")[0]:
            differences.append(f"tuned with {title} {version}, and this is {running}")
    return differences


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


def use_nearest() -> None:
    """Does what KSCRIPT_PICKS=nearest does. Call it before the first launch."""
    _jit.takes_nearest = True


def _label(key: str) -> str:
    """Kernels of different graphs can have one name."""
    name = str(PICKS[key]["name"])
    is_shared = sum(pick["name"] == name for pick in PICKS.values()) > 1
    return f"{name} ({key[:8]})" if is_shared else _applied.get(key, name)


def status() -> dict[str, Any]:
    """So far: the config of each kernel that got one; why each other pick was missed; and the
    kernels that have no pick, which are tuned as usual."""
    never = "no kernel with its code was compiled"
    applied = {_label(key): PICKS[key]["config"] for key in _applied}
    missed = {_label(key): _refused.get(key, never) for key in PICKS if key not in _applied}
    return {
        "applied": applied | _jit.applied,
        "missed": missed | _jit.missed(),
        "unpicked": sorted({*_unknown.values(), *_jit.unpicked} - {TRIAL_NAME}),
    }


def _counts() -> str:
    return f"{len(_applied) + len(_jit.applied)} of {len(PICKS) + len(JIT_PICKS)} picks applied"


def report() -> str:
    now = status()
    lines = [_counts()]
    lines += [f"  missed {name}: {reason}" for name, reason in now["missed"].items()]
    lines += [f"  no pick for {name}" for name in now["unpicked"]]
    lines += [f"  {difference}" for difference in _other_releases()]
    return "\n".join(lines)


def _at_exit() -> None:
    """Picks that an upgrade or an edit has left behind are reported without being asked for."""
    are_stale = _unknown and len(_applied) < len(PICKS) and _other_releases()
    edited = [label for label, reason in _jit.missed().items() if reason == CHANGED_CODE]
    if "report" in _settings:
        print(report(), file=sys.stderr)
    elif are_stale:
        print(f"kscript: {_counts()}: they were {are_stale[0]}; tune again", file=sys.stderr)
    elif edited:
        changed = f"the code of {edited[0]} has changed"
        print(f"kscript: {_counts()}: {changed}; tune again", file=sys.stderr)


if "off" not in _settings:
    if "nearest" in _settings:
        use_nearest()
    REFUSED_SETTINGS.update(change_settings(SETTINGS))
    for _name, _reason in REFUSED_SETTINGS.items():
        warnings.warn(f"kscript: {_name} is not set: {_reason}", stacklevel=1)
    if PICKS:
        rewrite_kernels(_pinned)
    if JIT_PICKS:
        pin_launches(_jit.choose)
    atexit.register(_at_exit)
