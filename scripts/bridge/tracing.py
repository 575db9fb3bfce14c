"""Learns a compiled module's launches by running its `call` on tensors that hold no data."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import tensors
import torch_standin

# Where a module takes a symbolic size from its inputs.
SYMBOL = re.compile(r"(?m)^( +)(s\d+) = (\w+(?:\[\d+\])?)$")


def key_of(source: str) -> str:
    """The name that Inductor gives a kernel's file."""
    digest = hashlib.sha256(source.strip().encode()).digest()
    return "c" + base64.b32encode(digest)[:51].decode().lower()


@dataclass
class Launch:
    module: int  # its place among the files that were given, from 1
    position: int  # among that module's launches, from 1
    arguments: tuple[Any, ...]
    symbols: dict[str, int] = field(default_factory=dict)  # those that it depends on


@dataclass
class Defined:
    """A kernel that modules define."""

    name: str
    source: str
    file: int
    operators: list[str] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)


class Trace:
    """Plays Inductor's AsyncCompile for one module, and keeps what the module did."""

    def __init__(self, file: int, sizes: dict[str, int]) -> None:
        self.file, self.sizes = file, sizes
        self.symbols: dict[str, int] = {}
        self.kernels: list[Defined] = []
        self.warnings: list[str] = []
        self.launches = 0
        self.ignored: set[int] = set()

    def symbol(self, name: str, value: Any) -> Any:
        value = self.sizes.get(name, value)
        if isinstance(value, int):
            self.symbols.setdefault(name, value)
        return value

    def triton(self, name: str, source: str, **kwargs: Any) -> SimpleNamespace:
        kernel = Defined(name, source, self.file)
        self.kernels.append(kernel)

        def run(*args: Any, **kwargs: Any) -> None:
            if id(kernel) not in self.ignored:
                self.launches += 1
                kernel.launches.append(Launch(self.file, self.launches, args))

        return SimpleNamespace(run=run, defined=kernel)

    def multi_kernel(
        self, name: str, choices: list[Any], arg_index: dict[int, list[slice]], **kwargs: Any
    ) -> SimpleNamespace:
        self.warnings.append("chooses among kernels as it runs; each is counted as if it won")

        def run(*args: Any, **kwargs: Any) -> None:
            for i, choice in enumerate(choices):
                choice.run(*(arg for part in arg_index[i] for arg in args[part]))

        return SimpleNamespace(run=run)

    def __getattr__(self, name: str) -> Any:  # wait, and kernels for the CPU
        return lambda *args, **kwargs: tensors.Operator(name)


def install() -> None:
    from triton.tools.tensor_descriptor import TensorDescriptor

    torch_standin.KNOWN.update(tensors.FUNCTIONS)
    # The block's shape is in the kernel's signature too.
    TensorDescriptor.from_tensor = lambda tensor, *block: tensor


def _call(scope: dict[str, Any], first_answer: bool) -> None:
    tensors.branches.start(first_answer)
    if "get_args" in scope:
        scope["call"](scope["get_args"]())
    else:  # PyTorch 2.10 makes the inputs where it benchmarks
        torch_standin.KNOWN["torch._inductor.utils.print_performance"] = lambda f, **_: f()
        scope["benchmark_compiled_module"]()


def _name_operators(text: str, scope: dict[str, Any]) -> None:
    """They are in a comment before each kernel's definition, and before each launch."""
    operators: list[str] = []
    comment, kernel_line = r"#.*Original ATen: \[(.*)\]", r"(\w+)(?: = async_compile\.|\.run\()"
    other_call = r".*(?:extern_kernels|torch\.ops)\."
    for listed, variable in re.findall(f"(?m)^ *(?:{comment}|{kernel_line}|{other_call})", text):
        kernel = getattr(scope.get(variable), "defined", None)
        if isinstance(kernel, Defined):  # and not one for the CPU
            kernel.operators += [name for name in operators if name not in kernel.operators]
        operators = re.findall(r"[^, ]+", listed)


def _with_symbols_hooked(text: str) -> str:
    """Leaves the kernels' quoted sources as they are: a user's may have an s0 of its own."""
    parts = text.split("'''")
    parts[::2] = [SYMBOL.sub(r'\1\2 = __symbol__("\2", \3)', part) for part in parts[::2]]
    return "'''".join(parts)


def _forget_input_layouts(scope: dict[str, Any]) -> None:
    """They are for the sizes that it was compiled with. Its assertions give those for others."""
    call = scope["call"]

    def forgetful(args: list[Any]) -> Any:
        return call([tensors.Tensor() if isinstance(a, tensors.Tensor) else a for a in args])

    scope["call"] = forgetful


def trace(text: str, path: str, file: int, sizes: dict[str, int] | None = None) -> Trace:
    """`sizes` has a value for every symbol, if it is given."""
    made = Trace(file, sizes or {})
    torch_standin.KNOWN["torch._inductor.async_compile.AsyncCompile"] = lambda: made
    scope: dict[str, Any] = {"__name__": "compiled_module", "__file__": path, **tensors.BUILTINS}
    scope["__symbol__"] = made.symbol
    try:
        exec(compile(_with_symbols_hooked(text), path, "exec"), scope)
        if sizes:
            _forget_input_layouts(scope)
        _name_operators(text, scope)
        if not scope.keys() & {"get_args", "benchmark_compiled_module"}:
            raise LookupError(f"it does not say what its inputs are; {torch_standin.LIMIT}")
        _call(scope, True)
        if tensors.branches.asked:
            made.warnings.append("has branches or loops that depend on data; each is counted once")
            made.ignored = {id(kernel) for kernel in made.kernels if kernel.launches}
            _call(scope, False)
    except Exception as error:
        made.warnings.append(f"was not followed to its end ({type(error).__name__}: {error})")
    return made
