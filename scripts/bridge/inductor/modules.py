"""Reads one compiled module: the kernels that it defines, and how it launches them."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .. import description
from ..releases import dry_run, module_source
from ..releases.dry_run import DryRun
from ..releases.placeholders import Tensor
from . import captured
from .launches import Found, Launch


def _outline(arguments: Sequence[Any]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Tensor):
            return value.layout(), value.layout() and (value.start, value.offset)
        return value if isinstance(value, (int, float)) else None

    return repr(list(map(plain, arguments)))


def _symbols_by_position(module: dry_run.Module, run: DryRun) -> dict[int, dict[str, int]]:
    """The symbols that change each launch."""
    symbols: dict[int, dict[str, int]] = {launch.position: {} for launch in run.launches}
    for name, value in run.symbols.items():
        other = module.follow(run.symbols | {name: 2 * value + 1})
        outlines = {launch.position: _outline(launch.arguments) for launch in other.launches}
        for launch in run.launches:
            if outlines.get(launch.position) != _outline(launch.arguments):
                symbols[launch.position][name] = value
    return symbols


class _Reader:
    def __init__(self, module: dry_run.Module, number: int) -> None:
        self.module = module
        self.number = number
        self.run = module.follow()
        self.symbols = _symbols_by_position(module, self.run)
        self.followed = {(one.kernel.key, one.position): one for one in self.run.launches}
        self.runs = {repr(self.run.symbols): self.run}

    def _run_with(self, module_inputs: dict[str, int]) -> DryRun:
        inputs = self.run.symbol_inputs
        given = {name: module_inputs.get(str(position)) for name, position in inputs.items()}
        sizes = {name: given.get(name) or size for name, size in self.run.symbols.items()}
        if repr(sizes) not in self.runs:
            self.runs[repr(sizes)] = self.module.follow(sizes)
        return self.runs[repr(sizes)]

    def from_dry_run(self, launch: dry_run.Launch) -> Launch:
        symbols = self.symbols[launch.position]
        return Launch(self.number, launch.position, launch.arguments, lambda: self.run, 1, symbols)

    def from_capture(self, recorded: description.Launch) -> Launch:
        """The dry run adds what a capture cannot see, where it came to the same launch."""
        followed = self.followed.get((recorded.kernel, recorded.position))
        unzeroed = {
            position
            for position, value in enumerate(followed.arguments if followed else ())
            if isinstance(value, Tensor) and not value.storage.is_zeroed
        }
        arguments = captured.as_placeholders(recorded, unzeroed)
        follow = functools.partial(self._run_with, recorded.module_inputs)
        launch = Launch(self.number, recorded.position, arguments, follow, recorded.count)
        compiled_with = self.symbols[recorded.position] if followed else {}
        inputs = {name: str(self.run.symbol_inputs.get(name)) for name in compiled_with}
        if all(position in recorded.module_inputs for position in inputs.values()):
            launch.symbols = {name: recorded.module_inputs[at] for name, at in inputs.items()}
        launch.is_resized = launch.symbols != compiled_with
        return launch


def _own_source(definition: module_source.Definition, folder: Path) -> str:
    """A module may hold less of a kernel than its own file does, such as no benchmark."""
    path = folder / f"{definition.key}.py"
    if module_source.key_of(definition.source) == definition.key or not path.is_file():
        return definition.source
    own = path.read_text(encoding="utf-8-sig", errors="replace")
    return own if definition.source.strip() in own else definition.source


def read(
    path: Path,
    text: str,
    number: int,
    folder_of: Callable[[str], Path],
    as_recorded: bool,
    warnings: list[str],
) -> list[Found]:
    """With `as_recorded`, the launches are those that a capture saw, if it saw this module run."""
    module = dry_run.Module(text, str(path))
    operators = module.operators()
    found: dict[str, Found] = {}
    for kernel in module.kernels:
        folder = folder_of(kernel.key)
        source = _own_source(kernel, folder)
        new = Found(kernel.name, kernel.key, source, number, folder, operators[kernel.variable])
        found.setdefault(kernel.key, new)
    reader = _Reader(module, number)
    recorded = captured.launches_of(path, text, warnings) if as_recorded else []
    recorded = [launch for launch in recorded if launch.count > 0]
    if not recorded:
        warnings += [f"{path.name} {warning}" for warning in dict.fromkeys(reader.run.warnings)]
        for followed in reader.run.launches:
            found[followed.kernel.key].launches.append(reader.from_dry_run(followed))
        return list(found.values())
    for launch in recorded:
        if launch.kernel not in found:  # the module holds it in a form that is not known
            found[launch.kernel] = _from_own_file(launch.kernel, number, folder_of(launch.kernel))
        found[launch.kernel].launches.append(reader.from_capture(launch))
        found[launch.kernel].is_recorded = True
    return [kernel for kernel in found.values() if kernel.launches]


def _from_own_file(key: str, number: int, folder: Path) -> Found:
    return Found("", key, (folder / f"{key}.py").read_text(encoding="utf-8-sig"), number, folder)
