"""Ray's driver: runs kscript's workers in actors, and carries their pipes over its own.

lua/kscript/workers/ray.lua is the other end. A slot is an actor, and a channel is one of the
workers that it runs in turn.
"""

import contextlib
import logging
import queue
import signal
import socket
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import ray

from .. import frames
from ..frames import Blobs, Message
from . import actor as actor_module

CALLS_AT_ONCE = 4  # a read and a write can both be waiting when a kill comes
REACHING_SECONDS, CLEARING_SECONDS = 10, 5
NEEDS = {"gpu": {"num_gpus": 1, "num_cpus": 0}, "cpu": {"num_cpus": 1}}


class Outbox:
    """The pipe to the runner, for any thread."""

    def __init__(self, pipe: BinaryIO) -> None:
        self.pipe, self.lock = pipe, threading.Lock()

    def send(self, message: Message, blobs: Blobs | None = None) -> None:
        with self.lock, contextlib.suppress(OSError, ValueError):  # the runner has gone
            frames.send(self.pipe, message, blobs or {})


class Slot:
    """Calls its actor from a thread of its own, in order, so that a slow node holds up no other."""

    def __init__(self, number: int, actor: Any, outbox: Outbox) -> None:
        self.number, self.actor, self.outbox = number, actor, outbox
        self.commands: queue.SimpleQueue[tuple[Message, Blobs]] = queue.SimpleQueue()
        self.reader: threading.Thread | None = None
        self.is_placed = False
        self.in_background(self.serve)

    def in_background(self, work: Any, *args: Any) -> threading.Thread:
        def guarded() -> None:
            try:
                work(*args)
            except Exception as error:
                cause = getattr(error, "cause", None)  # of an error in the actor's own code
                reason = f"its actor failed: {cause}" if cause else "Ray lost its actor or its node"
                self.outbox.send(
                    {"slot": self.number, "lost": f"{reason} ({type(error).__name__})"}
                )

        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def listen(self, channel: int) -> None:
        origin = {"slot": self.number, "channel": channel}
        while data := ray.get(self.actor.read.remote()):
            self.outbox.send(origin, {"bytes": data})
        self.outbox.send(origin | ray.get(self.actor.reap.remote()))

    def serve(self) -> None:
        ray.get(self.actor.kill.remote())  # it has nothing to kill, and answers once it is placed
        self.is_placed = True
        while True:
            command, blobs = self.commands.get()
            if command["op"] == "write":
                ray.get(self.actor.write.remote(blobs["bytes"]))
            elif command["op"] == "kill":
                ray.get(self.actor.kill.remote())
            else:
                if self.reader:
                    self.reader.join()
                node = ray.get(self.actor.start.remote(command["kind"]))
                self.outbox.send({"slot": self.number, "node": node})
                self.reader = self.in_background(self.listen, command["channel"])


def connect(address: str) -> Message:
    """Returns the cluster's resources. Ray would try a closed port for minutes."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if place.hostname and place.port:
        socket.create_connection((place.hostname, place.port), REACHING_SECONDS).close()
    ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    resources = ray.cluster_resources()
    return {needs: int(resources.get(needs.upper(), 0)) for needs in NEEDS}


def relay(incoming: BinaryIO, outbox: Outbox, program: bytes) -> None:
    ray.cloudpickle.register_pickle_by_value(actor_module)
    actors = ray.remote(max_concurrency=CALLS_AT_ONCE)(actor_module.Host)
    shipped = ray.put(program)
    slots: dict[int, Slot] = {}
    with contextlib.suppress(OSError, ValueError):  # a runner that is killed leaves half a frame
        for command, blobs in frames.receive(incoming):
            if command["op"] == "leave":
                break
            number = command["slot"]
            if number not in slots:
                actor = actors.options(**NEEDS[command["needs"]]).remote(shipped)
                slots[number] = Slot(number, actor, outbox)
            slots[number].commands.put((command, blobs))
    # An actor that Ray has not placed yet has nothing to clear.
    closing = [slot.actor.close.remote() for slot in slots.values() if slot.is_placed]
    ray.wait(closing, num_returns=len(closing), timeout=CLEARING_SECONDS)
    for slot in slots.values():
        ray.kill(slot.actor)


def main(parent: int, address: str) -> None:
    if not frames.follow(parent, signal.SIGKILL):
        return
    program = Path(f"/proc/{parent}/exe").read_bytes()
    with frames.pipes() as (incoming, outgoing):
        outbox = Outbox(outgoing)
        try:
            resources = connect(address)
        except Exception as error:
            outbox.send({"problem": str(error) or type(error).__name__})
            return
        frames.follow(
            parent, 0
        )  # from here the end of the pipe says so, and leaves time to clear up
        outbox.send({"resources": resources})
        relay(incoming, outbox, program)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
