"""Keeps a record for each kind of launch of a @triton.jit function, and counts the launches."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...description import Unsupported
from ...releases import autotuning, binding, isolation
from ...releases.autotuning import Arguments
from ...releases.standalone import NotCopyable
from .. import counting, saving, tracing
from ..harmless import harmless
from .call import Call, Tuned
from .contents import Contents
from .describing import Description, origin_of
from .dry_runs import Dry
from .first_configs import FirstConfigs

VERSION = 1
FOLDER = "jit"
MOST_SIZES = 8  # of one kernel; then one launch stands for each power of two of its elements
MOST_KINDS = 20_000  # that are remembered, so as to be recognized quickly


@dataclass
class Record:
    key: str  # the name of its file
    count: int = 0
    has_other_sizes: bool = False  # some of its calls were at sizes near its own
    autotuner: Any = None

    def saved(self) -> dict[str, Any]:
        is_config_read = self.autotuner is not None and autotuning.is_config_read(self.autotuner)
        fields = {"key": self.key, "count": self.count, "has_other_sizes": self.has_other_sizes}
        return fields | {"is_config_read": is_config_read}


def _reason_for(error: Exception) -> str:
    if isinstance(error, (Unsupported, NotCopyable)):
        return str(error)
    return f"the capture could not describe it ({type(error).__name__}: {error})"


class Recorder:
    """For one process."""

    def __init__(self, folder: str, room: float, dry: Dry) -> None:
        self.folder = Path(folder, FOLDER)
        self.process = secrets.token_hex(5)
        self.dry = dry
        self.contents = Contents(room, self.write_by_hash)
        self.first_configs = FirstConfigs()
        self.schedule = saving.Schedule()
        self.records: dict[str, Record] = {}  # by key, in the order of their first launches
        self.by_kind: dict[tuple[Any, ...], Record] = {}
        self.by_magnitude: dict[tuple[Any, ...], Record] = {}
        self.sizes: Counter[tuple[Any, ...]] = Counter()  # that have a record, by variant
        autotuning.watch_reads_of_config()

    def write_by_hash(self, data: bytes, ending: str) -> str:
        digest = hashlib.sha256(data).hexdigest()
        saving.write(self.folder / f"{digest}.{ending}", data)
        return digest

    def _write(self, name: str, kind: str, fields: dict[str, Any]) -> None:
        whole = {"format": f"kscript-jit-{kind}", "version": VERSION, **fields}
        saving.write(self.folder / f"{name}.{kind}", json.dumps(whole, allow_nan=False).encode())

    def _add(self, fields: dict[str, Any], identity: Any) -> Record:
        """Processes that make the same launch give it the same key."""
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        if key not in self.records:
            self._write(key, "launch", fields)
            self.records[key] = Record(key)
        return self.records[key]

    def _add_unsupported(self, function: Any, reason: str) -> Record:
        fields = origin_of(function) | {"unsupported": reason}
        return self._add(fields, fields)

    def _find(self, call: Call) -> tuple[tuple[Any, ...], Record | None]:
        kind = call.kind()
        if kind in self.by_kind:
            return kind, self.by_kind[kind]
        variant = call.variant()
        near = self.by_magnitude.get((variant, call.magnitude()))
        if not near or self.sizes[variant] < MOST_SIZES:
            return kind, None
        near.has_other_sizes = True
        if len(self.by_kind) < MOST_KINDS:
            self.by_kind[kind] = near
        return kind, near

    def _remember(self, call: Call, kind: tuple[Any, ...], record: Record) -> None:
        variant = call.variant()
        record.autotuner = call.tuned and call.tuned.autotuner
        self.by_kind[kind] = record
        self.by_magnitude.setdefault((variant, call.magnitude()), record)
        self.sizes[variant] += 1

    def _first_launch(self, call: Call, run: Callable[..., Any]) -> tuple[Any, Record | None]:
        """Makes the launch, with a look at its tensors before and after."""
        compiled = run(warmup=True)
        try:
            with tracing.left_out(), isolation.unobserved():
                description = Description(call, compiled, self.dry)
                watch = description.watch(self.contents)
        except Exception as error:
            result = run()
            return result, harmless(self._add_unsupported, call.function, _reason_for(error))
        try:
            result = run()
        finally:
            with tracing.left_out(), isolation.unobserved():
                watch.put_back()
                harmless(watch.count)
        if 0 in description.grid:  # Triton launches nothing
            return result, None
        return result, harmless(self._add_described, description)

    def _add_described(self, description: Description) -> Record:
        source = self.write_by_hash(description.source.text().encode(), "py")
        fields = description.fields() | {"source": source}
        return self._add(fields, description.identity())

    def launch(
        self, original: Any, function: Any, args: Sequence[Any], named: Arguments, tuned: Any
    ) -> Any:
        """`original` makes the launch. `tuned` is the function's autotuner, with its arguments."""

        def run(**changes: Any) -> Any:
            return original(function, *args, **(named | changes))

        call = Call(function, args, named, tuned and Tuned(*tuned))
        found = harmless(self._find, call)
        if not found:
            return run()
        kind, record = found
        if record:
            result = run()
        else:
            result, record = self._first_launch(call, run)
            if record:
                self._remember(call, kind, record)
        if record:
            self._count(record)
        return result

    def count_compiled(self, compiled: Any) -> None:
        reason = "it is launched through its compiled form, which takes no other config"
        self._count(self._add_unsupported(binding.function_of(compiled), reason))

    def _count(self, record: Record) -> None:
        is_first = record.count == 0
        counting.count(record)
        if is_first or self.schedule.is_due():
            harmless(self.save)

    def save(self) -> None:
        if self.records:
            launches = [record.saved() for record in list(self.records.values())]
            self._write(self.process, "counts", {"launches": launches})
