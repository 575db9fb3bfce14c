"""Runs a user's source as a module: in its package, or with the files beside it that it imports."""

import importlib
import importlib.util
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import ModuleType

from ..frames import Blobs, Message
from ..releases import standin

# kscript's keys have these as a whole.
_COVERED = {"triton", "torch", __name__.partition(".")[0], *sys.stdlib_module_names}
_INSTALLED = (sysconfig.get_path("purelib"), sysconfig.get_path("platlib"))

_imported: dict[str, str] = {}  # the hash of each module's file
_from_folders: set[str] = set()  # modules that came from the folders of the last source


def _path_of(module: ModuleType) -> str:
    path = getattr(module, "__dict__", {}).get("__file__")
    return path if isinstance(path, str) else ""


def _load_alone(main: str, files: Blobs) -> ModuleType:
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


def _forget_changed(hashes: dict[str, str]) -> None:
    """Has edited modules imported again, with the user's others, which may hold names from them."""
    changed = {name for name, digest in hashes.items() if _imported.get(name, digest) != digest}
    _imported.update(hashes)
    if not changed:
        return
    packages = {name.partition(".")[0] for name in changed}
    for name in hashes.keys() & sys.modules.keys():
        is_installed = _path_of(sys.modules[name]).startswith(_INSTALLED)
        if name.partition(".")[0] in packages or not is_installed:
            del sys.modules[name]


def _note_from_folders(folders: list[str], before: set[str]) -> None:
    own = tuple(f"{folder}/" for folder in folders if not folder.startswith(_INSTALLED))
    new = sys.modules.keys() - before
    paths = {name: _path_of(sys.modules[name]) for name in new}
    found = [n for n in new if paths[n].startswith(own) and not paths[n].startswith(_INSTALLED)]
    packages = {name.partition(".")[0] for name in found} - _COVERED
    _from_folders.update(name for name in new if name.partition(".")[0] in packages)


def load(request: Message, files: Blobs) -> ModuleType:
    """A `package` is the source's dotted name, under the first of the request's `folders`."""
    if request.get("needs_torch"):
        standin.import_real_torch()
    _forget_changed(request.get("imports", {}))
    while _from_folders:  # another source may have a package of the same name
        sys.modules.pop(_from_folders.pop(), None)
    folders = request.get("folders", [])
    search_path, before = list(sys.path), set(sys.modules)
    # A package comes before an installed copy of it. Other folders hide nothing that is installed.
    first = folders[:1] if "package" in request else []
    sys.path[:] = [*first, *search_path, *folders]
    importlib.invalidate_caches()
    try:
        if "package" in request:
            return importlib.import_module(request["package"])
        return _load_alone(request["main"], files)
    finally:
        sys.path[:] = search_path
        _note_from_folders(folders, before)


def paths_of(names: set[str]) -> dict[str, str]:
    """The Python files of those of these modules that kscript's keys do not cover already."""
    others = [name for name in names if name.partition(".")[0] not in _COVERED]
    paths = {name: _path_of(sys.modules[name]) for name in others}
    return {name: path for name, path in paths.items() if path.endswith(".py")}
