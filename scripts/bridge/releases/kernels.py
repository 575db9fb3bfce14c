"""Turns the source of one of Inductor's kernels into a description that names no release."""

import hashlib
import json
import re
from typing import Any

from ..description import OPTIONS, Build, Config, Grid, Kernel, Parameter, Unsupported, Use
from . import naming, runtime, versions
from .fingerprint import fingerprint
from .kernel_source import WARP_ROLES, KernelSource, dict_items, without_options
from .limits import limits_of
from .runtime import Autotuned

USES_TF32 = re.compile(r"""ALLOW_TF32 : tl\.constexpr = True|['"]tf32['"]""")

# The columns of Inductor's kernel_metadata table that it counts in a kernel's text.
COUNTED = {
    "num_load": r"\.load(_tensor_descriptor)?\(",
    "num_store": r"\.store(_tensor_descriptor)?\(",
    "num_for_loop": r"(?m)^\s*for ",
    "num_atomic_add": r"\.atomic_add\(",
}


def _candidates(kernel: Autotuned) -> list[Config]:
    """As Inductor's heuristics return them, in the order of `kernel.configs`."""
    names = [parameter.name for parameter in kernel.parameters]
    if kernel.source.listed:  # a user's values are not all numbers, so they are kept as text
        return list({repr(config): config for config in kernel.source.listed}.values())
    return [
        {name: value for name, value in config.kwargs.items() if name in names}
        | {"num_warps": config.num_warps, "num_stages": config.num_stages}
        for config in kernel.configs
    ]


def _host_descriptors(kernel: Autotuned) -> dict[str, dict[str, Any]]:
    """The tensors that Inductor's launcher wraps in descriptors."""
    described = kernel.inductor_meta.get("host_tma_descriptor_args", {})
    return {name: fields for name, fields in described.items() if isinstance(fields, dict)}


def _signature(kernel: Autotuned, compiled: dict[str, Any]) -> dict[str, Any]:
    """Leaves a descriptor's block in terms of the config."""
    signature = dict(compiled)
    for name, descriptor in _host_descriptors(kernel).items():
        if str(signature.get(name)).startswith("tensordesc"):
            block = ", ".join(map(str, descriptor["block_shape"]))
            signature[name] = re.sub(r"\[.*\]", f"[{block}]", signature[name])
    return signature


def _constants(kernel: Autotuned, compiled: dict[Any, Any], config: Config) -> dict[str, str]:
    """A value's repr may not be valid Python, so the source's own text is preferred."""
    if not all(isinstance(name, str) for name in compiled):
        raise Unsupported("it takes a tuple, which kscript cannot pass")
    written = dict_items(kernel.source.triton_meta("constants"))
    return {
        name: kernel.source.text_of(written.get(name)) or repr(value)
        for name, value in compiled.items()
        if name in written or name not in config
    }


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))


def _build(kernel: Autotuned, candidates: list[Config]) -> Build:
    """Holds its own rules against what Inductor does for every candidate."""
    calls = [kernel.compile_call(config) for config in kernel.configs]
    first = calls[0]
    varying = {name for name in OPTIONS if isinstance(candidates[0].get(name), int)}
    build = Build(
        source=kernel.plain,
        entry=kernel.source.function.name,
        signature=_as_json(_signature(kernel, first.signature)),
        constants=_constants(kernel, first.constants, candidates[0]),
        attributes=_as_json(list(first.attributes.items())),
        options=_as_json({k: v for k, v in first.options.items() if k not in varying}),
    )
    for candidate, call in zip(candidates, calls, strict=True):
        signature, options = _as_json([call.signature, call.options])
        if build.for_config(candidate) != (signature, options):
            exception = {"config": candidate, "signature": signature, "options": options}
            build.exceptions.append(exception)
    return build


def _code(kernel: Autotuned, build: Build) -> str:
    """A hash of all that compiling depends on, but the name. The store's keys include it."""
    if kernel.is_users:  # it may use any constant of its file
        text = re.sub(r"'kernel_name': '\w+'", "", kernel.source.text, count=1)
    else:
        meta = [kernel.triton_meta.get(name) for name in ("signature", "constants", "configs")]
        defaults = {"launch_cooperative_grid", "launch_pdl", *WARP_ROLES} - set(kernel.triton_meta)
        options = {k: v for k, v in build.options.items() if v or k not in defaults}
        facts = [kernel.all_code.replace(build.entry, "", 1), meta, options]
        extras = [_host_descriptors(kernel), build.exceptions]
        text = repr(facts + [extra for extra in extras if extra])
    return hashlib.sha256(text.encode()).hexdigest()


def _use(kernel: Autotuned, name: str) -> Use | None:
    if naming.WORKSPACE.fullmatch(name) and not kernel.is_users:
        return "partials" if kernel.category == "mix_order_reduction" else "workspace"
    if name in kernel.inductor_meta.get("mutated_arg_names", ()):
        return None if naming.REUSED.fullmatch(name) else "updated"
    return "result" if naming.RESULT.fullmatch(name) and not kernel.is_users else None


