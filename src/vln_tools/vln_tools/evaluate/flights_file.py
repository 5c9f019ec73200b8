"""The flights file: a line of JSON for each flight, in its dataset's own ids, frame and time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from vln_core import paths
from vln_core.actions import STOP
from vln_core.config import Record, read_text
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.flight import Flight
from vln_core.mission import Ending
from vln_train.datasets.layout import HAL13K, Layout

LONGEST = 100_000  # actions or points in one flight
Place = Annotated[list[float], Field(min_length=3, max_length=4)]


class Line(Record):
    version: Literal[1] = 1
    episode: str
    actions: list[int] | None = Field(default=None, max_length=LONGEST)
    path: list[Place] | None = Field(default=None, min_length=1, max_length=LONGEST)
    stopped: bool | None = None
    time: NonNegativeFloat | None = None
    ending: Ending | None = None
    """With this, the line is trusted to tell of any collision."""
    vetoes: NonNegativeInt = 0
    contact: NonNegativeInt | None = None
    detections: list[tuple[NonNegativeInt, NonNegativeFloat]] | None = None
    story: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _tells_a_flight(self) -> "Line":
        if self.actions is None and (
            self.path is None or (self.stopped, self.ending) == (None, None)
        ):
            raise ValueError("a flight needs `actions`, or else `path` and `stopped`")
        return self


def line_of(flight: Flight, layout: Layout) -> dict[str, Any]:
    line = {
        "version": 1,
        "episode": flight.episode.id,
        "actions": flight.actions.tolist(),
        "path": (flight.path @ layout.to_world.T).round(3).tolist(),
        "stopped": flight.ending is Ending.STOPPED,
        "time": round(flight.seconds * layout.second, 3),
        "ending": flight.ending.value,
        "vetoes": flight.vetoes,
    }
    if flight.contact is not None:
        line["contact"] = flight.contact
    if flight.detections is not None:
        line["detections"] = [(n, round(t * layout.second, 3)) for n, t in flight.detections]
    return line


def write_flights(path: Path, flights: Iterable[Flight], layout: Layout) -> None:
    write_text(path, "".join(json.dumps(line_of(each, layout)) + "\n" for each in flights))


class Reader:
    def __init__(self, episodes: Sequence[Episode], layout: Layout) -> None:
        self._episodes, self._layout = {episode.id: episode for episode in episodes}, layout
        self._ids = set(layout.actions)
        self._moves = np.zeros((16, 4))  # by id; the negative ones count from the end
        for action in layout.actions.values():
            self._moves[action.id] = action[2:]

    def lines(self, path: Path) -> Iterator[tuple[Episode, Line]]:
        for number, text in enumerate(read_text(path).split("\n"), 1):
            if text.strip():
                try:
                    yield self.check(Line.parse(text, ""))
                except InputError as error:
                    hint = "; each line should be one whole flight" * ("JSON" in str(error))
                    raise InputError(
                        f"{path}, line {number}{_naming(text)}: {error}{hint}"
                    ) from None

    def check(self, line: Line) -> tuple[Episode, Line]:
        name = line.episode.strip()
        name = name.rstrip("/").rpartition("/")[2] if self._layout is HAL13K else name
        if not (episode := self._episodes.get(line.episode) or self._episodes.get(name)):
            raise InputError("the episodes file has no such episode")
        if line.actions and not self._ids.issuperset(line.actions):
            raise InputError(f"unknown action {min(set(line.actions) - self._ids)}")
        if episode.search and (line.path is None or line.time is None):
            raise InputError("a search needs `path`, `stopped` and `time`")
        return episode, line

    def flight(self, episode: Episode, line: Line) -> Flight:
        layout, ids, ending = self._layout, line.actions or [], line.ending
        if not ending:  # nothing counts after the stop, or past the limit
            end = ids.index(STOP.id) + 1 if STOP.id in ids else len(ids)
            stopped = (line.stopped or STOP.id in ids) and end <= layout.max_steps
            ids, ending = (
                ids[: min(end, layout.max_steps)],
                Ending.STOPPED if stopped else Ending.STEP_LIMIT,
            )
        actions = np.array(ids, np.int64)
        if line.path:
            path = np.array([point[:3] for point in line.path]) @ layout.to_world
        else:
            path = paths.walk(*episode.start, actions, self._moves)
        detections = line.detections and [(n, t / layout.second) for n, t in line.detections]
        return Flight(
            episode, path, ending, actions, (line.time or 0) / layout.second, line.vetoes,
            line.ending is not None, line.contact, detections, line.story,
        )  # fmt: skip


def _naming(text: str) -> str:
    """Even a line that is cut short may tell its episode."""
    name = text.partition('"episode"')[2].lstrip(' :"').partition('"')[0].partition(",")[0]
    return f", episode {name[:200]}" if name else ""
