"""What is evaluated, and the results that it leaves."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from vln_core import metrics
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.flight import Flight, write_flights
from vln_core.messages import Message, Outcome
from vln_core.mission import Ending
from vln_core.processes import in_parallel
from vln_sim.town import seed_of
from vln_tools.evaluate.hangar import Listener
from vln_tools.output import Result, table, track
from vln_tools.report import page
from vln_tools.report.flights import judged, on_its_town
from vln_tools.report.story import TOLD, Story

STORIES, PICTURES = 20, 128  # the failures that each job keeps pictures of, and of each at most
_COLUMNS = {
    "episodes": ("episodes", "{}"),
    "sr": ("SR", "{:.1%}"),
    "sr_interval": ("95% interval", "{0[0]:.1%} to {0[1]:.1%}"),
    "osr": ("OSR", "{:.1%}"),
    "spl": ("SPL", "{:.1%}"),
    "sst": ("SST", "{:.1%}"),
    "collision_rate": ("collisions", "{:.1%}"),
    "ne": ("NE", "{:.1f} m"),
    "vetoes": ("vetoes", "{}"),
}


@dataclass(frozen=True)
class Trial:
    agent: str = "model"
    control: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)  # of the system's launch file
    link_loss: float = 0.0
    link_delay: float = 0.0


Flyer = Callable[[Episode, str, Listener], Outcome]  # flies an episode on an instruction
Builder = Callable[[Trial], Flyer]


def fly(build: Builder, trial: Trial, episodes: Sequence[Episode], jobs: int = 1) -> list[Flight]:
    """In the episodes' order. Each flight is the same whatever the number of jobs."""
    pairs = list(zip(episodes, _instructions(trial, episodes), strict=True))
    pairs.sort(key=lambda pair: seed_of(pair[0].scene))  # so that each town is built once
    tasks = [(build, trial, *pair) for pair in pairs]
    flown = map(_Job(build, trial).fly, pairs) if jobs == 1 else in_parallel(_fly_one, tasks, jobs)
    flights = {}
    for flight in track(flown, "flights", len(pairs)):
        if flight.outcome.ending is Ending.REFUSED:
            raise InputError(f"episode {flight.episode.id}: {flight.outcome.detail}")
        flights[flight.episode.id] = flight
    return [flights[episode.id] for episode in episodes]


def record(
    trial: Trial, flights: Sequence[Flight], out: Path, controls: Mapping[str, Any] = {}
) -> Result:
    """`controls` holds their summaries."""
    report: dict[str, Any] = {
        "version": 1,
        "protocol": "strict",
        **asdict(trial),
        **metrics.report(flights),
    }
    write_flights(out / "flights.jsonl", flights)
    write_text(out / page.SCORES, json.dumps(report, indent=2) + "\n")
    stories = [flight.story or judged(flight) for flight in flights]
    write_text(out / page.STORIES, json.dumps({"version": 1, "flights": stories}))
    page.write(out / page.PAGE, page.of_evaluations([out]))
    groups = {"all": report["summary"], **report.get("kinds", {}), **controls}
    shown = {key: column for key, column in _COLUMNS.items() if key in report["summary"]}
    rows = [["", *(title for title, _ in shown.values())]]
    for name, scores in groups.items():
        rows.append([name, *(form.format(scores[key]) for key, (_, form) in shown.items())])
    endings = ", ".join(f"{count} {name}" for name, count in report["summary"]["endings"].items())
    text = (
        f"{table(rows)}\nendings: {endings}\nflights and scores: {out}\nreport: {out / page.PAGE}"
    )
    return report | {"controls": controls, "out": str(out), "report": str(out / page.PAGE)}, text


def check_instructions(episodes: Sequence[Episode], check: Callable[[str], object]) -> None:
    """Find an instruction that the model cannot read now, and not after an hour of flying."""
    for episode in episodes:
        try:
            check(episode.instruction)
        except InputError as error:
            raise InputError(f"episode {episode.id}: {error}") from None


def _instructions(trial: Trial, episodes: Sequence[Episode]) -> list[str]:
    if trial.control and trial.agent != "model":
        raise InputError(f"--control tests the model, not the {trial.agent} agent")
    shift = len(episodes) // 2 if trial.control == "swapped" else 0
    if trial.control == "swapped" and not shift:
        raise InputError("--control swapped needs at least two episodes")
    return [episodes[place - shift].instruction for place in range(len(episodes))]


class _Job:
    def __init__(self, build: Builder, trial: Trial) -> None:
        self._fly, self._stories = (
            build(trial),
            STORIES * (not trial.control and trial.agent == "model"),
        )

    def fly(self, pair: tuple[Episode, str]) -> Flight:
        heard: list[tuple[float, str, Message]] = []
        wanted = TOLD if self._stories else ()
        outcome = self._fly(
            *pair, lambda *said: heard.append(said) if type(said[2]) in wanted else None
        )
        flight = Flight(pair[0], outcome)
        if not self._stories or metrics.score(flight)["success"]:
            return flight
        self._stories, story = self._stories - 1, Story(pair[1], heard[0][0], PICTURES)
        for said in heard:
            story.hear(*said)
        return replace(flight, story=on_its_town(judged(flight) | story.told(), pair[0].scene))


_jobs: dict[Builder, _Job] = {}  # a process's own


def _fly_one(task: tuple[Builder, Trial, Episode, str]) -> Flight:
    build, trial, episode, instruction = task
    if build not in _jobs:
        _jobs[build] = _Job(build, trial)
    return _jobs[build].fly((episode, instruction))
