"""What is evaluated, and the results that it leaves."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vln_core import metrics
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.flight import Flight, write_flights
from vln_core.messages import Outcome
from vln_core.processes import in_parallel
from vln_sim.town import seed_of
from vln_tools.output import Result, table, track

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


Flyer = Callable[[Episode, str], Outcome]  # flies an episode on an instruction
Builder = Callable[[Trial], Flyer]


def fly(build: Builder, trial: Trial, episodes: Sequence[Episode], jobs: int = 1) -> list[Flight]:
    """In the episodes' order. Each flight is the same whatever the number of jobs."""
    pairs = list(zip(episodes, _instructions(trial, episodes), strict=True))
    pairs.sort(key=lambda pair: seed_of(pair[0].scene))  # so that each town is built once
    outcomes = track(_outcomes(build, trial, pairs, jobs), "flights", len(pairs))
    flights = {}
    for (episode, _), outcome in zip(pairs, outcomes, strict=True):
        outcome.raise_for_failure()
        flights[episode.id] = Flight(episode, outcome)
    return [flights[episode.id] for episode in episodes]


def record(trial: Trial, flights: Sequence[Flight], out: Path) -> Result:
    report: dict[str, Any] = {
        "version": 1,
        "protocol": "strict",
        **asdict(trial),
        **metrics.report(flights),
    }
    write_flights(out / "flights.jsonl", flights)
    write_text(out / "scores.json", json.dumps(report, indent=2) + "\n")
    groups = {"all": report["summary"], **report.get("kinds", {})}
    shown = {key: column for key, column in _COLUMNS.items() if key in report["summary"]}
    rows = [["", *(title for title, _ in shown.values())]]
    for name, scores in groups.items():
        rows.append([name, *(form.format(scores[key]) for key, (_, form) in shown.items())])
    endings = ", ".join(f"{count} {name}" for name, count in report["summary"]["endings"].items())
    text = f"{table(rows)}\nendings: {endings}\nflights and scores: {out}"
    return report | {"out": str(out)}, text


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


def _outcomes(
    build: Builder, trial: Trial, pairs: list[tuple[Episode, str]], jobs: int
) -> Iterator[Outcome]:
    if jobs == 1:
        flyer = build(trial)
        yield from (flyer(*pair) for pair in pairs)
        return
    yield from in_parallel(_fly_one, [(build, trial, *pair) for pair in pairs], jobs)


_flyers: dict[Builder, Flyer] = {}  # a job's own


def _fly_one(task: tuple[Builder, Trial, Episode, str]) -> Outcome:
    build, trial, episode, instruction = task
    if build not in _flyers:
        _flyers[build] = build(trial)
    return _flyers[build](episode, instruction)
