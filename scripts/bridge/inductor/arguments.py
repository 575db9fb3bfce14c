"""Describes the arguments of one launch: layouts, roles and contents, and the bytes it moves."""

import ast
import contextlib
import math
import re
from collections.abc import Sequence
from typing import Any

from ..analysis import footprint, indices, symbols
from ..analysis.dataflow import Flow, window
from ..description import Kernel, Parameter, Unsupported
from ..frames import Message
from ..releases import naming, versions
from ..releases.inert import Inert
from ..releases.placeholders import Storage, Tensor
from . import templates
from .recorded_inputs import RecordedInputs, has_repeats

POINTER = re.compile(r"\*k?(\w+)|tensordesc<(\w+)\[.*")
PLACE = ("storage", "offset", "type", "shape", "strides")
GUESSED_FLOAT = 0.5
# The range that lua/kscript/data/fill.lua falls back to when a kernel makes NaNs of its inputs.
POSITIVE = {"kind": "reals", "low": 0.25, "high": 1}
SUMS = {"sum", "prod", "dot", "associative_scan", *naming.SUMMING_HELPERS}
FLIPPED_SHARE, STRAYING_SHARE = 1e-4, 0.01


def by_name(kernel: Kernel, given: Sequence[Any]) -> dict[str, Any]:
    names = [parameter.name for parameter in kernel.parameters]
    if len(names) != len(given):
        raise Unsupported(f"it takes {len(names)} arguments, and is launched with {len(given)}")
    return dict(zip(names, given, strict=True))


def numbers_in(named: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in named.items() if isinstance(value, (int, float))}


def literal_constants(kernel: Kernel) -> dict[str, Any]:
    """Those that are plain values, unlike a dtype."""
    constants = {}
    for name, text in kernel.build.constants.items():
        with contextlib.suppress(ValueError, SyntaxError):
            constants[name] = ast.literal_eval(text)
    return constants


def size_of(kind: str) -> int:
    return math.ceil(int(re.findall(r"\d+", kind)[0]) / 8)


def extent(tensor: Message) -> int:
    dimensions = list(zip(tensor["shape"], tensor["strides"], strict=True))
    return all(tensor["shape"]) and 1 + sum((size - 1) * stride for size, stride in dimensions)


def _scalar(name: str, kind: str, value: Any, notes: list[str]) -> Message:
    if not isinstance(value, (int, float)):
        if not kind.startswith(("fp", "bf")):
            raise Unsupported(f"the value of {name} is not known without running the model")
        value = GUESSED_FLOAT
        notes.append(f"{name} is not known without running the model, so it is {value}")
    if not math.isfinite(value):  # JSON has no such numbers
        value = str(value)
    return {"name": name, "type": "i1" if kind == "u1" else kind, "value": value}


def _tensor(name: str, kind: str, value: Any, storages: list[Storage]) -> Message:
    if isinstance(value, Inert):
        source = value.inert_name.removesuffix("()")
        raise Unsupported(f"{name} comes from {source}, which is not known; {versions.RANGE}")
    layout = value.layout() if isinstance(value, Tensor) else None
    if not layout:
        raise Unsupported(f"the layout of {name} is not known without running the model")
    if value.storage not in storages:
        storages.append(value.storage)
    return {
        "name": name,
        "type": "i1" if kind == "u1" else kind,
        "storage": storages.index(value.storage) + 1,
        "shape": layout[0],
        "strides": layout[1],
        "offset": value.start + value.offset * size_of(kind),
    }


