"""Learns a compiled module's launches by running its `call` on tensors that hold no data."""

import ast
import builtins
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import CodeType, SimpleNamespace
from typing import Any

from . import module_source, placeholders, versions
from .inert import Inert
from .module_source import Definition
from .placeholders import OperatorCall, Tensor

REPLACED = ("torch", "triton", "sympy")
SYMBOL = re.compile(r"s\d+")

# A module lists a kernel's operators in a comment before its definition, and before each launch.
OPERATORS_COMMENT = r"#.*Original ATen: \[(.*)\]"
KERNEL_LINE = r"(\w+)(?: = async_compile\.|\.run\()"
OTHER_CALL = r".*(?:extern_kernels|torch\.ops)\."


@dataclass
class Launch:
    kernel: Definition
    position: int  # among the module's launches, from 1
    arguments: tuple[Any, ...]
    step: int  # its index among the run's steps


@dataclass
class DryRun:
    launches: list[Launch] = field(default_factory=list)
    steps: list[Launch | OperatorCall] = field(default_factory=list)  # up to the last launch
    symbols: dict[str, int] = field(default_factory=dict)  # the symbolic sizes, with their values
    symbol_inputs: dict[str, int] = field(default_factory=dict)  # which input of `call` each is
    warnings: list[str] = field(default_factory=list)


class _Input(int):
    """One of the integers that `call` is given."""

    position: int


def _import(name: str, scope: Any, local: Any, taken: Sequence[str], level: int) -> Any:
    package = name.partition(".")[0]
    if package not in REPLACED:
        return __import__(name, scope, local, taken, level)
    return Inert(name if taken else package, placeholders.resolve)


def _new_scope() -> dict[str, Any]:
    own = vars(builtins) | placeholders.BUILTINS | {"__import__": _import}
    return {"__name__": "compiled_module", "__file__": "module.py", "__builtins__": own}


