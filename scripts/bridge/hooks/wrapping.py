"""Wraps PyTorch's and Triton's functions as their modules are imported. It imports neither."""

from __future__ import annotations

import functools
import importlib.machinery
import os
import sys
from typing import TYPE_CHECKING, Any

from .warning import warn

if TYPE_CHECKING:
    from collections.abc import Callable

    from ..releases.targets import Target

_waiting: dict[str, list[tuple[Target, Callable[..., Any]]]] = {}  # by the module's full name
_expected: dict[str, list[Target]] = {}  # by package
_after_import: dict[str, Callable[[], None]] = {}


def _full_name(target: Target) -> str:
    return f"{target.package}.{target.module}" if target.module else target.package


def _warn_of(target: Target) -> None:
    name = f"{_full_name(target)}.{target.paths[0]}"
    warn(f"this release has no {name}, so {target.loss}")


def _undecorated(found: Any) -> tuple[Any, Callable[[Any], Any]]:
    """The plain function, and what makes another function into the same kind of attribute."""
    if isinstance(found, classmethod):
        return found.__func__, classmethod
    if isinstance(found, property):
        return found.fget, found.getter
    return found, lambda function: function


def _replace(module: Any, path: str, wrapper: Callable[..., Any]) -> bool:
    owner_name, _, name = path.rpartition(".")
    owner = getattr(module, owner_name, None) if owner_name else module
    found = getattr(owner, "__dict__", {}).get(name)
    if found is None:
        return False
    original, decorator = _undecorated(found)

    @functools.wraps(original)
    def wrapped(*args: Any, **named: Any) -> Any:
        return wrapper(original, *args, **named)

    setattr(owner, name, decorator(wrapped))
    return True


def _apply(module: Any, target: Target, wrapper: Callable[..., Any]) -> None:
    if not any(_replace(module, path, wrapper) for path in target.paths):
        _warn_of(target)


def _has_module(folders: list[str], dotted: str) -> bool:
    *packages, name = dotted.split(".")
    places = [os.path.join(folder, *packages) for folder in folders]
    return importlib.machinery.PathFinder.find_spec(name, places) is not None


class _Watcher:
    """A finder that finds nothing itself."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _waiting and name not in _expected and name not in _after_import:
            return None
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec: Any = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if not spec:
            return None
        for expected in _expected.pop(name, ()):  # a module that has moved is never imported
            if not _has_module(list(spec.submodule_search_locations or ()), expected.module):
                _warn_of(expected)
        if name in _waiting or name in _after_import:
            load = spec.loader.exec_module

            def load_and_wrap(module: Any) -> None:
                load(module)
                for wrapping in _waiting.get(module.__name__, ()):
                    _apply(module, *wrapping)
                if action := _after_import.pop(module.__name__, None):
                    action()

            spec.loader.exec_module = load_and_wrap
        return spec


def wrap(target: Target, wrapper: Callable[..., Any]) -> None:
    """`wrapper` is called in place of the function, with it and its arguments."""
    name = _full_name(target)
    if name in sys.modules:
        _apply(sys.modules[name], target, wrapper)
    else:
        _waiting.setdefault(name, []).append((target, wrapper))
        _expected.setdefault(target.package, []).append(target)


def after_import(name: str, action: Callable[[], None]) -> None:
    """The action is taken once, as the last step of importing that module."""
    if name in sys.modules:
        action()
    else:
        _after_import[name] = action


def watch_imports() -> None:
    sys.meta_path.insert(0, _Watcher())
