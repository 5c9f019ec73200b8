"""The simulators that serve a dataset's scenes, and sharing work between them when some fail."""

import re
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vln_core.config import read_yaml
from vln_core.episode import Episode
from vln_core.errors import InputError, VehicleError
from vln_train.datasets.layout import Layout
from vln_vehicle.embedded import SimSettings
from vln_vehicle.link import LOOPBACK, Link, link_to

ATTEMPTS, FAILURES = 2, 3  # for an episode; and in a row for a simulator, which is then left alone
MOST_SIMULATORS = 32  # at work at once, unless the user says
_TOWN = re.compile(r"town-(\d{1,9})")
# Works on one episode in one simulator. It yields to wait for an answer, or for its next turn.
Work = Callable[[Link, Episode], Generator[Any, Any, None]]


def read_scenes(path: Path) -> dict[str, list[str]]:
    """Each scene's addresses, as HOST:PORT, or as town-SEED for an embedded simulator."""
    scenes = {}
    for scene, given in read_yaml(path).items():
        listed = given if isinstance(given, list) else [] if given is None else [given]
        words = " ".join(map(str, listed)).replace(",", " ").split()
        scenes[str(scene).strip()] = [_address(word, f"{path}: {scene}") for word in words]
    used = Counter(each for addresses in scenes.values() for each in addresses)
    if twice := [each for each, count in used.items() if count > 1 and not _TOWN.fullmatch(each)]:
        raise InputError(
            f"{path} names {twice[0]} twice; a simulator shows one scene to one client"
        )
    return scenes


def embedded(layout: Layout) -> dict[str, Any]:
    """The embedded simulator's settings in which it looks like the dataset's."""
    if layout.kind == "search":
        return {"kind": "search"}
    size = "224x224" if layout.aspect == 1 else "400x225"
    return {"resolution": size, "names": [layout.vehicle, layout.camera]}


@dataclass
class Fleet:
    scenes: dict[str, list[str]]
    layout: Layout
    timeout: float
    most: int  # at work at once
    failed: dict[str, str] = field(default_factory=dict)  # why each episode that was left, was

    def rounds(
        self, episodes: Sequence[Episode], work: Work, answer: Callable[[list[Any]], list[Any]]
    ) -> None:
        """Every simulator works until it yields; then `answer` replies to them all at once."""
        queues: dict[str, deque[Episode]] = {}
        for episode in episodes:
            queues.setdefault(episode.scene, deque()).append(episode)
            self.failed[episode.id] = f"no simulator is named for scene {episode.scene}"
        attempts = Counter[str]()
        waiting = deque(
            self._shift(address, queue, work, attempts)
            for scene, queue in queues.items()
            for address in self.scenes.get(scene, ())
        )
        with ExitStack() as stack:
            for shift in waiting:
                stack.callback(shift.close)
            pool, active = stack.enter_context(ThreadPoolExecutor(self.most)), list[Any]()
            while active or waiting:
                while waiting and len(active) < self.most:
                    active.append((waiting.popleft(), None))
                asked = [each for each in pool.map(_advance, active) if each]
                answers = answer([question for _, question in asked]) if asked else []
                active = [(shift, reply) for (shift, _), reply in zip(asked, answers, strict=True)]

    def _shift(
        self, address: str, queue: deque[Episode], work: Work, attempts: Counter[str]
    ) -> Generator[Any, Any, None]:
        failures = 0
        with self._serving(address, bool(queue)) as link:
            while failures < FAILURES and (episode := _next(queue)):
                try:
                    yield from work(link, episode)
                    failures = 0
                    del self.failed[episode.id]
                except VehicleError as error:
                    failures += 1
                    attempts[episode.id] += 1
                    for each in episode, *list(queue):
                        self.failed[each.id] = str(error)
                    if attempts[episode.id] < ATTEMPTS:
                        queue.append(episode)

    @contextmanager
    def _serving(self, address: str, needed: bool) -> Iterator[Link]:
        names = {"vehicle_name": self.layout.vehicle, "camera": self.layout.camera}
        with ExitStack() as stack:
            if town := _TOWN.fullmatch(address):
                from vln_sim.service import Service

                settings = SimSettings(town=int(town[1]), port=0, **embedded(self.layout))
                port = stack.enter_context(closing(Service(settings))).port if needed else 1
                address = f"{LOOPBACK}:{port}"
            yield link_to(address, "", timeout=self.timeout, **names)


def _address(text: str, source: str) -> str:
    if _TOWN.fullmatch(text):
        return text
    try:
        link = link_to(text, source)
    except InputError as error:
        raise InputError(f"{error}, or town-SEED") from None
    return f"{link.host}:{link.port}"


def _next(queue: deque[Episode]) -> Episode | None:
    try:
        return queue.popleft()
    except IndexError:  # checking first would race with the scene's other simulators
        return None


def _advance(turn: tuple[Generator[Any, Any, None], Any]) -> tuple[Any, Any] | None:
    shift, reply = turn
    try:
        return shift, shift.send(reply)
    except StopIteration:
        return None
