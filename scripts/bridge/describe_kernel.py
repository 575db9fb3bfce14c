"""Describes one of Inductor's kernels as plain data, with an entry for each size it is run at."""

import hashlib
import re
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import arguments
import grids
import metadata
import picks
import resizing
import sources
import spaces
import templates
import torch_standin
import triton
from frames import Blobs, Message
from recorded import Recorded
from torch_standin import Kernel, Unsupported
from tracing import Defined, Launch

# These differ between launches that do the same work.
INCIDENTAL = re.compile(r"load_seed_offset\d*")
USES_TF32 = re.compile(r"""ALLOW_TF32 : tl\.constexpr = True|['"]tf32['"]""")


class Described:
    def __init__(self, key: str, defined: Defined, folder: Path, recorded: Recorded | None) -> None:
        self.key, self.defined, self.folder, self.recorded = key, defined, folder, recorded
        self.module: ModuleType = sources.load(f"{key}.py", {f"{key}.py": defined.source.encode()})
        self.kernel: Kernel = sources.inductor_kernel(self.module)
        if "grid_type" not in self.kernel.inductor_meta:
            raise Unsupported(f"it has no grid_type; {torch_standin.LIMIT}")

    def code(self) -> str:
        """All that compiling it depends on, but its name."""
        kernel = self.kernel
        if kernel.is_users:  # it may use any constant of its file
            return re.sub(r"'kernel_name': '\w+'", "", self.defined.source, count=1)
        meta = [kernel.triton_meta.get(name) for name in ("signature", "constants", "configs")]
        own = kernel.all_code.replace(kernel.function.__name__, "", 1)
        return repr([own, meta, torch_standin.compile_options(kernel)])

    def _work_of(self, given: tuple[Any, ...]) -> Message:
        numbers = arguments.numbers_in(arguments.by_name(self.kernel, given))
        return {name: repr(n) for name, n in numbers.items() if not INCIDENTAL.fullmatch(name)}

    @cached_property
    def by_size(self) -> list[list[Launch]]:
        groups: dict[str, list[Launch]] = {}
        for launch in self.defined.launches:
            groups.setdefault(repr(self._work_of(launch.arguments)), []).append(launch)
        return list(groups.values()) or [[]]

    def _flops(self, taken: arguments.Arguments, is_resized: bool) -> int | None:
        """Inductor's figure for a kernel with no matmul counts operators that run elsewhere."""
        if not taken.flow.calls & {"dot", "dot_scaled"}:
            return None
        if taken.has_real_blocks:  # they are fewer than its shapes say
            return None
        counted = None if self.kernel.is_users else templates.flops(taken.tensors, taken.flow.scope)
        if (
            not counted and len(self.by_size) == 1 and not is_resized
        ):  # Inductor counts them at one size
            counted = self.kernel.inductor_meta.get("kernel_flop")
        if not counted:
            taken.notes.append("its flops are not known, and may keep it far from its floor")
        return counted or None

    def launch(self, given: tuple[Any, ...], resized_in: Message | None = None) -> Message:
        """At other sizes it keeps its space, which is `resized_in`."""
        kernel = self.kernel
        named = arguments.by_name(kernel, given)
        numbers = arguments.numbers_in(named)
        taken = arguments.Arguments(kernel, named, self.recorded)
        listed = spaces.listed_configs(kernel)
        if space := resized_in:
            resizing.check_limits(kernel, numbers, taken.tensors)
        else:
            choice = spaces.saved_choice(kernel, self.key, self.folder, taken.notes)
            space = spaces.describe(kernel, listed, choice)
        return {
            "shape": {
                name: number
                for name, number in numbers.items()
                if name in kernel.function.arg_names and abs(number) < float("inf")
                if kernel.triton_meta["constants"].get(name, 0) is not None
            },
            "arguments": taken.entries,
            "traffic": taken.traffic(),
            "flops": self._flops(taken, resized_in is not None),
            "space": space,
            "grids": grids.describe(kernel, space, listed, numbers),
            "notes": taken.notes,
            "meta": metadata.of_launch(kernel, numbers),
        }

    def at_size(self, launches: list[Launch]) -> Message:
        """Uses the first launch that is fully known; failing that, its own benchmark's."""
        tries = [launch.arguments for launch in launches]
        if hasattr(self.module, "get_args"):
            own = tuple(self.module.get_args())
            if not tries or self._work_of(tries[0]).items() <= self._work_of(own).items():
                tries.append(own)
        reason = "no launch of it was found; give kscript the compiled module, or the whole folder"
        for given in tries:
            try:
                return self.launch(given)
            except Unsupported as error:
                reason = str(error)
        return {"unsupported": reason, "meta": metadata.of_launch(self.kernel, {})}


def describe(
    key: str, defined: Defined, folder: Path, twins: dict[str, str], blobs: Blobs
) -> list[Message]:
    """A kernel is built from the source of the first with the same code, which `twins` keeps, so
    that the two share their builds. `blobs` gets the recorded inputs that it uses."""
    meta: Message = {
        "category": torch_standin.category_of(defined.source),
        "operators": " ".join(defined.operators),
        "torch": torch_standin.torch_version(),
        "triton": triton.__version__,
    }
    common: Message = {"name": defined.name or key, "key": key, "file": defined.file}

    def entry(launches: list[Launch], fields: Message) -> Message:
        places = [[launch.module, launch.position] for launch in launches]
        where = {"launches": places, "symbols": launches[0].symbols if launches else {}}
        return common | fields | where | {"meta": meta | fields.get("meta", {})}

    try:
        described = Described(key, defined, folder, Recorded(folder, key, blobs))
        kernel = described.kernel
        meta |= metadata.of_kernel(kernel)
        meta["fingerprint"] = picks.Source(defined.source).fingerprint()
        meta["tf32"] = bool(USES_TF32.search(defined.source)) or None
        common["name"] = defined.name or kernel.function.__name__
        common["code"] = hashlib.sha256(described.code().encode()).hexdigest()
        common["source"] = twins.setdefault(common["code"], key)
        return [entry(same, described.at_size(same)) for same in described.by_size]
    except Unsupported as error:
        reason = str(error)
    except Exception as error:
        reason = f"reading it failed with {type(error).__name__}: {error}; {torch_standin.LIMIT}"
    return [entry(defined.launches, {"unsupported": reason})]


def resized(key: str, defined: Defined, launch: Launch, space: Message) -> Message:
    """The fields of an entry that change with its sizes."""
    try:
        return Described(key, defined, Path(), None).launch(launch.arguments, space)
    except Unsupported as error:
        return {"unsupported": str(error)}
