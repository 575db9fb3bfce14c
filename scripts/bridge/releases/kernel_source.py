"""Reads the source of one of Inductor's kernels, without running it."""

import ast
import functools
from typing import Any

HEURISTICS = "triton_heuristics."
LAUNCH_OPTIONS = ("num_warps", "num_stages")
WARP_ROLES = ("num_consumer_groups", "num_buffers_warp_spec")


class NoKernel(ValueError):
    """The text has no function with one of Inductor's decorators."""


def without_options(config: dict[str, Any]) -> dict[str, Any]:
    options = LAUNCH_OPTIONS + WARP_ROLES
    return {name: value for name, value in config.items() if name not in options}


def dict_items(node: ast.AST | None) -> dict[Any, ast.expr]:
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {getattr(key, "value", None): value for key, value in pairs}


def decorator_of(statement: ast.stmt) -> ast.Call | None:
    """Inductor's decorator, if the statement defines one of its kernels."""
    for decorator in getattr(statement, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func).startswith(HEURISTICS):
            return decorator
    return None


class KernelSource:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.encode().splitlines(keepends=True)  # a node's columns count bytes
        self.statements = ast.parse(text).body
        self.functions = [
            node
            for node in self.statements
            if isinstance(node, ast.FunctionDef) and node.decorator_list
        ]
        kernels = [(node, found) for node in self.functions if (found := decorator_of(node))]
        if not kernels:
            raise NoKernel("the file has no kernel from Inductor")
        self.function, self.decorator = kernels[0]
        self.heuristic = ast.unparse(self.decorator.func).removeprefix(HEURISTICS)
        self.arguments = {word.arg or "": word.value for word in self.decorator.keywords}

    def text_of(self, node: Any) -> str:
        """ast.get_source_segment would split the whole text again on every call."""
        if node is None:
            return ""
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b"".join(lines).decode()

    def triton_meta(self, name: str) -> ast.expr | None:
        return dict_items(self.arguments.get("triton_meta")).get(name)

    def inductor_meta(self, name: str) -> ast.expr | None:
        return dict_items(self.arguments.get("inductor_meta")).get(name)

    def device(self, name: str) -> Any:
        """A property of the GPU that it was generated for."""
        for word in getattr(self.triton_meta("device"), "keywords", ()):
            if word.arg == name:
                return ast.literal_eval(word.value)
        return None

    @property
    def config_nodes(self) -> list[ast.expr]:
        return list(getattr(self.arguments.get("configs"), "elts", ()))

    @functools.cached_property
    def listed(self) -> list[dict[str, int | str]]:
        """The configs of a user's kernel. A value that is not an integer is given as its text."""
        configs = [dict_items(node) for node in self.config_nodes]
        names = dict.fromkeys(name for config in configs for name in config)
        return [
            {name: self._value_of(config.get(name)) for name in names if name not in WARP_ROLES}
            for config in configs
        ]

    def _value_of(self, node: ast.expr | None) -> int | str:
        text = self.text_of(node) or "unset"
        return int(text) if text.lstrip("-").isdigit() else text

    def position_of(self, config: dict[str, Any]) -> int | None:
        """Where a user's kernel lists the config; or else one that differs only in its options."""
        if config in self.listed:
            return self.listed.index(config)
        for position, listed in enumerate(self.listed):
            if without_options(listed) == without_options(config):
                return position
        return None
