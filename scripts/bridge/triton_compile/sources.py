"""Runs a user's source as a module, with the files beside it that it imports."""

import importlib.util
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import ModuleType

# kscript's keys have these as a whole.
_COVERED = {"triton", "torch", __name__.partition(".")[0], *sys.stdlib_module_names}

_imported: dict[str, str] = {}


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


def imported_by(main: str, files: dict[str, bytes]) -> dict[str, str]:
    """The path of each module that loading the source imports. It must be a process's first."""
    before = set(sys.modules)
    own = load(main, files).__name__
    paths = {}
    for name, module in list(sys.modules.items()):
        if name in before or name == own or name.partition(".")[0] in _COVERED:
            continue
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and path.endswith(".py"):
            paths[name] = path
    return paths


def forget_changed(hashes: dict[str, str]) -> None:
    """Has edited modules imported again, with the user's others, which may hold names from them."""
    changed = {name for name, digest in hashes.items() if _imported.get(name, digest) != digest}
    _imported.update(hashes)
    if not changed:
        return
    packages = {name.partition(".")[0] for name in changed}
    installed = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))
    for name in hashes.keys() & sys.modules.keys():
        is_installed = (sys.modules[name].__file__ or "").startswith(installed)
        if name.partition(".")[0] in packages or not is_installed:
            del sys.modules[name]
