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

OPTIONS = ("num_warps", "num_stages")
WARP_ROLES = ("num_consumer_groups", "num_buffers_warp_spec")

_applied: dict[str, str] = {}  # the kernel's name in this process, by fingerprint
_refused: dict[str, str] = {}  # the reason, by fingerprint
_unknown: dict[str, str] = {}  # the names of kernels that have no pick


def without_options(config: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in config.items() if name not in OPTIONS + WARP_ROLES}


def _items(node: ast.AST | None) -> dict[Any, ast.expr]:
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {getattr(key, "value", None): value for key, value in pairs}


class Source:
    """The source of one of Inductor's kernels."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.functions = [
            node
            for node in ast.parse(text).body
            if isinstance(node, ast.FunctionDef) and node.decorator_list
        ]
        self.function, self.decorator = next(
            (function, decorator)
            for function in self.functions
            for decorator in function.decorator_list
            if isinstance(decorator, ast.Call)
            and ast.unparse(decorator.func).startswith("triton_heuristics.")
        )
        self.kind = ast.unparse(self.decorator.func).removeprefix("triton_heuristics.")
        self.arguments = {word.arg: word.value for word in self.decorator.keywords}

    def _text_of(self, node: ast.AST | None) -> str:
        return (ast.get_source_segment(self.text, node) or "") if node else ""

    def _meta(self, name: str, owner: str = "triton_meta") -> ast.AST | None:
        return _items(self.arguments.get(owner)).get(name)

    def _device(self, name: str) -> Any:
        words = getattr(self._meta("device"), "keywords", ())
        return next((ast.literal_eval(word.value) for word in words if word.arg == name), None)

    def _promises(self) -> list[str]:
        """What else a config of its kind is safe under."""
        if self.kind in ("template", "user_autotune"):
            return [self._text_of(node) for node in self.functions if node is not self.function]
        if self.kind == "cooperative_reduction":
            return [str(self._device("multi_processor_count"))]
        name = "min_split_scan_rblock" if self.kind == "split_scan" else "RSPLIT_SIZE"
        return [*filter(None, [self._text_of(self._meta(name, "inductor_meta"))])]

    def fingerprint(self) -> str:
        """Covers the code, types and sizes; not the name or the settings, which vary by mode."""
        code = self._text_of(self.function).replace(self.function.name, "", 1)
        nodes = self.decorator.func, self.arguments.get("size_hints"), self._meta("signature")
        facts = [code, *map(self._text_of, (*nodes, self._meta("constants"))), *self._promises()]
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:32]

    def device_index(self) -> int | None:
        index: int | None = self._device("index")
        return index

    def listed(self) -> list[dict[str, int | str]]:
        """The configs of a user's kernel. A value that is not an integer is given as its text."""
        configs = [_items(node) for node in getattr(self.arguments.get("configs"), "elts", ())]
        names = [name for config in configs for name in config if name not in WARP_ROLES]
        texts = [{name: self._text_of(c.get(name)) or "unset" for name in names} for c in configs]
        return [
            {name: int(text) if text.lstrip("-").isdigit() else text for name, text in c.items()}
            for c in texts
        ]

    def position_of(self, config: dict[str, Any]) -> int | None:
        """Where a user's kernel lists the config; or else one that differs only in its options."""
        listed = self.listed()
        for view in (dict, without_options):
            if view(config) in (views := [view(one) for one in listed]):
                return views.index(view(config))
        return None

    def _users_decorator(self, config: dict[str, Any], metas: dict[str, str]) -> str:
        """Only a listed config has a grid, so the pick takes that of the one that it came from."""
        options = {name: config[name] for name in OPTIONS}
        position, own = self.position_of(config), "{}"
        if position is not None:
            own = self._text_of(self.arguments["configs"].elts[position])  # type: ignore[attr-defined]
        if grids := self._text_of(self._meta("precomputed_grids", "inductor_meta")):
            grid = f"[{{**grid, 'config': {{}}}} for grid in {grids} if grid['config'] == {own}]"
            metas["inductor_meta"] = f"{{**{metas['inductor_meta']}, 'precomputed_grids': {grid}}}"
        return f"user_autotune(configs=[{{**{own}, **{options!r}}}], custom_kernel=True"

    def with_config(self, config: dict[str, Any]) -> str:
        metas = {n: self._text_of(self.arguments[n]) for n in ("triton_meta", "inductor_meta")}
        opening = f"fixed_config(config={config!r}"
        if self.kind == "user_autotune":
            opening = self._users_decorator(config, metas)
        fixed = (
            f"triton_heuristics.{opening}, filename=__file__, triton_meta={metas['triton_meta']}, "
            f"inductor_meta={{**{metas['inductor_meta']}, 'coordinate_descent_tuning': False}})"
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
    elif source.listed() and source.position_of(PICKS[key]["config"]) is None:
        _refused[key] = "its config is no longer among those of the kernel's @triton.autotune"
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
