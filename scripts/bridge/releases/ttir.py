"""Finds what a kernel does with each tensor, from Triton's IR.

There the helpers have been inlined and the constexprs applied, so only the accesses that this
launch can make are left. Where the flow of a pointer is not clear, it is taken to go everywhere.
"""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field

VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
OPERATION = re.compile(r'( *)(?:(%[^=(]*?) = )?"?(\w+\.[\w.]+)"?(.*)')
CARRIED = re.compile(rf"[(,] ?({VALUE.pattern}) = ({VALUE.pattern})")  # a loop's, with its start
ANY_BRANCH = "any branch"

READS = {"tt.load", "tt.descriptor_load", "tt.descriptor_gather"}
WRITES = {"tt.store", "tt.descriptor_store", "tt.descriptor_scatter"}
ATOMICS = {"tt.atomic_rmw", "tt.atomic_cas", "tt.descriptor_reduce"}
# These only compute with a pointer. Any other operation on one may read and write through it.
ADDRESSING = re.compile(
    r"(arith|scf|cf)\..*|tt\.(addptr|splat|unsplat|broadcast|expand_dims|reshape|trans|bitcast|cat"
    r"|join|split|advance|make_tensor_ptr|make_tensor_descriptor|ptr_to_int|int_to_ptr|print)"
)


@dataclass
class Accesses:
    """Each set holds positions, from 0, among the kernel's pointers and descriptors."""

    read: set[int] = field(default_factory=set)
    written: set[int] = field(default_factory=set)
    atomic: set[int] = field(default_factory=set)
    has_foreign_address: bool = False  # one that comes from data, and not from an argument


class _Flows:
    """The values that each value is made from."""

    def __init__(self) -> None:
        self.sources: dict[str, set[str]] = defaultdict(set)
        self.uses: list[tuple[str, list[str]]] = []  # operations that may touch memory
        # By the indentation of an operation with a region: where each value that it yields goes.
        self.yields: dict[int, list[list[str]]] = {}
        self.latest: dict[str, str] = {}  # regions side by side use the same names
        self.serial = itertools.count()

    def add(self, line: str) -> None:
        if line.lstrip().startswith("^"):  # a block's arguments may come from any branch
            self._join(self._define(VALUE.findall(line)), [ANY_BRANCH])
        found = OPERATION.fullmatch(line.partition(" loc(")[0])
        if not found:
            return
        indent, name, rest = len(found[1]), found[3], found[4]
        operands = [self.latest.get(value, value) for value in VALUE.findall(rest)]
        results = self._define(_results(found[2] or ""))
        if name in ("scf.for", "scf.if", "scf.while"):
            self.yields[indent] = self._open_region(name, results, rest)
        elif name == "scf.yield":
            for places, operand in zip(self.yields[indent - 2], operands, strict=True):
                self._join(places, [operand])
        elif name == "scf.condition" or name.startswith("cf."):
            self._join([ANY_BRANCH], operands)
        elif name in READS | WRITES | ATOMICS:
            self.uses.append((name, operands[:1]))
        else:
            self._join(results, operands)
            if not ADDRESSING.fullmatch(name):
                self.uses.append((name, operands))

    def _define(self, names: list[str]) -> list[str]:
        for name in names:
            self.latest[name] = f"{name}@{next(self.serial)}"
        return [self.latest[name] for name in names]

    def _join(self, values: list[str], sources: list[str]) -> None:
        for value in values:
            self.sources[value].update(sources)

    def _open_region(self, name: str, results: list[str], rest: str) -> list[list[str]]:
        if name == "scf.if":
            return [[result] for result in results]
        if name == "scf.for":
            self._define(VALUE.findall(rest)[:1])  # its counter
        else:  # the results of a `while` are what its condition passes on
            self._join(results, [ANY_BRANCH])
        yields = []
        for position, (argument, first) in enumerate(CARRIED.findall(rest)):
            source = self.latest.get(first, first)
            places = self._define([argument])
            if name == "scf.for":
                places.append(results[position])
            self._join(places, [source])
            yields.append(places)
        return yields

    def origins(self, values: list[str]) -> set[str]:
        found = set(values)
        waiting = list(values)
        while waiting:
            new = self.sources.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found


def _results(text: str) -> list[str]:
    """`%a, %b:2` names %a, %b#0 and %b#1."""
    results = []
    for name, count in re.findall(r"(%[\w$.-]+)(?::(\d+))?", text):
        results += [f"{name}#{i}" for i in range(int(count))] if count else [name]
    return results


def accesses(ttir: str) -> Accesses:
    kernel = re.search(r"^  tt\.func public .*?^  }", ttir, re.MULTILINE | re.DOTALL)
    if not kernel:
        raise ValueError("Triton's IR has no public function")
    header, *body = kernel[0].splitlines()
    pointers = re.findall(rf"({VALUE.pattern}): !tt\.(?:ptr|tensordesc)<", header)
    flows = _Flows()
    for line in body:
        flows.add(line)
    found = Accesses()
    for name, operands in flows.uses:
        origins = flows.origins(operands)
        touched = {position for position, pointer in enumerate(pointers) if pointer in origins}
        if name in READS | WRITES | ATOMICS and not touched:
            found.has_foreign_address = True
        if name not in WRITES:
            found.read |= touched
        if name not in READS:
            found.written |= touched
        if name in ATOMICS:
            found.atomic |= touched
    return found


def arithmetic(ttir: str) -> dict[str, bool]:
    """What decides how far the results of two right configs can differ."""
    dots = re.findall(r"tt\.dot.*", ttir)
    exact_dots = [dot for dot in dots if "tf32" not in dot and re.search(r"xf(32|64)> \*", dot)]
    return {
        "sums": bool(re.search(r"tt\.(dot|reduce|scan|atomic_rmw)", ttir)),
        "uses_tensor_cores": len(exact_dots) < len(dots),
        "rounds_to_bf16": bool(re.search(r"arith\.truncf.* to \S*bf16", ttir)),
    }
