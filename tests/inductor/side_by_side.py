"""Runs work on copies of a process: as usual, when a copy dies, and when their parent is killed."""

import json
import os
import select
import signal
import sys
import time

sys.path.insert(0, "scripts")

from bridge.inductor import forking  # noqa: E402

ITEMS = range(30)
os.sched_getaffinity = lambda _: range(3)


def usual():
    answers = forking.map_side_by_side(lambda n: (n * n, os.getpid()), ITEMS)
    squares, pids = zip(*answers, strict=True)
    return {"is_in_order": list(squares) == [n * n for n in ITEMS], "processes": len(set(pids))}


def failure_when_one_dies():
    try:
        forking.map_side_by_side(lambda n: n == 7 and os._exit(1), ITEMS)
    except ChildProcessError as error:
        return str(error)
    return None


def copies_end_with_their_parent():
    """They all hold the writing end of a pipe, which ends when the last of them does."""
    reading, writing = os.pipe()

    def work(n):
        if n > 0:
            os.write(writing, b".")
            time.sleep(60)

    parent = os.fork()
    if parent == 0:
        os.setpgid(0, 0)
        forking.map_side_by_side(work, ITEMS)
    os.close(writing)
    for _ in range(3):
        os.read(reading, 1)
    os.kill(parent, signal.SIGKILL)
    have_ended = bool(select.select([reading], [], [], 20)[0])
    os.killpg(parent, signal.SIGKILL)
    return have_ended


print(json.dumps([usual(), failure_when_one_dies(), copies_end_with_their_parent()]))