def _parameters(kernel: Autotuned, build: Build) -> list[Parameter]:
    """What `.run` is given: sizes of 1 are there though they are constants, and a grid can be."""
    descriptors = _host_descriptors(kernel)
    parameters = []
    for name in (one.name for one in kernel.parameters if not one.is_constexpr):
        parameter = Parameter(name, build.signature.get(name, "constexpr"), _use(kernel, name))
        parameter.starts_at_zero = name in kernel.triton_meta.get("reset_to_zero", ())
        parameter.is_incidental = bool(naming.SEED_OFFSET.fullmatch(name))
        if name in descriptors and str(parameter.type).startswith("tensordesc"):
            layout = {part: descriptors[name][part] for part in ("shape", "strides")}
            parameter.descriptor = {part: list(map(str, sizes)) for part, sizes in layout.items()}
        parameters.append(parameter)
    extra = kernel.inductor_meta.get("extra_launcher_args", ())
    return parameters + [Parameter(name, None) for name in extra]


def _grid(kernel: Autotuned, config: Any, when: Config) -> Grid:
    heuristics = runtime.module("triton_heuristics")
    kind = kernel.inductor_meta.get("grid_type")
    if not kind:
        raise Unsupported(f"it has no grid_type; {versions.RANGE}")
    if not hasattr(heuristics, kind):
        raise Unsupported(f"PyTorch {versions.torch_version()} has no {kind}; {versions.RANGE}")
    grid = heuristics.GridExpr.from_meta(kernel.inductor_meta, config)
    steps = dict(line.split(" = ", 1) for line in grid.prefix)
    return Grid(when, steps, [str(size) for size in (grid.x_grid, grid.y_grid, grid.z_grid)])


def _grids(kernel: Autotuned, candidates: list[Config], is_closed: bool) -> list[Grid]:
    # A mix-order reduction's grid checks its config, and depends only on what never changes.
    if kernel.category == "mix_order_reduction":
        return [_grid(kernel, candidates[0], {})]
    if "precomputed_grids" not in kernel.inductor_meta:
        return [_grid(kernel, {name: name for name in candidates[0]}, {})]
    return [
        _grid(kernel, config, candidate if is_closed else without_options(candidate))
        for candidate, config in zip(candidates, kernel.configs, strict=True)
    ]


def _facts(kernel: Autotuned) -> dict[str, Any]:
    source = kernel.source
    hint = source.text_of(source.arguments.get("reduction_hint"))
    facts = {
        "grid_type": kernel.inductor_meta.get("grid_type"),
        "size_hints": source.text_of(source.arguments.get("size_hints")) or None,
        "reduction_hint": hint.rpartition(".")[2] or None,
        "line_of_code": len(kernel.code.splitlines()),
        "num_args": len(kernel.parameters),
        "kernel_num_gb": kernel.inductor_meta.get("kernel_num_gb"),
        "tf32": bool(USES_TF32.search(source.text)) or None,
    }
    counts = {name: len(re.findall(pattern, kernel.code)) for name, pattern in COUNTED.items()}
    return facts | counts


def _sizes(kernel: Autotuned) -> dict[str, int]:
    """Of a kernel with several parts, the first's."""
    sizes: dict[str, int] = {}
    code = kernel.code if kernel.is_generated else ""
    for name, size in re.findall(rf"\b((?:{naming.AXIS})numel) = (\d+)", code):
        sizes.setdefault(name, int(size))
    return sizes


def describe(kernel: Autotuned) -> Kernel:
    notes: list[str] = []
    candidates = _candidates(kernel)
    build = _build(kernel, candidates)
    limits = limits_of(kernel, candidates, notes)
    if build.exceptions and not limits.is_closed:
        limits.is_closed = True
        notes.append("only Inductor's candidates are tried, as it compiles each in its own way")
    return Kernel(
        category=kernel.category,
        is_generated=kernel.is_generated,
        is_users=kernel.is_users,
        fingerprint=fingerprint(kernel.source),
        code=_code(kernel, build),
        build=build,
        parameters=_parameters(kernel, build),
        candidates=candidates,
        limits=limits,
        grids=_grids(kernel, candidates, limits.is_closed),
        facts=_facts(kernel),
        sizes=_sizes(kernel),
        flops=kernel.inductor_meta.get("kernel_flop"),
        notes=notes,
    )


def load(key: str, text: str) -> Autotuned:
    return Autotuned(KernelSource(text), f"{key}.py")


def describe_running(key: str, text: str) -> Kernel:
    """Inside a captured program, whose toolchain is then part of the description."""
    loaded = load(key, text)
    kernel = describe(loaded)
    kernel.toolchain = runtime.toolchain(loaded.source.device("cc"))
    return kernel


def category_in(text: str) -> str:
    """For a kernel that cannot be loaded."""
    try:
        return runtime.category_of(KernelSource(text))
    except (ValueError, SyntaxError):
        return "unknown"
