"""Describes one of Inductor's kernels, with the arguments of one launch, as plain data."""

import ast
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import indices
import torch_standin
from frames import Message
from torch_standin import Kernel
from tracing import Tensor

SUPPORTED = ("pointwise", "reduction", "persistent_reduction")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//"}
PLAIN_INTEGERS = 100  # for inputs that are not indices; it fits every type
MOST_INTEGERS = {"i8": 2**7, "u8": 2**8, "i16": 2**15, "u16": 2**16}


class Unsupported(Exception):
    """Why a kernel cannot be run."""


def category_of(source: str) -> str:
    found = re.search(r"^@triton_heuristics\.(\w+)", source, re.MULTILINE)
    if not found:
        return "unknown"
    return "mix_order_reduction" if "MixOrderReductionGrid" in source else found[1]


def run_parameters(kernel: Kernel) -> list[str]:
    """The names of what `.run` is given: a size of 1 is among them, though it is a constant."""
    return [param.name for param in kernel.function.params if not param.is_constexpr]


def scalars_of(kernel: Kernel, arguments: Sequence[Any]) -> dict[str, Any]:
    named = zip(run_parameters(kernel), arguments, strict=True)
    return {name: value for name, value in named if isinstance(value, (int, float))}


def grid_of(kernel: Kernel, axes: Sequence[str], numbers: dict[str, Any]) -> list[Any]:
    """Inductor's own grid formula, as trees over the config's names."""
    symbolic = {name: name for name in axes}
    grid = torch_standin.inductor().grid(kernel.inductor_meta, symbolic)
    scope = {**numbers, **symbolic}

    def tree(node: ast.AST) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and node.id in scope:
            return scope[node.id]
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return ["-", 0, tree(node.operand)]
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return [OPERATORS[type(node.op)], tree(node.left), tree(node.right)]
        raise Unsupported(f"its grid uses {ast.unparse(node)}")

    for line in grid.prefix:
        name, expression = line.split(" = ", 1)
        scope[name] = tree(ast.parse(expression, mode="eval").body)
    sizes = (grid.x_grid, grid.y_grid, grid.z_grid)
    return [tree(ast.parse(str(size), mode="eval").body) for size in sizes]


def role_of(kernel: Kernel, name: str) -> str:
    if name.startswith("in_out_ptr") or name in kernel.inductor_meta.get("mutated_arg_names", ()):
        return "inout"
    return "output" if name.startswith("out_ptr") else "input"


def arguments_of(kernel: Kernel, arguments: Sequence[Any], notes: list[str]) -> list[Message]:
    described: list[Message] = []
    storages: list[object] = []
    counts = indices.safe_counts(kernel.function.src, scalars_of(kernel, arguments))
    for name, value in zip(run_parameters(kernel), arguments, strict=True):
        kind = kernel.triton_meta["signature"].get(name, "constexpr")
        if kind == "constexpr":
            continue
        if not kind.startswith("*"):
            if not isinstance(value, (int, float)):
                raise Unsupported(f"the value of {name} is not known without running the model")
            described.append({"name": name, "type": kind, "value": value})
            continue
        if not isinstance(value, Tensor) or value.known_shape is None:
            raise Unsupported(f"the layout of {name} is not known without running the model")
        if value.storage not in storages:
            storages.append(value.storage)
        entry: Message = {
            "name": name,
            "type": "i1" if kind == "*u1" else kind[1:],
            "role": role_of(kernel, name),
            "storage": storages.index(value.storage) + 1,
            "shape": value.known_shape,
            "strides": value.known_strides,
            "offset": value.offset,
        }
        if entry["role"] != "output" and re.fullmatch(r"[iu](8|16|32|64)", entry["type"]):
            count = counts.get(name, PLAIN_INTEGERS)
            entry["integers"] = min(count or 1, MOST_INTEGERS.get(entry["type"], 2**31))
            if count is None:
                notes.append(f"{name} is an index whose range is unknown, so it holds zeros")
            elif name not in counts:
                notes.append(f"{name} holds random integers from 0 to {PLAIN_INTEGERS - 1}")
        described.append(entry)
    return described


