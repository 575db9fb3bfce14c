"""Gives the runner one entry for each size that one of Inductor's kernels is launched at."""

import dataclasses
import functools
import math
import re
from typing import Any

from .. import description
from ..description import Kernel, Unsupported
from ..frames import Blobs, Message
from ..releases import dry_run, jit, kernels, naming, standin, versions
from . import arguments, captured, defaults, grids, sizes, spaces, templates
from .launches import Found, Launch
from .recorded_inputs import RecordedInputs


def _numels(kernel: Kernel, numbers: dict[str, Any]) -> Message:
    """From the code, or from the launch if they are symbolic."""
    known = kernel.sizes | numbers
    columns = {}
    for column, pattern in naming.NUMEL_COLUMNS.items():
        factors = [size for name, size in known.items() if re.fullmatch(pattern, name)]
        columns[column] = math.prod(factors) if factors else None
    return columns


def _flops(kernel: Kernel, taken: arguments.Arguments, has_compiled_sizes: bool) -> int | None:
    """Inductor's figure for a kernel with no matmul counts operators that run elsewhere."""
    if not taken.flow.calls & {"dot", "dot_scaled"}:
        return None
    if taken.has_real_blocks:  # they are fewer than its shapes say
        return None
    counted = None if kernel.is_users else templates.flops(taken.tensors, taken.flow.scope)
    if not counted and has_compiled_sizes:
        counted = kernel.flops
    if not counted:
        taken.notes.append("its flops are not known, and may keep it far from its floor")
    return counted or None


def launch_fields(kernel: Kernel, taken: arguments.Arguments, has_compiled_sizes: bool) -> Message:
    """The fields of an entry that depend on its sizes."""
    numbers = arguments.numbers_in(taken.named)
    meta = _numels(kernel, numbers)
    meta["kernel_num_gb"] = kernel.facts["kernel_num_gb"] if has_compiled_sizes else None
    return {
        "shape": {
            name: number
            for name, number in numbers.items()
            if taken.parameters[name].type and math.isfinite(number)
            if kernel.build.constants.get(name) != "None"
        },
        "arguments": taken.entries,
        "traffic": taken.traffic(),
        "flops": _flops(kernel, taken, has_compiled_sizes),
        "grids": grids.describe(kernel, numbers),
        "notes": kernel.notes + taken.notes,
        "meta": meta,
    }


class Described:
    """One kernel's entries, and what goes with them. It is plain data once it is made."""

    def __init__(self, found: Found) -> None:
        self.warnings: list[str] = []
        # Its source by its key, and its description by KEY.kernel; recorded inputs by their hashes.
        self.blobs: Blobs = {found.key: found.source.encode()}
        self.tensors: list[Message | None] = []  # for each parameter, its entry if it is a tensor
        self.typical: list[tuple[Message, int]] = []  # an entry, and which launch stands for it
        self.entries = self._all_entries(found)
        self.given_up_because = standin.given_up_because

    def _describe(self, found: Found) -> tuple[Kernel, str | None]:
        """With the hash by which Inductor knows its configs, unless a capture described it."""
        kernel = found.is_recorded and captured.kernel_in(found.folder, found.key, self.warnings)
        if kernel and kernel.toolchain:
            matching = functools.partial(captured.match_toolchain, kernel, kernel.toolchain)
            self.warnings += standin.or_real_torch(matching)
            return kernel, None

        def from_source() -> tuple[Kernel, str]:
            loaded = kernels.load(found.key, found.source)
            return kernels.describe(loaded), loaded.configs_hash()

        return standin.or_real_torch(from_source)

    def _at_size(self, found: Found, kernel: Kernel, same: list[Launch], is_only: bool) -> Message:
        """Uses the first launch that is fully known; failing that, the kernel's own benchmark's."""
        tries = [launch.arguments for launch in same]
        own = None if found.is_recorded else dry_run.own_arguments(found.source)
        if own and (not tries or sizes.is_same_work(kernel, tries[0], own)):
            tries.append(own)
        has_compiled_sizes = is_only and not any(launch.is_resized for launch in same)
        recorded = RecordedInputs(found.folder, found.key, self.blobs)
        reason = "no launch of it was found; give kscript the compiled module, or the whole folder"
        for given in tries:
            try:
                taken = arguments.Arguments(kernel, arguments.by_name(kernel, given), recorded)
                self.tensors = self.tensors or list(map(taken.tensors.get, taken.named))
                return launch_fields(kernel, taken, has_compiled_sizes)
            except Unsupported as error:
                reason = str(error)
        meta = _numels(kernel, {}) | {"kernel_num_gb": kernel.facts["kernel_num_gb"]}
        return {"unsupported": reason, "meta": meta}

    def _entries(self, found: Found, common: Message) -> list[Message]:
        kernel, configs_hash = self._describe(found)
        portable = dataclasses.replace(kernel, toolchain=None)
        self.blobs[f"{found.key}.kernel"] = description.encode_kernel(portable)
        common["name"] = found.name or kernel.build.entry
        common["code"] = kernel.code
        common["meta"] |= kernel.facts | {"category": kernel.category}
        common["meta"]["fingerprint"] = kernel.fingerprint
        notes: list[str] = []
        default = defaults.default_config(kernel, found, configs_hash, notes)
        space = spaces.describe(kernel, default)
        groups = sizes.group(kernel, found, notes)
        entries = []
        for same in groups:
            fields = self._at_size(found, kernel, same, is_only=len(groups) == 1)
            fields["notes"] = fields.get("notes", []) + notes
            entries.append(_entry(common, same, fields | {"space": space}))
            if same and "arguments" in fields:
                typical = found.launches.index(sizes.typical(kernel, same))
                self.typical.append((entries[-1], typical))
        return entries

    def _all_entries(self, found: Found) -> list[Message]:
        common: Message = {"name": found.name or found.key, "key": found.key, "file": found.file}
        common["meta"] = {
            "operators": " ".join(found.operators),
            "torch": versions.torch_version(),
            "triton": jit.version(),
        }
        try:
            return self._entries(found, common)
        except Unsupported as error:
            reason = str(error)
        except Exception as error:
            reason = f"reading it failed with {type(error).__name__}: {error}; {versions.RANGE}"
        common["meta"]["category"] = kernels.category_in(found.source)
        return [_entry(common, found.launches, {"unsupported": reason})]


def _entry(common: Message, launches: list[Launch], fields: Message) -> Message:
    where = {
        "launches": [[launch.module, launch.position, launch.count] for launch in launches],
        "symbols": launches[0].symbols if launches else {},
        "meta": common["meta"] | fields.get("meta", {}),
    }
    return common | fields | where
