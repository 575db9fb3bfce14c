"""Walks a Triton kernel's source with symbolic values, to find what it does with each pointer."""

import ast
import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from ..releases import naming
from .symbols import ANY, Span, Value, apply, is_test, loaded, of_span, opaque, values_in

Scope = dict[str, Any]

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
MIRRORED: dict[type, str] = {ast.Gt: "<", ast.GtE: "<="}
BINARY = {"minimum": "min", "maximum": "max", **naming.ARITHMETIC_HELPERS}
UNCHANGING = ("to", "broadcast_to", "reshape", "multiple_of", "max_contiguous")
LOADS = ("load", "load_tensor_descriptor", "gather")
STORES = ("store", "store_tensor_descriptor", "scatter")
WINDOWS = ("make_block_ptr", "make_tensor_descriptor")
COUNTERS = ("arange", "program_id", "num_programs", "range", "static_range")


@dataclass(frozen=True)
class Access:
    kind: str  # "load", "store" or "atomic"
    address: Value
    mask: Any = True


def window(base: Any, shape: Sequence[Any], strides: Sequence[Any]) -> Any:
    """Inductor's kernels move a block pointer or descriptor over all of its shape."""
    for dimension, (size, stride) in enumerate(zip(shape, strides, strict=True)):
        index = of_span(Span(f"d{dimension}", size, 1, size) if isinstance(size, int) else ANY)
        base = apply("+", base, apply("*", index, stride))
    return base


