"""What is evaluated, and flying it in the embedded towns."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from vln_core import protocols
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.flight import Flight
from vln_core.messages import Message, Outcome
from vln_core.mission import Ending
from vln_core.processes import in_parallel
from vln_sim.town import seed_of
from vln_tools.evaluate.hangar import Listener
from vln_tools.report.flights import judged, on_its_map
from vln_tools.report.story import TOLD, Story

STORIES, PICTURES = 20, 128  # the failures that each job keeps pictures of, and of each at most
UNSAVED = 10  # the flights that a job may lose to an interruption


@dataclass(frozen=True)
class Trial:
    agent: str = "model"
    control: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)  # of the system's launch file
    link_loss: float = 0.0
    link_delay: float = 0.0

    def instructions(self, episodes: Sequence[Episode]) -> dict[str, str]:
        """What the agent is told in each."""
        if self.control and self.agent != "model":
            raise InputError(f"--control tests the model, not the {self.agent} agent")
        shift = len(episodes) // 2 if self.control == "swapped" else 0
        if self.control == "swapped" and not shift:
            raise InputError("--control swapped needs at least two episodes")
        return {each.id: episodes[n - shift].instruction for n, each in enumerate(episodes)}


class Sortie(NamedTuple):
    episode: Episode
    instruction: str
    hear: Listener


Flyer = Callable[[Sequence[Sortie]], list[Outcome]]
Builder = Callable[[Trial], Flyer]
Heard = list[tuple[float, str, Message]]


class Teller:
    """Gives a model's first few failures their stories, for the report."""

    def __init__(self, trial: Trial) -> None:
        self._left = STORIES * (not trial.control and trial.agent == "model")

    @property
    def listens(self) -> bool:
        return self._left > 0

    def wants(self, message: Message) -> bool:
        return self.listens and type(message) in TOLD

    def told(self, flight: Flight, instruction: str, heard: Heard) -> Flight:
        if self.listens and heard and not protocols.strict(flight)["success"]:
            self._left, story = self._left - 1, Story(instruction, heard[0][0], PICTURES)
            for said in heard:
                story.hear(*said)
            flight.story = judged(flight) | story.told()
        return flight


def fly(
    build: Builder, trial: Trial, episodes: Sequence[Episode], jobs: int = 1,
    instructions: Mapping[str, str] | None = None, together: int = 1,
) -> Iterator[Flight]:  # fmt: skip
    """Town by town, `together` at a time. Each flight is the same whatever the number of jobs."""
    told = instructions or trial.instructions(episodes)
    pairs = [
        (each, told[each.id])
        for each in sorted(episodes, key=lambda e: 0 if e.site else seed_of(e.scene))
    ]
    groups = [pairs[first : first + together] for first in range(0, len(pairs), together)]
    if jobs == 1 and groups:
        return chain.from_iterable(map(_Job(build, trial).fly, groups))
    work, at_once = partial(_fly_group, build, trial), max(1, UNSAVED // together)
    return chain.from_iterable(in_parallel(work, groups, jobs, at_once))


def check_instructions(episodes: Sequence[Episode], check: Callable[[str], object]) -> None:
    """Find an instruction that the model cannot read now, and not after an hour of flying."""
    for episode in episodes:
        try:
            check(episode.instruction)
        except InputError as error:
            raise InputError(f"episode {episode.id}: {error}") from None


class _Job:
    def __init__(self, build: Builder, trial: Trial) -> None:
        self._fly, self._teller = build(trial), Teller(trial)

    def fly(self, group: Sequence[tuple[Episode, str]]) -> list[Flight]:
        logs = [Heard() for _ in group]
        sorties = [
            Sortie(*pair, partial(self._note, log)) for pair, log in zip(group, logs, strict=True)
        ]
        return list(map(self._told, sorties, self._fly(sorties), logs))

    def _note(self, heard: Heard, now: float, drone: str, message: Message) -> None:
        if self._teller.wants(message):
            heard.append((now, drone, message))

    def _told(self, sortie: Sortie, outcome: Outcome, heard: Heard) -> Flight:
        episode = sortie.episode
        if outcome.ending is Ending.REFUSED:
            raise InputError(f"episode {episode.id}: {outcome.detail}")
        flight = self._teller.told(Flight.of(episode, outcome), sortie.instruction, heard)
        flight.story = flight.story and on_its_map(flight.story, episode)
        return flight


_jobs: dict[Builder, _Job] = {}  # a process's own


def _fly_group(build: Builder, trial: Trial, group: Sequence[tuple[Episode, str]]) -> list[Flight]:
    if build not in _jobs:
        _jobs[build] = _Job(build, trial)
        gc.freeze()  # or collections would go through all of torch's objects
    return _jobs[build].fly(group)
