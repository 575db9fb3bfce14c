"""Runs an unedited program with picks or with other settings, and reports what came of them.

The changes are made as soon as PyTorch has been imported, which is where a user would make them.
"""

from __future__ import annotations

import atexit
import json
import os
import runpy
from typing import Any

from ..releases import targets
from .wrapping import after_import, wrap


class Changes:
    """The folder holds kscript's request, and gets an answer from each process."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "request"), encoding="utf-8") as file:
            self.request: dict[str, Any] = json.load(file)
        self.refused: dict[str, str] = {}
        self.picks: dict[str, Any] = {}  # the globals of their file
        self.comparing: Any = None

    def make(self) -> None:
        from ..releases.settings import change_settings

        self.refused = change_settings(dict(self.request["settings"]))
        path = os.environ.get("KSCRIPT_CHANGES_PICKS")
        if path and self.request["compare_outputs"]:
            from .outputs.launches import Comparing

            self.comparing = Comparing()
            self.picks = self.comparing.around(lambda: self._load_picks(path))
        elif path:
            self.picks = self._load_picks(path)
        atexit.register(self.answer)
        wrap(targets.HARD_EXIT, self._exit_at_once)

    def _load_picks(self, path: str) -> dict[str, Any]:
        """KSCRIPT_PICKS is off for any picks that the program loads itself, but not for these."""
        off = os.environ.get("KSCRIPT_PICKS", "off")
        os.environ["KSCRIPT_PICKS"] = self.request["words"]
        try:
            return runpy.run_path(path)
        finally:
            os.environ["KSCRIPT_PICKS"] = off

    def _exit_at_once(self, original: Any, /, *args: Any, **named: Any) -> Any:
        self.answer()
        return original(*args, **named)

    def answer(self) -> None:
        status = self.picks["status"]() if self.picks else {"applied": {}, "missed": {}}
        answer = {
            "settings": {**dict(self.request["settings"]), **self.picks.get("SETTINGS", {})},
            "refused": {**self.refused, **self.picks.get("REFUSED_SETTINGS", {})},
            "applied": list(status["applied"]),
            "missed": status["missed"],
            "outputs": self.comparing.outputs() if self.comparing else [],
            "uncompared": self.comparing.uncompared() if self.comparing else {},
        }
        path = os.path.join(self.folder, f"{os.getpid()}.json")
        try:
            with open(path + ".part", "w", encoding="utf-8") as file:
                json.dump(answer, file)
            os.replace(path + ".part", path)
        except FileNotFoundError:  # the folder goes when the command ends, and this may outlive it
            return


def install() -> None:
    folder = os.environ["KSCRIPT_CHANGES"]
    if os.path.isdir(folder):
        after_import("torch", Changes(folder).make)
