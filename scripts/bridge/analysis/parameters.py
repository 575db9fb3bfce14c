"""Guesses, from a kernel's source alone, which parameters are tensors, and how it uses them."""

import ast

Bases = dict[str, set[str]]  # for each variable, the parameters that it may point into

ACCESSES = {"load": "load", "store": "store", "gather": "load", "scatter": "store"}
WINDOWS = ("make_block_ptr", "make_tensor_descriptor", "advance", "multiple_of", "max_contiguous")


class _Walk:
    """A pointer is taken to come first in a sum, as people write it."""

    def __init__(self, functions: dict[str, ast.FunctionDef]) -> None:
        self.functions = functions
        self.uses: dict[str, set[str]] = {}

    def follow(self, name: str, bases: Bases) -> None:
        function = self.functions.pop(name)  # popped, so that recursion ends
        nodes = [node for node in ast.walk(function) if isinstance(node, (ast.Assign, ast.Call))]
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            if isinstance(node, ast.Call):
                self._call(node, bases)
            else:
                self._assign(node.targets[0], node.value, bases)
        self.functions[name] = function

    def _assign(self, target: ast.expr, value: ast.expr, bases: Bases) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._assign(*pair, bases)
        elif isinstance(target, ast.Name):
            bases[target.id] = self._base(value, bases) | bases.get(target.id, set())

    def _base(self, node: ast.expr, bases: Bases) -> set[str]:
        if isinstance(node, ast.Name):
            return bases.get(node.id, set())
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub)):
            return self._base(node.left, bases)
        if isinstance(node, ast.Subscript):
            return self._base(node.value, bases)
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in WINDOWS:
            return self._base([*node.args, *(word.value for word in node.keywords)][0], bases)
        return set()

    def _call(self, node: ast.Call, bases: Bases) -> None:
        if isinstance(node.func, ast.Name) and node.func.id in self.functions:
            names = [parameter.arg for parameter in self.functions[node.func.id].args.args]
            given = dict(zip(names, node.args, strict=False))
            given |= {word.arg or "": word.value for word in node.keywords}
            self.follow(node.func.id, {name: self._base(given[name], bases) for name in given})
        if not isinstance(node.func, ast.Attribute):
            return
        name, owner = node.func.attr, node.func.value
        kind = "atomic" if name.startswith("atomic_") else ACCESSES.get(name)
        if kind and isinstance(owner, ast.Name) and owner.id in bases:
            is_given = owner.id in bases[owner.id]  # and not made in the kernel, from a pointer
            self._note(bases[owner.id], {kind, "descriptor"} if is_given else {kind})
        elif kind and node.args and name != "gather":
            self._note(self._base(node.args[0], bases), {kind})

    def _note(self, parameters: set[str], kinds: set[str]) -> None:
        for parameter in parameters:
            self.uses.setdefault(parameter, set()).update(kinds)


def uses(source: str, entry: str) -> dict[str, list[str]]:
    """For each tensor, some of "load", "store", "atomic" and "descriptor"."""
    functions = {f.name: f for f in ast.parse(source).body if isinstance(f, ast.FunctionDef)}
    names = [parameter.arg for parameter in functions[entry].args.args]
    walk = _Walk(functions)
    walk.follow(entry, {name: {name} for name in names})
    return {name: sorted(kinds) for name, kinds in walk.uses.items()}