class Flow:
    """Both sides of a branch are taken unless its condition is a constant, so whatever the kernel
    can do is found. In Inductor's own kernels each index ranges over all of its numel."""

    def __init__(self, source: str, name: str, arguments: Scope, is_generated: bool) -> None:
        tree = ast.parse(source)
        self.functions = {f.name: f for f in tree.body if isinstance(f, ast.FunctionDef)}
        self.is_generated = is_generated
        self.accesses: list[Access] = []
        self.checks: list[tuple[Any, int | None]] = []  # what must hold, and the size it is about
        self.steering: set[str] = set()  # pointers whose contents decide how long a loop runs
        self.seeds: set[str] = set()
        self.positive: set[str] = set()  # pointers to counts and to sums of squares
        self.tables: set[str] = set()  # pointers whose contents are themselves addresses
        self.matched: list[tuple[Value, Span]] = []  # data that is tested for equalling an index
        self.calls: set[str] = set()
        self.returned: list[Any] = []
        self.scope = dict(arguments)
        self._run(self.functions.pop(name).body, self.scope)

    def kinds(self, name: str) -> set[str]:
        return {access.kind for access in self.accesses if name in access.address.pointers}

    def _run(self, body: list[ast.stmt], scope: Scope) -> None:
        for position, node in enumerate(body):
            if self._chooses_a_part(node):
                return self._run_parts(node, body[position + 1 :], scope)
            if isinstance(node, ast.Assign):
                value = self._value(node.value, scope)
                for target in node.targets:
                    self._assign(target, value, scope)
            elif isinstance(node, ast.AnnAssign) and node.value:
                self._assign(node.target, self._value(node.value, scope), scope)
            elif isinstance(node, ast.AugAssign):
                update = ast.BinOp(node.target, node.op, node.value)
                self._assign(node.target, self._value(update, scope), scope)
            elif isinstance(node, (ast.Expr, ast.Return)) and node.value:
                value = self._value(node.value, scope)
                self.returned += [value] if isinstance(node, ast.Return) else []
            elif isinstance(node, ast.If):
                self._branch(node, scope)
            elif isinstance(node, (ast.For, ast.While)):
                self._loop(node, scope)
            elif isinstance(node, ast.With):
                self._run(node.body, scope)

    def _chooses_a_part(self, node: ast.stmt) -> TypeGuard[ast.If]:
        """The parts of a fused kernel may share one body, after a branch that only gives each part
        its size and its pointers."""
        if not (self.is_generated and isinstance(node, ast.If)):
            return False
        if not all(isinstance(statement, ast.Assign) for statement in node.body):
            return False
        names = [ast.unparse(statement).partition(" ")[0] for statement in node.body]
        has_size = any(naming.NUMEL.fullmatch(name) for name in names)
        return has_size and not any(naming.INDEX.fullmatch(name) for name in names)

    def _run_parts(self, branch: ast.If, shared: list[ast.stmt], scope: Scope) -> None:
        """The branch ends in an `else` for the blocks that have no part, and these do nothing."""
        self._run(branch.body + shared, dict(scope))
        if isinstance(branch.orelse[0] if branch.orelse else None, ast.If):
            self._run(branch.orelse + shared, scope | {" part": scope.get(" part", 0) + 1})

    def _assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        if isinstance(target, (ast.Tuple, ast.List)):
            is_listed = isinstance(value, tuple) and len(value) == len(target.elts)
            for i, part in enumerate(target.elts):
                self._assign(part, value[i] if is_listed else opaque(value), scope)
        elif isinstance(target, ast.Name):
            index = self.is_generated and naming.INDEX.fullmatch(target.id)
            size = self._numel(index[1], scope) if index else None
            scope[target.id] = of_span(Span(target.id, size, 1, size)) if size else value

    @staticmethod
    def _numel(axis: str, scope: Scope) -> int | None:
        of_part = scope.get(naming.numel_of(axis, scope.get(" part", 0)))
        size = scope.get(naming.numel_of(axis), of_part)
        return size if isinstance(size, int) else None

    @staticmethod
    def _merge(scope: Scope, other: Mapping[str, Any]) -> None:
        for name, value in other.items():
            if scope.setdefault(name, value) != value:
                scope[name] = opaque(scope[name], value)

    def _branch(self, node: ast.If, scope: Scope) -> None:
        test = self._value(node.test, scope)
        if not isinstance(test, Value):
            return self._run(node.body if test else node.orelse, scope)
        other = scope | {" part": scope.get(" part", 0) + 1}
        self._run(node.body, scope)
        self._run(node.orelse, other)
        del other[" part"]
        self._merge(scope, other)

    def _loop(self, node: ast.For | ast.While, scope: Scope) -> None:
        """The first pass finds what the loop carries, and the second what it does with that."""
        for is_first in (True, False):
            before, found = dict(scope), (len(self.accesses), len(self.checks))
            bound = opaque(
                self._value(node.iter if isinstance(node, ast.For) else node.test, scope)
            )
            self.steering |= bound.origins
            if isinstance(node, ast.For):
                self._assign(node.target, opaque(bound, of_span(ANY)), scope)
            self._run(node.body, scope)
            self._merge(scope, before)
            if is_first:
                del self.accesses[found[0] :], self.checks[found[1] :]

    def _value(self, node: ast.expr, scope: Scope) -> Any:
        if isinstance(node, ast.Constant):
            return opaque() if isinstance(node.value, float) else node.value
        if isinstance(node, ast.Name):
            return scope[node.id] if node.id in scope else opaque()
        if isinstance(node, ast.Call):
            return self._call(node, scope)
        if isinstance(node, ast.Attribute) and node.attr in ("dtype", "type", "shape"):
            return opaque()
        children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        parts = tuple(self._value(child, scope) for child in children)
        if isinstance(node, (ast.Tuple, ast.List)):
            return parts
        if isinstance(node, ast.Subscript):  # of a tensor, it only adds dimensions
            return opaque(parts) if isinstance(parts[0], tuple) else parts[0]
        if isinstance(node, ast.IfExp) and not isinstance(parts[0], Value):
            return parts[1] if parts[0] else parts[2]
        if isinstance(node, ast.IfExp) and ast.unparse(node.test).endswith("dtype is tl.float32"):
            return parts[2]  # Inductor's test of a sign, in its form for integers
        if isinstance(node, ast.Compare) and len(parts) == 2:
            return self._operate(node.ops[0], parts)
        if isinstance(node, (ast.BinOp, ast.UnaryOp)):
            return self._operate(node.op, parts)
        return opaque(parts)

    def _operate(self, op: ast.AST, parts: tuple[Any, ...]) -> Any:
        if isinstance(op, ast.Eq):
            for data, index in itertools.permutations(values_in(parts), 2):
                if data.origins and index.op == "span" and index.is_pure:
                    self.matched.append((data, index.args[0]))
        if type(op) in OPERATORS:
            return apply(OPERATORS[type(op)], *parts)
        if type(op) in MIRRORED:
            return apply(MIRRORED[type(op)], *parts[::-1])
        if isinstance(op, ast.USub):
            return apply("-", 0, *parts)
        if isinstance(op, ast.Not) or isinstance(op, ast.Invert) and is_test(parts[0]):
            return apply("not", *parts)
        if isinstance(op, (ast.Is, ast.IsNot)) and parts == (None, None):
            return isinstance(op, ast.Is)
        return opaque(parts)

    def _call(self, node: ast.Call, scope: Scope) -> Any:
        args = [self._value(arg, scope) for arg in node.args]
        named = {word.arg or "": self._value(word.value, scope) for word in node.keywords}
        if isinstance(node.func, ast.Name) and node.func.id in self.functions:
            return self._inline(node.func.id, args, named)
        name, owner = str(getattr(node.func, "attr", getattr(node.func, "id", ""))), node.func
        while isinstance(owner, ast.Attribute):
            owner = owner.value
        module = owner.id if isinstance(owner, ast.Name) and owner.id not in scope else None
        if module is None and isinstance(node.func, ast.Attribute):
            args.insert(0, self._value(node.func.value, scope))
        self.calls.add(name)
        if module in ("min", "max") and len(args) == 2:
            return apply(name, *args)
        return self._builtin(module, name, args + list(named.values()), named)

    def _inline(self, name: str, args: list[Any], named: Scope) -> Any:
        function, outer = self.functions.pop(name), self.returned  # popped, so recursion ends
        self.returned = results = list[Any]()
        names = [param.arg for param in function.args.args]
        self._run(function.body, dict(zip(names, args, strict=False)) | named)
        self.functions[name], self.returned = function, outer
        return results[0] if len(results) == 1 else opaque(*results)

    def _builtin(self, module: str | None, name: str, args: list[Any], named: Scope) -> Any:
        whole = opaque(*args)
        is_access = name in LOADS or name in STORES or name.startswith("atomic_")
        if is_access and (whole.pointers or name != "gather"):  # tl.gather is of values
            return self._access(name, args[: len(args) - len(named)] or args[:1], named)
        if name in WINDOWS and self.is_generated:
            return window(args[0], named["shape"], named["strides"])
        if name == "advance" and self.is_generated:
            return args[0]
        if name in UNCHANGING and not named.get("bitcast"):
            return args[0]
        if name == "full":
            return args[1]
        if name == "where" and len(args) == 3:
            return self._where(*args)
        if name in BINARY:
            return apply(BINARY[name], *args[:2])
        if name == "device_assert":
            size = re.search(r" < (\d+)$", str(args[-1]))
            self.checks.append((args[0], int(size[1]) if size else None))
        if name in naming.VARIANCE_HELPERS:
            for value in values_in((*args[1::3], *args[2::3])):
                plain = value.args[1] if value.op == "where" else value
                self.positive |= plain.origins if getattr(plain, "op", "") == "load" else set()
        if name.startswith("rand"):
            self.seeds |= opaque(args[0]).origins
            return Value("opaque", spans=whole.spans)
        if name in COUNTERS:
            return opaque(whole, of_span(ANY))
        if whole.pointers and (module not in (None, "tl", "triton") or "inline_asm" in name):
            return self._escape(whole, ["load"] if module == naming.HELPERS else ["load", "store"])
        return whole

    def _escape(self, given: Value, kinds: list[str]) -> Value:
        """Code that is not in the file may touch any part of what it is given."""
        anywhere = Value("opaque", pointers=given.pointers, spans=frozenset([ANY]))
        self.accesses += [Access(kind, anywhere) for kind in kinds]
        return Value("opaque", origins=given.origins | given.pointers, spans=anywhere.spans)

    def _access(self, name: str, args: list[Any], named: Scope) -> Value:
        kind = "load" if name in LOADS else "store" if name in STORES else "atomic"
        address, place = args[0], 1 if kind == "load" else 2
        mask = named.get("mask", args[place] if len(args) > place else None)
        if len(args) > 1 and isinstance(args[1], tuple):  # a descriptor and its offsets
            address, mask = address if self.is_generated else opaque(address, args[1]), None
        if not self.is_generated or not isinstance(address, Value):
            address = opaque(address, of_span(ANY))
        self.tables |= set() if address.pointers else address.origins
        self.accesses.append(Access(kind, address, True if mask is None else mask))
        return loaded(address)

    def _where(self, test: Any, chosen: Any, other: Any) -> Any:
        """where(i < 0, i + size, i) is how a negative index is wrapped, and it gives the size."""
        is_wrap = (
            [(value.op, value.args[:1]) for value in values_in((test, chosen))]
            == [("<", (other,)), ("+", (other,))]
            and test.args[1] == 0
            and isinstance(chosen.args[1], int)
        )
        if not is_wrap:
            return apply("where", test, chosen, other)
        size = chosen.args[1]
        wrapped = apply("wrap", other, size)
        self.checks.append((apply("<", wrapped, size), size))
        return wrapped
