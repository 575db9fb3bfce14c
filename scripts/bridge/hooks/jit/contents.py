"""Finds what a launch's tensors hold, and how many of their elements the kernel writes."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from .. import counting

Fields = dict[str, Any]

# PyTorch has few operations for its wider unsigned types, so they are taken as signed.
DTYPES = {
    "torch.float64": "f64",
    "torch.float32": "f32",
    "torch.float16": "f16",
    "torch.bfloat16": "bf16",
    "torch.float8_e4m3fn": "f8e4m3",
    "torch.float8_e5m2": "f8e5m2",
    "torch.int8": "i8",
    "torch.bool": "bool",
}
BY_SIZE = {1: "u8", 2: "i16", 4: "i32", 8: "i64"}
BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
# NaNs that no arithmetic makes. Every value of any other dtype could be a result.
POISONS = {"f16": 0x7FA5, "bf16": 0x7FE5, "f32": 0x7FE5A5A5, "f64": 0x7FFDA5A5A5A5A5A5}

MOST_EXACT_FLOATS = 4096  # a tensor of floats with up to this many is kept as it is
MOST_ORDERED_BYTES = 4 << 20  # that are kept of a tensor whose values are in order
CHUNK = 256  # a multiple of the lengths after which kernels start a running sum again
LEAST_RUN = 16  # along a shorter dimension, order is not looked for
SAMPLE, ORDER_SAMPLE = 1 << 16, 1 << 10
SAMPLE_STEP = 2_654_435_761  # a prime, so that the sample follows none of the tensor's dimensions
LOWER_SHARES = (0, 1 / 4096, 1 / 256, 1 / 32, 1 / 8, 1 / 4, 3 / 8)
SHARES = (*LOWER_SHARES, 1 / 2, *(1 - share for share in reversed(LOWER_SHARES)))
OUTLIER = 2.0**20  # times the median magnitude: such values are left over in unwritten memory
MOST_WATCHED_BYTES = 1 << 30  # of one tensor, which is copied to see what changes
COUNTED_AT_ONCE = 1 << 24  # a sum of booleans takes eight bytes for each


def dtype_of(tensor: Any) -> str:
    return DTYPES.get(str(tensor.dtype), BY_SIZE[tensor.element_size()])


def _bits(tensor: Any) -> Any:
    return tensor.view(BITS[tensor.element_size()])


def _sample(tensor: Any, count: int) -> Any:
    """As doubles, on the host. Tensors of one shape are sampled at the same places."""
    places = torch.arange(min(count, tensor.numel())) * SAMPLE_STEP % tensor.numel()
    offsets = torch.zeros_like(places)
    for size, stride in reversed(list(zip(tensor.shape, tensor.stride(), strict=True))):
        offsets += places % size * stride
        places //= size
    span = _bits(tensor).as_strided([int(offsets.max()) + 1], [1])
    return span[offsets.to(tensor.device)].cpu().view(tensor.dtype).double()


def _ordered_dimension(tensor: Any) -> int | None:
    """One along which its values nearly always rise, or nearly always fall, as a running sum's do.
    Kernels take exponentials of the differences, which overflow if the order is lost."""
    for dimension, size in enumerate(tensor.shape):
        if size < LEAST_RUN:
            continue
        earlier, later = (tensor.narrow(dimension, start, size - 1) for start in (0, 1))
        steps = _sample(later, ORDER_SAMPLE) - _sample(earlier, ORDER_SAMPLE)
        fewer, more = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
        if more > len(steps) / 2 and fewer < more / 8:
            return dimension
    return None


def _start_of(tensor: Any, dimension: int) -> Any:
    """Its first elements, to be repeated: whole runs along that dimension, or chunks of one."""
    room = MOST_ORDERED_BYTES // tensor.element_size()
    if tensor.numel() <= room:
        return tensor
    step = math.prod(tensor.shape[dimension + 1 :])
    run = step * tensor.shape[dimension]
    unit = run if run <= room else step * CHUNK
    return tensor.reshape(-1)[: max(room // unit, 1) * unit]


def _quantiles(tensor: Any) -> Fields:
    """The values under which each of SHARES of its finite elements lie."""
    sample = _sample(tensor, SAMPLE)
    sample = sample[sample.isfinite()]
    magnitudes = sample[sample != 0].abs()
    limit = OUTLIER * float(magnitudes.median()) if len(magnitudes) else 0.0
    ordered = sample[sample.abs() <= limit].sort().values.tolist() or [0.0]
    values = [ordered[round(share * (len(ordered) - 1))] for share in SHARES]
    if tensor.element_size() > 1:  # the sample is unlikely to have the very ends
        low, high = map(float, tensor.aminmax())
        values[0] = low if abs(low) <= limit else values[0]
        values[-1] = high if abs(high) <= limit else values[-1]
    return {"kind": "quantiles", "shares": SHARES, "values": values}


class Contents:
    """`save` writes some bytes, and returns their hash."""

    def __init__(self, room: float, save: Callable[[bytes, str], str]) -> None:
        self.room = room  # in bytes
        self.save = save
        self.saved: set[str] = set()

    def describe(self, tensors: dict[str, Any], described: dict[str, Fields]) -> None:
        """Adds `contents` to those that the kernel may read. The smallest get the room first."""
        if counting.is_in_cuda_graph():  # nothing has been computed yet
            return
        for name in sorted(tensors, key=lambda name: tensors[name].numel()):
            fields = described[name]
            if tensors[name].numel() and (fields["is_read"] or not fields["is_written"]):
                fields["contents"] = self._of(tensors[name], fields)

    def _of(self, tensor: Any, fields: Fields) -> Fields:
        is_float = fields["dtype"][0] == "f" or fields["dtype"] == "bf16"
        integers = tensor if fields["dtype"] == "i8" else _bits(tensor)
        low, high = map(int, integers.aminmax())
        if low == high:
            bits = low if tensor.element_size() == 8 else low % (1 << 8 * tensor.element_size())
            return {"kind": "bits", "bits": bits}
        if not is_float:
            return self._keep(integers, fields) or {"kind": "integers", "low": low, "high": high}
        if not fields["is_read"]:
            return _quantiles(tensor)
        if tensor.numel() <= MOST_EXACT_FLOATS:
            return self._keep(integers, fields) or _quantiles(tensor)
        dimension = _ordered_dimension(tensor)
        if dimension is None:
            return _quantiles(tensor)
        start = self._keep(_start_of(integers, dimension), fields)
        return start | {"repeats": True} if start else _quantiles(tensor)

    def _keep(self, tensor: Any, fields: Fields) -> Fields | None:
        size = tensor.numel() * tensor.element_size()
        if size > self.room:
            fields["is_past_limit"] = True
            return None
        dense = tensor.cpu().contiguous()
        digest = self.save(ctypes.string_at(dense.data_ptr(), size), "data")
        if digest not in self.saved:
            self.saved.add(digest)
            self.room -= size
        return {"kind": "data", "blob": digest}


@dataclass
class _Watched:
    bits: Any  # the program's tensor, as integers
    before: Any
    is_written: Any  # allocated ahead, so that putting the tensor back cannot run out of memory
    poison: int | None
    fields: Fields


def _can_watch(tensor: Any) -> bool:
    dimensions = zip(tensor.shape, tensor.stride(), strict=True)
    is_broadcast = any(size > 1 and stride == 0 for size, stride in dimensions)
    return not is_broadcast and tensor.numel() * tensor.element_size() <= MOST_WATCHED_BYTES


class Watch:
    """Counts the elements that one launch writes, as `written`.

    A write of the value that was there already cannot be seen. So a tensor of floats that the
    kernel never reads is filled with a poison first, and what is not written is then put back."""

    def __init__(self, tensors: dict[str, Any], described: dict[str, Fields]) -> None:
        self.watched: list[_Watched] = []
        if counting.is_in_cuda_graph():
            return
        storages = [fields["storage"] for fields in described.values()]
        for name, fields in described.items():
            if fields["is_written"] and _can_watch(tensors[name]):
                is_apart = storages.count(fields["storage"]) == 1 and not fields["is_read"]
                poison = POISONS.get(fields["dtype"]) if is_apart else None
                bits = _bits(tensors[name])
                mask = bits.new_empty(bits.shape, dtype=torch.bool)
                self.watched.append(_Watched(bits, bits.clone(), mask, poison, fields))
        for one in self.watched:  # last, so that a failure above changes nothing
            if one.poison:
                one.bits.fill_(one.poison)

    def put_back(self) -> None:
        for one in self.watched:
            torch.ne(one.bits, one.poison or one.before, out=one.is_written)
            if one.poison:
                torch.where(one.is_written, one.bits, one.before, out=one.bits)

    def count(self) -> None:
        for one in self.watched:
            pieces = one.is_written.view(-1).split(COUNTED_AT_ONCE)
            one.fields["written"] = int(sum(piece.sum() for piece in pieces))
