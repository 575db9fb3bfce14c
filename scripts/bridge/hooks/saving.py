"""How and when a capture's files are written."""

import os
import secrets
import time
from pathlib import Path

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 1.0, 30.0


def write(path: Path, data: bytes) -> None:
    """In one step, as several processes may write the same file."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}")
    draft.write_bytes(data)
    os.replace(draft, path)


class Schedule:
    """Counts are saved as the program runs, ever less often, so that killing it loses few."""

    def __init__(self) -> None:
        self.due = 0.0
        self.pause = FIRST_PAUSE_SECONDS

    def is_due(self) -> bool:
        if time.monotonic() < self.due:
            return False
        self.due = time.monotonic() + self.pause
        self.pause = min(2 * self.pause, LONGEST_PAUSE_SECONDS)
        return True
