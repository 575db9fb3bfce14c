"""Installs the hooks that kscript's environment asks for."""

import functools
import os

from . import capture, wrapping


@functools.lru_cache(maxsize=None)  # noqa: UP033 - Python 3.8 has no functools.cache
def install() -> None:
    wrapping.watch_imports()
    if capture.FOLDER_VARIABLE in os.environ:
        capture.install()
    if "KSCRIPT_TRACE_FOLDER" in os.environ:
        from . import tracing

        tracing.install()
    if "KSCRIPT_CHANGES" in os.environ:
        from . import changes

        changes.install()
