"""A Triton kernel and its launches as plain data, in terms that name no release.

A capture writes these as JSON from inside the user's program. For a bare cache folder, the release
adapters work out the same `Kernel` from Inductor's files. docs/formats.md gives the format.
"""

import dataclasses
import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

VERSION = 1
KERNEL_FORMAT, LAUNCHES_FORMAT = "kscript-kernel", "kscript-launches"

# A value that is not an integer is given as its Python text.
Config = dict[str, int | str]
UNSET = "unset"  # the value of a name that only other configs of the kernel have

# The values of a config that are options of the compiler.
OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg", "ctas_per_cga")

# What the kernel's author promises about a tensor:
#   workspace   it holds nothing that outlives the launch
#   partials    the kernel fills it, and the model then reads it
#   result      the kernel's own output, whose earlier contents do not matter
#   updated     the model's tensor, which keeps whatever the kernel does not write
Use = Literal["workspace", "partials", "result", "updated"]


class Unsupported(Exception):
    """Why a kernel cannot be run."""


class LaterVersion(Exception):
    """A later kscript wrote the file."""


@dataclass
class Build:
    """All that compiling needs, apart from the config and the GPU."""

    source: str  # a module of plain Triton, with no autotuner
    entry: str
    signature: dict[str, Any]  # a descriptor's block can name a config's value: fp32[XBLOCK]
    constants: dict[str, str]  # Python expressions, in the scope of the source
    attributes: list[Any]  # pairs: a parameter's position, and what is promised about its value
    options: dict[str, Any]
    # For each candidate that the rules of `for_config` get wrong: its `config`, and its own
    # `signature` and `options`.
    exceptions: list[dict[str, Any]] = field(default_factory=list)

    def for_config(self, config: Config) -> tuple[dict[str, Any], dict[str, Any]]:
        """The signature and the options to compile this config with."""
        for exception in self.exceptions:
            if exception["config"] == config:
                return exception["signature"], exception["options"]
        signature = {name: _with_block(kind, config) for name, kind in self.signature.items()}
        chosen = {name: config[name] for name in OPTIONS if isinstance(config.get(name), int)}
        return signature, self.options | chosen


def _with_block(kind: Any, config: Config) -> Any:
    if not (isinstance(kind, str) and kind.startswith("tensordesc")):
        return kind
    return re.sub(r"\w+", lambda word: str(config.get(word[0], word[0])), kind)


@dataclass
class Parameter:
    """One of the values that a launch is given."""

    name: str
    type: Any  # Triton's; "constexpr" if it was compiled in, and None if only the grid uses it
    use: Use | None = None
    starts_at_zero: bool = False  # the autotuner zeroes it before each run
    is_incidental: bool = False  # it differs between launches that do the same work
    # For a tensor that is passed as a descriptor: its `shape` and `strides`, as expressions.
    descriptor: dict[str, list[str]] | None = None


@dataclass
class Grid:
    """Python expressions of a launch's numbers and a config's values."""

    when: Config  # the values that a config must have for this grid to apply
    steps: dict[str, str]  # named expressions that the later ones use
    sizes: list[str]


@dataclass
class Limits:
    """Which configs, beyond the candidates, compute the right result at every size of the model."""

    is_closed: bool = True  # none does, as far as is known
    safe: dict[str, list[int]] = field(default_factory=dict)  # the values that a name may take
    parts: list[str] = field(default_factory=list)  # names that belong to a part of a fused kernel
    has_loop: bool = False  # so num_stages changes its code
    # These three are described in lua/kscript/formats/inductor/configs.lua, which applies them.
    tile: dict[str, Any] | None = None
    halving: dict[str, Any] | None = None
    resident: dict[str, Any] | None = None
    most_reduced: dict[str, int] = field(default_factory=dict)  # by the argument with that size


@dataclass
class Toolchain:
    """What, outside the kernel's source, decides its machine code."""

    arch: int
    torch: str
    triton: str
    ptxas: str  # its version
    ptxas_path: str
    libdevice: str | None  # its path, unless it is Triton's own
    imports: dict[str, str]  # a hash of each module of PyTorch's whose functions the kernel calls


@dataclass
class Kernel:
    category: str
    is_generated: bool  # its loops, indices and masks follow Inductor's own pattern
    is_users: bool
    fingerprint: str  # by which an export recognizes it
    code: str  # a hash of `build` that leaves out the kernel's name
    build: Build
    parameters: list[Parameter]
    candidates: list[Config]
    limits: Limits
    grids: list[Grid]
    facts: dict[str, Any]  # for kernel_metadata
    sizes: dict[str, int]  # the numbers of elements that are written into its code
    flops: int | None  # at the sizes that it was compiled with
    notes: list[str]
    toolchain: Toolchain | None = None  # of the program that a capture saw it in


@dataclass
class Tensor:
    """A tensor argument. Those that overlap in memory have the same storage."""

    storage: int
    offset: int  # in bytes
    shape: list[int]
    strides: list[int]


@dataclass
class Launch:
    """The launches at one place in a module that had the same integer arguments."""

    kernel: str  # its key
    position: int  # among the launches of one call of the module, from 1
    # A float that JSON lacks is text, such as "inf". What is neither number nor tensor is None.
    arguments: list[Tensor | int | float | str | None]
    module_inputs: dict[str, int]  # the module's integer inputs, by their position from 0
    count: int = 0


def _encode(format_name: str, fields: dict[str, Any]) -> bytes:
    return json.dumps({"format": format_name, "version": VERSION, **fields}, default=vars).encode()


def _decode(format_name: str, data: bytes) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(data)
    if fields.pop("format") != format_name:
        raise ValueError(f"its format is not {format_name}")
    if fields.pop("version") > VERSION:
        raise LaterVersion("it is from a later kscript; upgrade this one")
    return fields


def encode_kernel(kernel: Kernel) -> bytes:
    return _encode(KERNEL_FORMAT, vars(kernel))


def decode_kernel(data: bytes) -> Kernel:
    loose: Any = Kernel(**_decode(KERNEL_FORMAT, data))
    kernel: Kernel = dataclasses.replace(
        loose,
        build=Build(**loose.build),
        parameters=[Parameter(**fields) for fields in loose.parameters],
        limits=Limits(**loose.limits),
        grids=[Grid(**fields) for fields in loose.grids],
        toolchain=loose.toolchain and Toolchain(**loose.toolchain),
    )
    return kernel


def encode_launches(module: str, launches: list[Launch]) -> bytes:
    """`module` is the key of the module's text."""
    return _encode(LAUNCHES_FORMAT, {"module": module, "launches": launches})


def decode_launches(data: bytes) -> tuple[str, list[Launch]]:
    fields = _decode(LAUNCHES_FORMAT, data)
    launches = [Launch(**one) for one in fields["launches"]]
    for launch in launches:
        given: list[Any] = launch.arguments
        launch.arguments = [Tensor(**one) if isinstance(one, dict) else one for one in given]
    return fields["module"], launches
