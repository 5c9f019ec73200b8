"""Nodes' journals as one bag, in which each message stands once and each step refers to it."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vln_ros.bags.writer import BagWriter
from vln_ros.convert import layout
from vln_ros.journal import Entry
from vln_ros.names import STEPS

WINDOW = 32  # a step refers only to one of a topic's newest messages, so replay keeps no more
RESERVE = 500 * 2**20  # bytes of the disk that are left for others
STEP = "vln_msgs/msg/Step"


class Recording:
    def __init__(self, folder: Path | None) -> None:
        """With no folder it only tells new messages from known ones."""
        self._bag = BagWriter(folder) if folder else None
        self._time = 0
        # By topic and content: its time in the bag, and whether its sender has been heard from.
        self._recent: dict[str, list[list[Any]]] = defaultdict(list)

    def add(
        self, time: int, node: str, step: Sequence[Any] | None, consumed: Entry | None,
        produced: Sequence[Entry],
    ) -> list[Entry]:  # fmt: skip
        """Gives the messages that were not in it yet."""
        new: list[Entry] = []
        consumed_at = self._place(time, consumed, new, sent=False) if consumed else 0
        produced_at = [self._place(time, entry, new, sent=True) for entry in produced]
        if step and self._bag:
            number, now, seconds = step
            fields = {
                "node": node, "number": number, "time": now, "seconds": seconds,
                "consumed": consumed[0] if consumed else "", "consumed_at": consumed_at,
                "produced": [entry[0] for entry in produced], "produced_at": produced_at,
            }  # fmt: skip
            self.write(time, (STEPS, STEP, layout(STEP).encode(fields)))
        return new

    def write(self, time: int, entry: Entry) -> int:
        """Times only go forward, so every reader finds the same order."""
        self._time = max(time, self._time + 1)
        if self._bag:
            self._bag.write(entry[0], entry[1], self._time, entry[2])
        return self._time

    def flush(self) -> None:
        """Raises `OSError` if the disk is nearly full."""
        if self._bag:
            self._bag.flush()
            if shutil.disk_usage(self._bag.folder).free < RESERVE:
                raise OSError(f"less than {RESERVE // 2**20} MB of the disk is free")

    def close(self) -> None:
        bag, self._bag = self._bag, None
        if bag:
            bag.close()

    def _place(self, time: int, entry: Entry, new: list[Entry], sent: bool) -> int:
        # DDS may pad a message with zeros on its way.
        digest, recent = hashlib.sha1(entry[2].rstrip(b"\0")).digest(), self._recent[entry[0]]
        for known in reversed(recent):
            if known[0] == digest and not (sent and known[2]):
                known[2] |= sent
                return int(known[1])
        new.append(entry)
        recent.append([digest, self.write(time, entry), sent])
        del recent[:-WINDOW]
        return self._time
