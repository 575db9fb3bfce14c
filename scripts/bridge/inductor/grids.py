"""A launch's grid, as trees that the runner can evaluate for any config."""

import ast
import math
from typing import Any

from ..description import Grid, Kernel, Unsupported
from ..frames import Message

# Only those that the runner can evaluate, in lua/kscript/formats/inductor/launch.lua.
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "//"}


class _Trees:
    """A tree is a number, the name of a config's value, or a list: an operator and its operands."""

    def __init__(self, numbers: dict[str, Any], config_names: list[str]) -> None:
        self.numbers = {"math": math} | numbers
        self.trees: dict[str, Any] = {name: name for name in config_names if name not in numbers}

    def of_text(self, expression: str) -> Any:
        return self._of(ast.parse(expression, mode="eval").body)

    def _number(self, node: ast.expr) -> Any:
        text = ast.unparse(node)
        try:
            return eval(text, dict(self.numbers))
        except NameError:
            reason = f"its grid uses {text}, which is not known without the model"
            raise Unsupported(reason) from None

    def _of(self, node: ast.expr) -> Any:
        if not any(getattr(part, "id", None) in self.trees for part in ast.walk(node)):
            return self._number(node)
        if isinstance(node, ast.Name):
            return self.trees[node.id]
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return ["-", 0, self._of(node.operand)]
        if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
            return [OPERATORS[type(node.op)], self._of(node.left), self._of(node.right)]
        if isinstance(node, ast.Compare) and [type(op) for op in node.ops] == [ast.Eq]:
            return ["==", self._of(node.left), self._of(node.comparators[0])]
        if isinstance(node, ast.IfExp):
            return ["if", self._of(node.test), self._of(node.body), self._of(node.orelse)]
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("max", "min"):
            return [ast.unparse(node.func), *map(self._of, node.args)]
        raise Unsupported(f"its grid uses {ast.unparse(node)}, which kscript cannot work out")


def _sizes(grid: Grid, numbers: dict[str, Any], config_names: list[str]) -> list[Any]:
    trees = _Trees(numbers, config_names)
    for name, expression in grid.steps.items():
        trees.trees[name] = trees.of_text(expression)
    return [trees.of_text(size) for size in grid.sizes]


def describe(kernel: Kernel, numbers: dict[str, Any]) -> list[Message]:
    """Grids, each with the values that a config must have for it to apply."""
    names = list(kernel.candidates[0])
    return [{"when": grid.when, "sizes": _sizes(grid, numbers, names)} for grid in kernel.grids]
