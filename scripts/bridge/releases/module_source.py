"""Finds the kernels in the source of a module that Inductor generated.

Up to PyTorch 2.15, a module holds each kernel's source as a string. From 2.16 it holds the code
itself, with the helpers renamed, and the kernel's own source is put together again here.
"""

import ast
import base64
import hashlib
import re
from dataclasses import dataclass

from .kernel_source import decorator_of

# What a kernel's `filename=__file__` becomes in a module.
OWN_FILE = re.compile(r"filename=os\.path\.join\(cache_dir\(\), '\w+', '(\w+)\.py'\)")


@dataclass
class Definition:
    variable: str  # the kernel's name in the module
    name: str  # its name in its own source, which is the one that the GPU knows
    key: str
    source: str
    statements: list[ast.stmt]  # those of the module that define it, apart from imports


def key_of(source: str) -> str:
    """The name that Inductor gives the file of a kernel or a module."""
    digest = hashlib.sha256(source.strip().encode()).digest()
    return "c" + base64.b32encode(digest)[:51].decode().lower()


def is_module(text: str) -> bool:
    return "async_compile" in text or "def benchmark_compiled_module" in text


def is_kernel(text: str) -> bool:
    return "@triton_heuristics." in text


def launches_from_cpp(text: str) -> bool:
    return "CppWrapperCodeCache" in text


def graph_name(text: str) -> str:
    found = re.match(r"# AOT ID: \['(.*)'\]", text)
    return found[1] if found else ""


def _from_string(statement: ast.stmt) -> Definition | None:
    if not (isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)):
        return None
    if getattr(statement.value.func, "attr", None) != "triton":
        return None
    name, source = map(ast.literal_eval, statement.value.args[:2])
    return Definition(ast.unparse(statement.targets[0]), name, key_of(source), source, [statement])


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef):
        return [statement.name]
    if isinstance(statement, ast.Assign):
        return [ast.unparse(target) for target in statement.targets]
    if isinstance(statement, ast.AnnAssign):
        return [ast.unparse(statement.target)]
    return [alias.asname or alias.name for alias in getattr(statement, "names", ())]


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, (ast.Import, ast.ImportFrom))


def _extent(statements: list[ast.stmt], at: int, variable: str) -> list[ast.stmt]:
    """The statements of the kernel that is defined at this position. They run from its
    `import triton` to the last one that binds a name ending in the kernel's."""

    def is_own(statement: ast.stmt) -> bool:
        return any(name.endswith(f"_{variable}") for name in _names_bound_by(statement))

    first = last = at
    for position in reversed(range(at)):
        statement = statements[position]
        if not (_is_import(statement) or is_own(statement) or isinstance(statement, ast.Expr)):
            break
        if _is_import(statement) and _names_bound_by(statement) == ["triton"]:
            first = position
            if position > 0 and _is_import(statements[position - 1]):
                break
    for position in range(at + 1, len(statements)):
        if is_own(statements[position]):
            last = position
        elif not _is_import(statements[position]):
            break
    return statements[first : last + 1]


def _from_code(lines: list[str], own: list[ast.stmt], variable: str) -> Definition:
    text = "\n" + "".join(lines[own[0].lineno - 1 : own[-1].end_lineno])
    named_file = OWN_FILE.search(text)
    text = OWN_FILE.sub("filename=__file__", text)
    for statement in own:
        for name in _names_bound_by(statement):
            if name.endswith(f"_{variable}"):
                text = re.sub(rf"\b{name}\b", name.removesuffix(f"_{variable}"), text)
    text = re.sub(r"(?m)^(from \S+ import (\w+)) as \2$", r"\1", text)
    # Its own name may have been shorter, and only the name of its file tells.
    names = [variable, variable.rpartition("_")[0], "triton_"]
    sources = {name: text.replace(f"\ndef {variable}(", f"\ndef {name}(", 1) for name in names}
    key = named_file[1] if named_file else key_of(text)
    name = next((name for name in names if key_of(sources[name]) == key), variable)
    code = [statement for statement in own if not _is_import(statement)]
    return Definition(variable, name, key, sources[name], code)


def definitions(text: str, tree: ast.Module) -> list[Definition]:
    """The Triton kernels of a module, which is given both as text and parsed."""
    lines = [line.decode() for line in text.encode().splitlines(keepends=True)]
    found = []
    for position, statement in enumerate(tree.body):
        if definition := _from_string(statement):
            found.append(definition)
        elif isinstance(statement, ast.FunctionDef) and decorator_of(statement):
            own = _extent(tree.body, position, statement.name)
            found.append(_from_code(lines, own, statement.name))
    return found
