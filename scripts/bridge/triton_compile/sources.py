"""Runs a user's source as a module, with the files beside it that it imports."""

import importlib.util
import sys
import tempfile
from pathlib import Path
from types import ModuleType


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
