"""No failure of a capture may end the user's program."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .warning import warn

if TYPE_CHECKING:
    from collections.abc import Callable


def harmless(work: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return work(*arguments)
    except Exception as error:
        warn(f"the capture is not complete ({type(error).__name__}: {error})")
        return None