def saved_choice(kernel: Kernel, key: str, folder: Path, notes: list[str]) -> Message | None:
    """The config in the kernel's .best_config. A folder can hold those of several kernels."""
    choices = {}
    for path in folder.glob("*.best_config"):
        try:
            choice = json.loads(path.read_bytes())
        except (OSError, ValueError):
            continue
        if isinstance(choice, dict) and choice.get("configs_hash") == kernel.configs_hash:
            choices[path.name] = choice
    axes = [*kernel.configs[0].kwargs, "num_warps", "num_stages"]
    if len({json.dumps([choice.get(axis) for axis in axes]) for choice in choices.values()}) <= 1:
        return next(iter(choices.values()), None)
    choice = choices.get(torch_standin.best_config_name(key))
    if not choice:
        notes.append("its .best_config cannot be told from a neighbour's; the default is the first")
    return choice


def configs_of(kernel: Kernel, choice: Message | None) -> Message:
    """The candidates and the default. A num_stages that never varies is not made an axis."""
    names = kernel.function.arg_names
    candidates = [
        {name: value for name, value in config.kwargs.items() if name in names}
        | {"num_warps": config.num_warps, "num_stages": config.num_stages}
        for config in kernel.configs
    ]
    default = candidates[0]
    if choice and all(isinstance(choice.get(name), int) for name in default):
        default = {name: choice[name] for name in default}
    if default not in candidates:
        candidates.append(default)
    stages = {candidate["num_stages"] for candidate in candidates}
    fixed = {"num_stages": stages.pop()} if len(stages) == 1 else {}

    def axes_of(config: Message) -> Message:
        return {name: value for name, value in config.items() if name not in fixed}

    return {"candidates": [*map(axes_of, candidates)], "default": axes_of(default), "fixed": fixed}


def blocks_of(kernel: Kernel, axes: Sequence[str]) -> Message:
    """The limits of each block size. Kernels drop their masks trusting `most`."""
    meta, blocks = kernel.inductor_meta, {}
    for name in (axis for axis in axes if axis.endswith("BLOCK")):
        prefix = name.removesuffix("BLOCK")
        asked = meta.get("min_rblock" if prefix.startswith("R") else f"min_{prefix.lower()}block")
        blocks[name] = {
            "least": max(asked or 1, meta.get("tma_min_block_sizes", {}).get(name, 1)),
            "most": torch_standin.inductor().max_block[prefix],
            "numel": (kernel.size_hints or {})[prefix.lower()],
        }
    return blocks


def fixed_tile_of(kernel: Kernel) -> int:
    """The elements in the blocks that are not parameters, as a persistent reduction's is not."""
    tile = 1
    for size in re.findall(r"\b(?:[XYZ]|R\d_)BLOCK: tl\.constexpr = (\d+)", kernel.function.src):
        tile *= int(size)
    return tile


def halving_of(kernel: Kernel, axes: Sequence[str]) -> Message | None:
    """What Inductor's `dynamic_scale_rblock` goes by, for the kernels that it applies to."""
    meta, device = kernel.inductor_meta, kernel.triton_meta["device"]
    blocks = [axis for axis in axes if re.fullmatch(r"R\d_BLOCK", axis)]
    enabled = meta.get("dynamic_scale_rblock", True) and not meta.get("deterministic")
    if not (blocks and enabled and device.major >= 8 and kernel.size_hints):
        return None
    return {
        "blocks": blocks,
        "xnumel": kernel.size_hints["x"],
        "arch": f"sm_{device.cc}",
        "sm_count": device.multi_processor_count,
        "registers": device.regs_per_multiprocessor,
        "threads": device.max_threads_per_multi_processor,
    }


def describe_launch(kernel: Kernel, key: str, arguments: Sequence[Any], folder: Path) -> Message:
    notes: list[str] = []
    described = configs_of(kernel, saved_choice(kernel, key, folder, notes))
    axes = list(described["default"])
    return described | {
        "grid": grid_of(kernel, axes, scalars_of(kernel, arguments)),
        "arguments": arguments_of(kernel, arguments, notes),
        "blocks": blocks_of(kernel, axes),
        "fixed_tile": fixed_tile_of(kernel),
        "from_heuristics": len(kernel.configs),
        "halving": halving_of(kernel, axes),
        "notes": notes,
    }
