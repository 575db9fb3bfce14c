"""Describes the arguments of one launch: layouts, roles and contents, and the bytes it moves."""

import math
import re
from collections.abc import Sequence
from typing import Any

import footprint
import indices
import symbols
import templates
from dataflow import Flow
from frames import Message
from recorded import Recorded, has_repeats
from tensors import Storage, Tensor
from torch_standin import Kernel, Unsupported

WORKSPACE = re.compile(r"(ws|sem)_ptr\d*")
POINTER = re.compile(r"\*k?(\w+)|tensordesc<(\w+)\[.*")
PLACE = ("storage", "offset", "type", "shape", "strides")
GUESSED_FLOAT = 0.5
POSITIVE = {"kind": "reals", "low": 0.25, "high": 1}
SUMS = {"sum", "prod", "dot", "welford", "associative_scan", "online_softmax_reduce"}
FLIPPED_SHARE, STRAYING_SHARE = 1e-4, 0.01


def by_name(kernel: Kernel, given: Sequence[Any]) -> dict[str, Any]:
    """What `.run` was given: sizes of 1 are there though they are constants, and a grid can be."""
    names = [param.name for param in kernel.function.params if not param.is_constexpr]
    names += kernel.inductor_meta.get("extra_launcher_args", [])
    if len(names) != len(given):
        raise Unsupported(f"it takes {len(names)} arguments, and is launched with {len(given)}")
    return dict(zip(names, given, strict=True))


def numbers_in(named: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in named.items() if isinstance(value, (int, float))}


def _size_of(kind: str) -> int:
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
        "offset": value.start + value.offset * _size_of(kind),
    }


class Arguments:
    def __init__(self, kernel: Kernel, named: dict[str, Any], recorded: Recorded | None) -> None:
        self.kernel, self.named, self.recorded = kernel, named, recorded
        self.has_real_blocks = False  # in FlexAttention's mask
        self.notes: list[str] = []
        self.entries = self._entries()
        self.tensors = {entry["name"]: entry for entry in self.entries if "storage" in entry}
        scope = {name: value for name, value in named.items() if isinstance(value, int)}
        scope |= kernel.triton_meta["constants"]
        scope |= {name: symbols.pointer(name) for name in self.tensors}
        self.flow = Flow(kernel.source, kernel.function.__name__, scope, kernel.is_generated)
        if self.flow.tables:
            raise Unsupported(f"{min(self.flow.tables)} holds addresses, which only the model has")
        for name, tensor in self.tensors.items():
            tensor["role"] = self._role(name)
            tensor["tolerance"] = self._tolerance(name)
        self._fill()

    def _entries(self) -> list[Message]:
        entries, storages = [], list[Storage]()
        for name, value in self.named.items():
            kind = self.kernel.triton_meta["signature"].get(name, "constexpr")
            if pointer := POINTER.fullmatch(kind):
                entries.append(_tensor(name, pointer[1] or pointer[2], value, storages))
                entries[-1]["is_descriptor"] = bool(pointer[2])
            elif kind != "constexpr":
                entries.append(_scalar(name, kind, value, self.notes))
        return entries

    def _role(self, name: str) -> str:
        if WORKSPACE.fullmatch(name) and not self.kernel.is_users:
            return "output" if self.kernel.category == "mix_order_reduction" else "scratch"
        kinds = self.flow.kinds(name)
        if not kinds - {"load"}:
            return "input"
        # A tensor of the model's that is changed in place keeps whatever is not written.
        mutated = self.kernel.inductor_meta.get("mutated_arg_names", ())
        is_mutated = name in mutated and not name.startswith("in_out_ptr")
        is_own = self.kernel.is_generated and name.startswith("out_ptr") and "atomic" not in kinds
        return "output" if not is_mutated and (kinds == {"store"} or is_own) else "inout"

    def _tolerance(self, name: str) -> Message | None:
        """Right configs add in different orders, which some outputs magnify."""
        tensor = self.tensors[name]
        if tensor["type"][0] in "iu":  # a sum that is rounded or compared can land on either side
            return {"widen": 1, "mismatches": FLIPPED_SHARE} if self.flow.calls & SUMS else None
        if _size_of(tensor["type"]) > 2 or "atomic" not in self.flow.kinds(name):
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
        if has_repeats([(data[name], _size_of(tensors[name]["type"])) for name in stored_through]):
            self.notes.append("its recorded inputs are not used: its stores would race with them")
            return {}
        return {name: self.recorded.fill(one) for name, one in data.items()}

    def _fill(self) -> None:
        guesses: list[str] = []
        blocks = templates.block_mask(self.tensors, guesses)
        fills = {
            name: POSITIVE for name in self.flow.positive if self.tensors[name]["type"][0] in "fb"
        }
        reset = self.kernel.triton_meta.get("reset_to_zero", ())
        for name, tensor in self.tensors.items():
            is_zeroed = tensor["role"] == "scratch" and self.named[name].storage.is_zeroed
            if is_zeroed or name in reset:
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
        """The bytes of the distinct elements that it reads, and of those that it writes."""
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
            read += counts[0].elements * _size_of(tensor["type"])
            written += counts[1].elements * _size_of(tensor["type"])
            is_whole = same == ["ws_ptr"]  # a mix-order reduction writes all of its workspace
            is_exact = is_exact and (is_whole or counts[0].is_exact and counts[1].is_exact)
        return {"read": read, "written": written, "is_upper_bound": not is_exact}
