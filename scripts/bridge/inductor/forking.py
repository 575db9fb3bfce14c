"""Shares work out among copies of this process, which need no start-up of their own."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

from .. import frames

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 8
FEWEST_ITEMS = 4  # for each process


def map_side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The first item is done here beforehand, so that the copies start with all that it loads."""
    results = [work(item) for item in items[:1]]
    rest = items[1:]
    count = min(len(os.sched_getaffinity(0)), MOST_PROCESSES, len(rest) // FEWEST_ITEMS)
    if count < 2:
        return results + [work(item) for item in rest]

    parent = os.getpid()

    def do_share(number: int, pipe: Connection) -> None:
        if frames.follow(parent, signal.SIGKILL):
            pipe.send([work(item) for item in rest[number::count]])

    context = multiprocessing.get_context("fork")
    pipes = []
    for number in range(count):
        receiving, sending = context.Pipe(duplex=False)
        context.Process(target=do_share, args=(number, sending), daemon=True).start()
        sending.close()  # so that a copy which dies is noticed
        pipes.append(receiving)
    try:
        shares = [pipe.recv() for pipe in pipes]
    except EOFError:
        raise ChildProcessError("a process that was reading its kernels has died") from None
    return results + [shares[i % count][i // count] for i in range(len(rest))]
