"""Copies a Triton kernel, with the helpers and globals that it uses, into one module's text.

That text imports none of the user's packages, so it compiles on any machine that has Triton.
Results and exports hold its hash, so a kernel must always be given the same text.
"""

import ast
import builtins
import enum
import hashlib
import inspect
import itertools
import math
import sys
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

Scope = dict[str, Any]


class NotCopyable(Exception):
    """Why a kernel cannot be taken out of its program."""


def is_a(value: Any, class_name: str) -> bool:
    """Asks by the name of one of Triton's classes, so that nothing has to be imported."""
    return any(
        kind.__name__ == class_name and kind.__module__.startswith("triton.")
        for kind in type(value).__mro__
    )


def _is_importable(module_name: str) -> bool:
    """Whether a compile worker has that module. Its `torch` is good for annotations."""
    package = module_name.partition(".")[0]
    return package == "triton" or package in sys.stdlib_module_names or module_name == "torch"


def _import_of(value: Any) -> str | None:
    """The start of a statement that imports the value, if it is Triton's or Python's own."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" if _is_importable(value.__name__) else None
    module_name = getattr(value, "__module__", None) or ""
    name = getattr(value, "__name__", "")
    if _is_importable(module_name) and getattr(sys.modules.get(module_name), name, None) is value:
        return f"from {module_name} import {name}"
    return None


def _is_function(value: Any) -> bool:
    return is_a(value, "JITCallable") or inspect.isfunction(value)


def _text_and_scope(function: Any) -> tuple[str, Scope]:
    if is_a(function, "JITFunction") and function.is_gluon():
        raise NotCopyable("it is written in Gluon, which kscript cannot compile")
    if is_a(function, "JITFunction"):
        decorator = "@triton.jit(noinline=True)" if function.noinline else "@triton.jit"
        return f"{decorator}\n{function.src}", function.get_capture_scope()
    if is_a(function, "JITCallable"):
        return f"@triton.constexpr_function\n{function.src}", function.get_capture_scope()
    plain = inspect.unwrap(function)
    if plain.__name__ == "<lambda>":
        raise NotCopyable("it uses a lambda, which kscript cannot copy")
    scope = plain.__globals__ | dict(inspect.getclosurevars(plain).nonlocals)
    return textwrap.dedent(inspect.getsource(plain)), scope


def _local_names(tree: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _global_at(node: ast.AST, scope: Scope) -> tuple[str, Any] | None:
    """The name and value of a global, or of a member of a user's module, as in `utils.helper`."""
    if isinstance(node, ast.Name):
        return (node.id, scope[node.id]) if node.id in scope else None
    if not isinstance(node, ast.Attribute):
        return None
    _, owner = _global_at(node.value, scope) or (None, None)
    is_users_module = isinstance(owner, ModuleType) and not _is_importable(owner.__name__)
    if is_users_module and hasattr(owner, node.attr):
        return node.attr, getattr(owner, node.attr)
    return None


def _globals_in(node: Any, scope: Scope) -> Iterator[tuple[Any, str, Any]]:
    if found := _global_at(node, scope):
        yield node, *found
    else:
        for child in ast.iter_child_nodes(node):
            yield from _globals_in(child, scope)


def _with_names(text: str, names: dict[Any, str]) -> str:
    """Puts a name in the place of each of these nodes. Their columns count bytes."""
    data = text.encode()
    starts = [0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]
    for node in sorted(names, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[node.end_lineno - 1] + node.end_col_offset
        data = data[:start] + names[node].encode() + data[end:]
    return data.decode()


class Standalone:
    """A global keeps its name, unless another of the user's files gives that name to another."""

    def __init__(self, kernel: Any) -> None:
        self.imports = ["import triton"]
        self.definitions: list[str] = []
        self.meanings: dict[str, object] = {"triton": "import triton"}
        self.entry = self._global(kernel, kernel.__name__, set())
        self.fingerprint = hashlib.sha256(self.text().encode()).hexdigest()[:32]

    def text(self) -> str:
        return "\n\n\n".join(["\n".join(self.imports), *self.definitions]) + "\n"

    def expression(self, value: Any) -> str:
        """Python that gives the value in the module. A function is added to the module."""
        if value is None or isinstance(value, bool):
            return repr(value)
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        is_member = isinstance(value, enum.Enum) or hasattr(type(value), "__members__")
        if is_member and _import_of(type(value)):
            return f"{self._global(type(value), type(value).__name__, set())}.{value.name}"
        for kind in (int, float, str):
            if isinstance(value, kind):
                return repr(kind(value.value if isinstance(value, enum.Enum) else value))
        if type(value) is list:
            return f"[{', '.join(map(self.expression, value))}]"
        if isinstance(value, tuple) and not hasattr(value, "_fields"):
            return f"({''.join(self.expression(item) + ', ' for item in value)})"
        if is_a(value, "constexpr"):
            return f"triton.language.constexpr({self.expression(value.value)})"
        if is_a(value, "pointer_type"):
            return f"triton.language.pointer_type({self.expression(value.element_ty)})"
        if is_a(value, "dtype"):
            return f"triton.language.{value.codegen_name()}"
        if _is_function(value) or _import_of(value):
            return self._global(value, value.__name__.rpartition(".")[2], set())
        name = getattr(value, "__name__", None) or f"a {type(value).__name__}"
        raise NotCopyable(f"it uses {name}, which kscript cannot copy out of the program")

    def _global(self, value: Any, written: str, local_names: set[str]) -> str:
        """The value's name in the module, for a function that has these local names."""
        statement = _import_of(value)
        is_copied = not statement and _is_function(value)
        meaning = statement or (id(value) if is_copied else self.expression(value))
        numbered = (f"{written}_{number}" for number in itertools.count(2))
        for name in itertools.chain([written], numbered):
            is_free = self.meanings.get(name, meaning) == meaning
            if is_free and name not in local_names and not hasattr(builtins, name):
                break
        if name in self.meanings:
            return name
        self.meanings[name] = meaning
        if statement:
            self.imports.append(f"{statement} as {name}")
        else:
            self.definitions.append(self._copy(value, name) if is_copied else f"{name} = {meaning}")
        return name

    def _copy(self, function: Any, name: str) -> str:
        text, scope = _text_and_scope(function)
        tree: Any = ast.parse(text).body[0]
        local_names = _local_names(tree)
        visible = {key: value for key, value in scope.items() if key not in local_names}
        names = {
            node: self._global(value, written, local_names)
            for node, written, value in _globals_in(tree, visible)
        }
        return _with_names(text, names).replace(f"def {tree.name}", f"def {name}", 1).rstrip()
