"""One of our own bags, as its nodes' manifests, their messages and their steps."""

import json
from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.messages import Message
from vln_ros.bags.reader import Bag, Entry
from vln_ros.bags.recording import WINDOW
from vln_ros.convert import decode
from vln_ros.names import BAG_VERSION, MANIFESTS, STEPS, meaning


class Manifest(Config):
    """A node's. The launch's has no node, and the recorder's settings."""

    node: str
    machine: str
    folder: str
    settings: dict[str, Any]
    provenance: dict[str, str] = {}
    mark: int = 0


class Said:
    """A message, which is decoded only if it is needed."""

    def __init__(self, entry: Entry, kind: type[Message], drone: str) -> None:
        self.entry, self.kind, self.drone = entry, kind, drone

    @cached_property
    def message(self) -> Any:
        try:
            return decode(self.kind, self.entry.data)
        except ValueError as error:
            raise InputError(f"a message on {self.entry.topic} is malformed ({error})") from None


class Step(NamedTuple):
    node: str
    number: int
    now: float
    seconds: float
    consumed: Said | None
    produced: list[Said]
    gap: str  # what is missing of it, or before it


class Log:
    def __init__(self, path: Path) -> None:
        self.bag, self.began = Bag(path), 0

    def __iter__(self) -> Iterator[tuple[float, Manifest | Said | Step]]:
        """Each with its seconds from the bag's start."""
        recent: dict[str, OrderedDict[int, Said]] = defaultdict(OrderedDict)
        numbers: dict[str, int] = defaultdict(int)
        for entry in self.bag:
            self.began = self.began or entry.time
            time = (entry.time - self.began) / 1e9
            if entry.topic == MANIFESTS:
                yield time, self._manifest(entry)
            elif entry.topic == STEPS:
                step = self.bag.decode(entry)
                yield time, _resolved(step, recent, numbers[step.node])
                numbers[step.node] = step.number
            elif found := meaning(entry.topic):
                window = recent[entry.topic]
                window[entry.time] = Said(entry, *found)
                if len(window) > WINDOW:
                    window.popitem(last=False)
                yield time, window[entry.time]

    def is_ours(self) -> bool:
        return any(topic in (MANIFESTS, STEPS) for topic in self.bag.firsts(most=200))

    def _manifest(self, entry: Entry) -> Manifest:
        try:
            facts = json.loads(self.bag.decode(entry).data)
            version = facts.pop("version")
        except (ValueError, LookupError, AttributeError, TypeError):
            raise InputError(f"{self.bag.path} has a malformed manifest") from None
        if version != BAG_VERSION:
            raise InputError(f"{self.bag.path} has format version {version}; upgrade aerial-vln")
        return Manifest.parse(facts, self.bag.path)


def _resolved(step: Any, recent: dict[str, OrderedDict[int, Said]], last: int) -> Step:
    names = [(step.consumed, step.consumed_at)] * bool(step.consumed)
    names += zip(step.produced, step.produced_at.tolist(), strict=False)
    found = [said for topic, time in names if (said := recent[topic].get(time))]
    gap = next((f"a message on {topic}" for topic, time in names if time not in recent[topic]), "")
    if step.number != last + 1:
        gap = f"steps {last + 1} to {step.number - 1}"
    consumed = found.pop(0) if step.consumed and not gap else None
    return Step(step.node, step.number, step.time, step.seconds, consumed, found, gap)