class Arguments:
    def __init__(
        self, kernel: Kernel, named: dict[str, Any], recorded: RecordedInputs | None
    ) -> None:
        self.kernel, self.named, self.recorded = kernel, named, recorded
        self.parameters = {parameter.name: parameter for parameter in kernel.parameters}
        self.has_real_blocks = False  # in FlexAttention's mask
        self.notes: list[str] = []
        self.entries = self._entries()
        self.tensors = {entry["name"]: entry for entry in self.entries if "storage" in entry}
        scope = {name: value for name, value in named.items() if isinstance(value, int)}
        scope |= literal_constants(kernel)
        scope |= {name: self._address(name) for name in self.tensors}
        self.flow = Flow(kernel.build.source, kernel.build.entry, scope, kernel.is_generated)
        if self.flow.tables:
            raise Unsupported(f"{min(self.flow.tables)} holds addresses, which only the model has")
        for name, tensor in self.tensors.items():
            tensor["role"] = self._role(name)
            tensor["tolerance"] = self._tolerance(name)
        self._fill()

    def _entries(self) -> list[Message]:
        entries, storages = [], list[Storage]()
        for name, value in self.named.items():
            kind = self.parameters[name].type or "constexpr"
            if not isinstance(kind, str):
                raise Unsupported(f"{name} is a tuple, which kscript cannot pass")
            if pointer := POINTER.fullmatch(kind):
                entry = _tensor(name, pointer[1] or pointer[2], value, storages)
                entry["is_descriptor"] = bool(pointer[2])
                entries.append(entry | self._descriptor_layout(self.parameters[name]))
            elif kind != "constexpr":
                entries.append(_scalar(name, kind, value, self.notes))
        return entries

    def _descriptor_layout(self, parameter: Parameter) -> Message:
        """The kernel sees the descriptor's shape and strides, and not the tensor's."""
        scope = {"math": math, **literal_constants(self.kernel), **numbers_in(self.named)}
        layout = parameter.descriptor or {}
        return {part: [eval(size, scope) for size in sizes] for part, sizes in layout.items()}

    def _address(self, name: str) -> Any:
        tensor, base = self.tensors[name], symbols.pointer(name)
        if tensor["is_descriptor"] and self.kernel.is_generated:
            return window(base, tensor["shape"], tensor["strides"])
        return base

    def _role(self, name: str) -> str:
        use = self.parameters[name].use
        if use in ("workspace", "partials"):
            return "scratch" if use == "workspace" else "output"
        kinds = self.flow.kinds(name)
        if not kinds - {"load"}:
            return "input"
        if use == "updated":
            return "inout"
        is_own = self.kernel.is_generated and use == "result" and "atomic" not in kinds
        return "output" if kinds == {"store"} or is_own else "inout"

    def _tolerance(self, name: str) -> Message | None:
        """Right configs add in different orders, which some outputs magnify."""
        tensor = self.tensors[name]
        if tensor["type"][0] in "iu":  # a sum that is rounded or compared can land on either side
            return {"widen": 1, "mismatches": FLIPPED_SHARE} if self.flow.calls & SUMS else None
        if size_of(tensor["type"]) > 2 or "atomic" not in self.flow.kinds(name):
            return None
        elements = max(extent(tensor), 1)
        own = [access for access in self.flow.accesses if name in access.address.pointers]
        adds = sum(footprint.points(access.address, elements) for access in own) / elements
        self.notes.append(f"{name} is rounded after each atomic, so its check is loose")
        return {"widen": math.sqrt(max(adds, 1)), "mismatches": STRAYING_SHARE}

    def _real_integers(self, names: list[str], guessed: dict[str, Message]) -> dict[str, Message]:
        """The fills from a capture, if it has them and a config can be checked with them."""
        tensors = {name: self.tensors[name] for name in names}
        if not (self.recorded and tensors):
            return {}
        data = self.recorded.find(numbers_in(self.named), tensors, self.notes)
        stored_through = [name for name in data if "period" in guessed.get(name, ())]
        if has_repeats([(data[name], size_of(tensors[name]["type"])) for name in stored_through]):
            self.notes.append("its recorded inputs are not used: its stores would race with them")
            return {}
        return {name: self.recorded.fill(one) for name, one in data.items()}

    def _fill(self) -> None:
        guesses: list[str] = []
        blocks = templates.block_mask(self.tensors, guesses)
        fills = {
            name: POSITIVE for name in self.flow.positive if self.tensors[name]["type"][0] in "fb"
        }
        for name, tensor in self.tensors.items():
            is_zeroed = tensor["role"] == "scratch" and self.named[name].storage.is_zeroed
            if is_zeroed or self.parameters[name].starts_at_zero:
                fills[name] = {"kind": "bits", "bits": 0}
                tensor["role"] = "inout" if tensor["role"] == "output" else tensor["role"]
        integers = {
            name: tensor["type"]
            for name, tensor in self.tensors.items()
            if tensor["type"][0] in "iu" and tensor["role"] in ("input", "inout")
            if name not in fills
        }
        extents = {name: extent(tensor) for name, tensor in self.tensors.items()}
        others = {name: kind for name, kind in integers.items() if name not in blocks}
        guessed = blocks | indices.fills(self.flow, others, extents, guesses)
        real = self._real_integers(list(integers), guessed)
        self.has_real_blocks = bool(real and blocks)
        self.notes += ["its integer inputs were recorded in the model"] if real else guesses
        for name, fill in (fills | guessed | real).items():
            self.tensors[name]["fill"] = fill

    def traffic(self) -> Message:
        """The bytes of the distinct elements that it reads, and of those that it writes. Each
        tensor is given the `shares` of its elements that those are."""
        names: dict[str, list[str]] = {}  # of the arguments that are the same tensor
        for name, tensor in self.tensors.items():
            if tensor["role"] != "scratch":
                names.setdefault(repr([tensor[field] for field in PLACE]), []).append(name)
        read, written, is_exact = 0, 0, True
        for same in names.values():
            tensor = self.tensors[same[0]]
            dimensions = zip(tensor["shape"], tensor["strides"], strict=True)
            most = min(extent(tensor), math.prod(size for size, stride in dimensions if stride))
            own = [a for a in self.flow.accesses if a.address.pointers.intersection(same)]
            counts = footprint.read_and_written(own, most)
            read += counts[0].elements * size_of(tensor["type"])
            written += counts[1].elements * size_of(tensor["type"])
            tensor["shares"] = [count.elements / max(most, 1) for count in counts]
            is_whole = self.parameters[same[0]].use == "partials"
            is_exact = is_exact and (is_whole or counts[0].is_exact and counts[1].is_exact)
        return {"read": read, "written": written, "is_upper_bound": not is_exact}
