"""Wraps PyTorch's and Triton's functions as their modules are imported. It imports neither."""

from __future__ import annotations

import functools
import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

_wrappers: dict[str, list[tuple[str, Callable[..., Any]]]] = {}


def _apply(module: Any, path: str, wrapper: Callable[..., Any]) -> None:
    """Leaves out what this release of the library does not have."""
    owner_name, _, name = path.rpartition(".")
    owner = getattr(module, owner_name, None) if owner_name else module
    found = getattr(owner, "__dict__", {}).get(name)
    if found is None:
        return
    original: Any = found.__func__ if isinstance(found, classmethod) else found

    @functools.wraps(original)
    def wrapped(*args: Any, **named: Any) -> Any:
        return wrapper(original, *args, **named)

    setattr(owner, name, classmethod(wrapped) if isinstance(found, classmethod) else wrapped)


class _Watcher:
    """A finder that finds nothing itself."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _wrappers:
            return None
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec: Any = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if spec:
            load = spec.loader.exec_module

            def load_and_wrap(module: Any) -> None:
                load(module)
                for wrapping in _wrappers.get(module.__name__, ()):
                    _apply(module, *wrapping)

            spec.loader.exec_module = load_and_wrap
        return spec


def wrap(module: str, path: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` is called in place of the function, with it and its arguments."""
    if module in sys.modules:
        _apply(sys.modules[module], path, wrapper)
    else:
        _wrappers.setdefault(module, []).append((path, wrapper))


@functools.lru_cache(maxsize=None)  # noqa: UP033 - any Python that the command starts runs this
def install() -> None:
    sys.meta_path.insert(0, _Watcher())
    if "KSCRIPT_COLLECT" in os.environ:
        __import__("kscript_collecting").install()
    if "KSCRIPT_TRACE_FOLDER" in os.environ:
        __import__("kscript_tracing").install()
