"""Makes torch.compile launch tuned configs. Import it before anything is compiled.

    KSCRIPT_PICKS=report   print, at exit, which picks were applied and which were missed
    KSCRIPT_PICKS=off      do nothing

Inductor hands each kernel's source to AsyncCompile.triton, whether it has just generated the source
or found it in a cache. There, a kernel that has a pick gets Inductor's own `fixed_config` decorator
in place of its heuristics, so it is neither autotuned nor searched by coordinate descent. Caches
are keyed on the source, so a process without this file never sees a pick.
"""

import ast
import atexit
import hashlib
import os
import sys
import warnings
from typing import Any

# By the kernel's fingerprint.
PICKS: dict[str, dict[str, Any]] = {}

_applied: dict[str, str] = {}  # the kernel's name in this process, by fingerprint
_refused: dict[str, str] = {}  # the reason, by fingerprint
_unknown: dict[str, str] = {}  # the names of kernels that have no pick


class Source:
    """The source of one of Inductor's kernels."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.function, self.decorator = next(
            (function, decorator)
            for function in ast.parse(text).body
            if isinstance(function, ast.FunctionDef)
            for decorator in function.decorator_list
            if isinstance(decorator, ast.Call)
            and ast.unparse(decorator.func).startswith("triton_heuristics.")
        )
        self.arguments = {word.arg: word.value for word in self.decorator.keywords}

    def _text_of(self, node: ast.AST | None) -> str:
        return (ast.get_source_segment(self.text, node) or "") if node else ""

    def _meta(self, name: str) -> ast.AST | None:
        meta = self.arguments.get("triton_meta")
        items = zip(meta.keys, meta.values, strict=True) if isinstance(meta, ast.Dict) else ()
        return next((value for key, value in items if getattr(key, "value", None) == name), None)

    def fingerprint(self) -> str:
        """Covers the code, types and sizes; not the name or the settings, which vary by mode."""
        code = self._text_of(self.function).replace(self.function.name, "", 1)
        nodes = self.decorator.func, self.arguments.get("size_hints"), self._meta("signature")
        facts = [code, *map(self._text_of, (*nodes, self._meta("constants")))]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:32]

    def device_index(self) -> int | None:
        words = getattr(self._meta("device"), "keywords", ())
        return next((ast.literal_eval(word.value) for word in words if word.arg == "index"), None)

    def with_config(self, config: dict[str, int]) -> str:
        triton_meta, inductor_meta = (
            self._text_of(self.arguments[name]) for name in ("triton_meta", "inductor_meta")
        )
        fixed = (
            f"triton_heuristics.fixed_config(config={config!r}, filename=__file__, "
            f"triton_meta={triton_meta}, "
            f"inductor_meta={{**{inductor_meta}, 'coordinate_descent_tuning': False}})"
        )
        return self.text.replace(self._text_of(self.decorator), fixed, 1)


def _objection(pick: dict[str, Any], index: int | None) -> str | None:
    """A pick is kept on another GPU of the same architecture, where it is likely to be as good."""
    import torch

    gpu = torch.cuda.get_device_properties(index)
    if gpu.name == pick["gpu"]:
        return None
    reason = f"tuned on {pick['gpu']}, and this is {gpu.name}"
    is_alike = pick["arch"].rstrip("af") == f"sm_{gpu.major}{gpu.minor}"
    warnings.warn(f"picks {reason}, are {'still' if is_alike else 'not'} used", stacklevel=1)
    return None if is_alike else reason


def _pinned(name: str, text: str) -> str:
    try:
        source = Source(text)
    except (StopIteration, SyntaxError):
        return text
    key = source.fingerprint()
    if key not in PICKS:
        _unknown[key] = name
    elif reason := _objection(PICKS[key], source.device_index()):
        _refused[key] = reason
    else:
        _applied[key] = name
        return source.with_config(PICKS[key]["config"])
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
        "unpicked": sorted(set(_unknown.values()) - {"triton_"}),  # a trial fusion's name
    }


def report() -> str:
    import torch

    now = status()
    lines = [f"{len(_applied)} of {len(PICKS)} picks applied"]
    lines += [f"  missed {name}: {reason}" for name, reason in now["missed"].items()]
    lines += [f"  no pick for {name}" for name in now["unpicked"]]
    for version in {pick["torch"] for pick in PICKS.values()}:
        if version.split("+")[0] != torch.__version__.split("+")[0]:
            lines.append(f"  tuned with PyTorch {version}, and this is {torch.__version__}")
    return "\n".join(lines)


def _install() -> None:
    from torch._inductor.async_compile import AsyncCompile

    original = AsyncCompile.triton

    def triton(self: Any, kernel_name: str, source_code: str, *rest: Any, **named: Any) -> Any:
        return original(self, kernel_name, _pinned(kernel_name, source_code), *rest, **named)

    AsyncCompile.triton = triton
    if os.environ.get("KSCRIPT_PICKS") == "report":
        atexit.register(lambda: print(report(), file=sys.stderr))


if PICKS and os.environ.get("KSCRIPT_PICKS") != "off":
    _install()
