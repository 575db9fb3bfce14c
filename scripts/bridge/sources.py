"""Runs a kernel's source as a module. Triton reads a function's text back from a real file."""

import importlib.util
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

import torch_standin


def load(main: str, files: dict[str, bytes]) -> ModuleType:
    folder = Path(tempfile.mkdtemp())
    for name, text in files.items():
        (folder / name).write_bytes(text)
    spec = importlib.util.spec_from_file_location(folder.name, folder / main)
    assert spec and spec.loader
    module = sys.modules[folder.name] = importlib.util.module_from_spec(spec)
    # Files beside it may share a name with the bridge's, or with another kernel's.
    names = [Path(name).stem for name in files if name != main]
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.path.insert(0, str(folder))
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(str(folder))
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
    return module


def inductor_kernel(module: ModuleType) -> torch_standin.Kernel:
    found: list[Any] = [v for v in vars(module).values() if isinstance(v, torch_standin.Kernel)]
    if len(found) != 1:
        raise ValueError(f"expected one kernel from Inductor in the file, but found {len(found)}")
    kernel: torch_standin.Kernel = found[0]
    return kernel
