"""A node's account of every step, on its way to this computer's recorder.

It goes over a local socket from a thread, so recording neither stalls control nor loads the radio.
"""

import socket
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgpack

PERIOD = 0.05
BACKLOG = 128 * 2**20  # bytes; beyond this, steps are dropped and the bag shows a gap
LAST_WORD = 2.0  # seconds allowed for the rest, on closing
Entry = tuple[str, str, bytes]  # a message's topic in the bag, its type, and its CDR


def address(name: str) -> str:
    return f"\0aerial-vln/{name}"  # Linux's abstract namespace leaves no file behind


class Journal:
    def __init__(self, name: str, node: str) -> None:
        """With no `name` there is no recorder, and nothing is kept."""
        self._name, self._node, self._open = name, node, bool(name)
        self._waiting, self._over = deque[tuple[int, Any]](), threading.Event()
        self._number = self._queued = self._sent = 0
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()

    def step(
        self, at: float, now: float, seconds: float, consumed: Entry | None,
        produced: Sequence[Entry],
    ) -> None:  # fmt: skip
        """`at` is from before it published, so that it precedes every step that it caused."""
        self._number += 1
        self._put(at, [self._number, now, seconds], consumed, produced)

    def note(self, entry: Entry) -> None:
        """A message that is no step's."""
        self._put(time.monotonic(), None, None, [entry])

    def close(self) -> None:
        self._over.set()
        self._thread.join(LAST_WORD)

    def _put(self, at: float, step: Any, consumed: Entry | None, produced: Sequence[Entry]) -> None:
        if self._open and self._queued - self._sent < BACKLOG:
            size = 500 + sum(len(entry[2]) for entry in [*produced, *filter(None, [consumed])])
            self._queued += size
            self._waiting.append((size, [at, self._node, step, consumed, produced]))

    def _send(self) -> None:
        with socket.socket(socket.AF_UNIX) as line, suppress(OSError):
            while self._open and line.connect_ex(address(self._name)):
                self._open = not self._over.wait(PERIOD)
            last = False
            while self._open and not last:
                # All nodes send at one moment, so that the recorder disturbs fewer of their steps.
                last = self._over.wait(PERIOD - time.monotonic() % PERIOD)
                batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
                line.sendall(b"".join(msgpack.packb(record) for _, record in batch))
                self._sent += sum(size for size, _ in batch)
        self._open = False
        self._waiting.clear()
