"""A kernel's grid as Inductor computes it, in trees that the runner can evaluate for any config."""

import ast
import math
from typing import Any

import torch_standin
from frames import Message
from torch_standin import Kernel, Unsupported

OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//"}


def _tree(node: ast.AST, scope: dict[str, Any]) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name) and node.id in scope:
        return scope[node.id]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return ["-", 0, _tree(node.operand, scope)]
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        return [OPERATORS[type(node.op)], _tree(node.left, scope), _tree(node.right, scope)]
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "max":
        return ["max", *(_tree(arg, scope) for arg in node.args)]
    raise Unsupported(f"its grid uses {ast.unparse(node)}, which is not known without the model")


def _symbolic(kernel: Kernel, config: Message, numbers: dict[str, Any]) -> list[Any]:
    # A mix-order reduction's grid checks its config, and depends only on what is frozen.
    is_frozen = kernel.category == "mix_order_reduction"
    names = config if is_frozen else {name: name for name in config}
    grid, scope = torch_standin.inductor().grid(kernel.inductor_meta, names), numbers | names
    for line in grid.prefix:
        name, expression = line.split(" = ", 1)
        scope[name] = _tree(ast.parse(expression, mode="eval").body, scope)
    sizes = (grid.x_grid, grid.y_grid, grid.z_grid)
    return [_tree(ast.parse(str(size), mode="eval").body, scope) for size in sizes]


def describe(kernel: Kernel, space: Message, listed: list[Message], numbers: Message) -> Any:
    """Grids, each with the values that a config must have for it to apply."""
    if "precomputed_grids" not in kernel.inductor_meta:
        return [{"when": {}, "sizes": _symbolic(kernel, space["default"], numbers)}]
    grids = []
    for config, real in zip(listed, kernel.given_configs, strict=True):
        grid = torch_standin.inductor().grid(kernel.inductor_meta, real)
        scope = {"math": math} | numbers
        sizes = [eval(str(size), scope) for size in (grid.x_grid, grid.y_grid, grid.z_grid)]
        grids.append({"when": {name: config[name] for name in space["tied"]}, "sizes": sizes})
    return grids
