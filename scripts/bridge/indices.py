"""Finds the safe values of a kernel's integer inputs, by following them through its source."""

import ast
import re

BOUND = re.compile(r"index out of bounds: .*?\b(tmp\d+)\b.* < (.+)'$")
MEMORY_OPERATIONS = ("load", "store", "atomic_")


def _names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _method(node: ast.AST) -> str:
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return node.func.attr if is_method else ""  # type: ignore[attr-defined]


class Flow:
    """For each variable: the pointers it was loaded from, and the one it is a plain copy of."""

    def __init__(self, function: ast.AST) -> None:
        self.origins: dict[str, set[str]] = {}
        self.copy_of: dict[str, str | None] = {}
        assignments = [node for node in ast.walk(function) if isinstance(node, ast.Assign)]
        for node in sorted(assignments, key=lambda node: node.lineno):
            origins, copied = self.origins_of(node.value), self._copied(node.value)
            for name in _names(node.targets[0]):
                self.origins[name], self.copy_of[name] = origins, copied

    def origins_of(self, node: ast.AST) -> set[str]:
        if isinstance(node, ast.Call) and _method(node) == "load":
            return {name for name in _names(node.args[0]) if "_ptr" in name}
        if isinstance(node, ast.Name):
            return self.origins.get(node.id, set())
        return set().union(*map(self.origins_of, ast.iter_child_nodes(node)))

    def _copied(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Name):
            return self.copy_of.get(node.id)
        if not isinstance(node, ast.Call):
            return None
        method = _method(node)
        if method == "load":
            return min(self.origins_of(node), default=None)
        if method == "to":
            return self._copied(node.func.value)  # type: ignore[attr-defined]
        if method == "broadcast_to":
            return self._copied(node.args[0])
        # where(index < 0, index + size, index) leaves an index that is not negative as it is.
        return self._copied(node.args[2]) if method == "where" else None


def safe_counts(source: str, scalars: dict[str, int]) -> dict[str, int | None]:
    """For each pointer whose values become addresses: how many from 0 are valid, or None."""
    function = ast.parse(source)
    flow = Flow(function)
    bounds: dict[str, list[int | None]] = {}
    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        if _method(call).startswith(MEMORY_OPERATIONS) and call.args:
            for pointer in flow.origins_of(call.args[0]):
                bounds.setdefault(pointer, [])
        check = _method(call) == "device_assert" and BOUND.search(ast.unparse(call.args[-1]))
        if not check:
            continue
        variable, limit = check.groups()
        count = int(limit) if limit.isdigit() else scalars.get(limit)
        for pointer in flow.origins.get(variable, ()):
            unchanged = flow.copy_of.get(variable) == pointer
            bounds.setdefault(pointer, []).append(count if unchanged else None)
    return {
        pointer: min(filter(None, found)) if found and all(found) else None
        for pointer, found in bounds.items()
    }
