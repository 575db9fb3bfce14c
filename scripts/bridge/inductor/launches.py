"""The kernels of a set of modules with their launches, from a dry run or from a capture."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..releases.dry_run import DryRun


@dataclass(eq=False)
class Launch:
    module: int  # its place among the files that were given, from 1
    position: int  # among the launches of one call of that module, from 1
    arguments: tuple[Any, ...]
    follow: Callable[[], DryRun]  # follows its module, at the sizes that it was launched with
    count: int = 1
    symbols: dict[str, int] = field(default_factory=dict)  # those that it depends on
    is_resized: bool = False  # they are not the values that the module was compiled with


@dataclass
class Found:
    """One of Inductor's kernels."""

    name: str  # empty if only its own file was given
    key: str
    source: str
    file: int  # the place of the first file that defines it
    folder: Path  # that holds its own files
    operators: list[str] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    is_recorded: bool = False  # its launches are those that a capture saw