def _call_of(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


def _ask_the_follower(tree: ast.Module) -> None:
    """Lets it decide each symbolic size that is taken from an input, and each switch's branch."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assign):
            continue
        name = getattr(node.targets[0], "id", "")
        if SYMBOL.fullmatch(name) and isinstance(node.value, (ast.Name, ast.Subscript)):
            node.value = _call_of("__symbol__", ast.Constant(name), node.value)
        elif name.endswith("_selector") and isinstance(node.value, ast.Call):
            node.value = _call_of("__select__", *node.value.args)


class _Follower:
    """Plays Inductor's kernels and its AsyncCompile for one run of a module."""

    def __init__(self, kernels: list[Definition], sizes: dict[str, int]) -> None:
        self.kernels = kernels
        self.sizes = sizes
        self.run = DryRun()
        self.ignored: set[str] = set()

    def symbol(self, name: str, given: Any) -> Any:
        if isinstance(given, _Input):
            self.run.symbol_inputs[name] = given.position
        value = self.sizes.get(name, given)
        if isinstance(value, int):
            self.run.symbols.setdefault(name, int(value))
        return value

    def kernel(self, number: int) -> SimpleNamespace:
        definition, launches, steps = self.kernels[number], self.run.launches, self.run.steps

        def run(*args: Any, **kwargs: Any) -> None:
            steps.extend(placeholders.operator_calls)
            placeholders.operator_calls.clear()
            if definition.variable not in self.ignored:
                launches.append(Launch(definition, len(launches) + 1, args, len(steps)))
                steps.append(launches[-1])

        return SimpleNamespace(run=run)

    def multi_kernel(
        self, name: str, choices: list[Any], arg_index: dict[int, list[slice]], **kwargs: Any
    ) -> SimpleNamespace:
        self.run.warnings.append("chooses among kernels as it runs; each is counted as if it won")

        def run(*args: Any, **kwargs: Any) -> None:
            for i, choice in enumerate(choices):
                choice.run(*(arg for part in arg_index[i] for arg in args[part]))

        return SimpleNamespace(run=run)

    def __getattr__(self, name: str) -> Any:  # wait, and kernels that are not Triton's
        return lambda *args, **kwargs: placeholders.Operator(name, placeholders.resolve)

    def prepared(self, position: int, given: Any) -> Any:
        """An input's layout is for the sizes that the module was compiled with. Its assertions
        give the layout for others."""
        if type(given) is int:
            given = _Input(given)
            given.position = position
        if self.sizes and isinstance(given, Tensor):
            return Tensor(element_bytes=given.element_bytes)
        return given

    def follow(self, code: CodeType, most_branches: int) -> None:
        scope = _new_scope()
        scope |= {"__symbol__": self.symbol, "__kernel__": self.kernel, "__compiler__": self}
        scope["__select__"] = placeholders.branches.select
        exec(code, scope)
        if not scope.keys() & {"get_args", "benchmark_compiled_module"}:
            raise LookupError(f"it does not say what its inputs are; {versions.RANGE}")
        call = scope["call"]
        scope["call"] = lambda args: call([self.prepared(*pair) for pair in enumerate(args)])
        _call(scope, 0)
        if not placeholders.branches.asked:
            return
        self.run.warnings.append("has branches or loops that depend on data; each is counted once")
        for pass_number in range(1, most_branches):
            self.ignored = {launch.kernel.variable for launch in self.run.launches}
            _call(scope, pass_number)


def _call(scope: dict[str, Any], pass_number: int) -> None:
    placeholders.branches.start(pass_number)
    placeholders.operator_calls.clear()
    if "get_args" in scope:
        scope["call"](scope["get_args"]())
    else:  # up to PyTorch 2.10, a module makes its inputs where it benchmarks
        scope["benchmark_compiled_module"]()


class Module:
    """A module that Inductor generated, made ready to run without PyTorch."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.tree = ast.parse(text, path)
        self.kernels = module_source.definitions(text, self.tree)
        tested = map(int, re.findall(r"_selector == (\d+):", text))
        self.most_branches = max(tested, default=0) + 2  # the last is an `else`

    @functools.cached_property
    def _code(self) -> CodeType:
        """With the follower in place of its kernels and its compiler."""
        replaced: dict[ast.stmt, list[ast.stmt]] = {}
        for number, kernel in enumerate(self.kernels):
            replaced |= {statement: [] for statement in kernel.statements}
            stand_in = ast.parse(f"{kernel.variable} = __kernel__({number})")
            replaced[kernel.statements[0]] = stand_in.body
        for statement in self.tree.body:
            if isinstance(statement, ast.Assign) and _makes_compiler(statement.value):
                statement.value = ast.Name("__compiler__", ast.Load())
        body = [new for old in self.tree.body for new in replaced.get(old, [old])]
        tree = ast.Module(body, [])
        _ask_the_follower(tree)
        return compile(ast.fix_missing_locations(tree), self.path, "exec", dont_inherit=True)

    def follow(self, sizes: dict[str, int] | None = None) -> DryRun:
        """`sizes` has a value for every symbol, if it is given."""
        follower = _Follower(self.kernels, sizes or {})
        try:
            follower.follow(self._code, self.most_branches)
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            follower.run.warnings.append(f"was not followed to its end ({reason})")
        return follower.run

    def operators(self) -> dict[str, list[str]]:
        """The operators that each kernel fuses, by its variable."""
        found: dict[str, list[str]] = {kernel.variable: [] for kernel in self.kernels}
        latest: list[str] = []
        pattern = f"(?m)^ *(?:{OPERATORS_COMMENT}|{KERNEL_LINE}|{OTHER_CALL})"
        for listed, variable in re.findall(pattern, self.text):
            if variable in found:
                found[variable] += [name for name in latest if name not in found[variable]]
            latest = re.findall(r"[^, ]+", listed)
        return found


def _makes_compiler(value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and getattr(value.func, "id", "") == "AsyncCompile"


def own_arguments(source: str) -> tuple[Any, ...] | None:
    """The launch that a kernel's file benchmarks, if it was made with a benchmark."""
    if "def get_args(" not in source:
        return None
    wanted = [
        node
        for node in ast.parse(source).body
        if isinstance(node, (ast.Import, ast.ImportFrom)) or getattr(node, "name", "") == "get_args"
    ]
    scope = _new_scope()
    exec(compile(ast.Module(wanted, []), "kernel.py", "exec", dont_inherit=True), scope)
    return tuple(scope["get_args"]())
