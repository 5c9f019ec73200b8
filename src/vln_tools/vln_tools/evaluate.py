"""`vln eval`: the graph's own components fly each episode, in this process."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from lightvln_node.checkpoint import Checkpoint
from lightvln_node.decider import PolicySettings
from lightvln_node.graph import Hil
from vln_core import metrics
from vln_core.episode import Episode, read_episodes
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.flight import Flight, write_flights
from vln_core.graph import Graph
from vln_core.local import LocalRunner
from vln_core.mission import Mission
from vln_core.policy import Policy
from vln_core.view import View
from vln_sim.expert import Expert
from vln_sim.town import seed_of, town_of
from vln_sim.vehicle import SimVehicle
from vln_tools.agents import Blind, Oracle, Scripted
from vln_tools.output import Result, table, track
from vln_vehicle.airsim.vehicle import AirSimSettings

UNUSED_VIEW = View(width=16, height=16)  # for agents that never look


@dataclass(frozen=True)
class Trial:
    agent: str = "model"
    control: str | None = None
    checkpoint: str = "nano"
    device: str = "auto"


def run(trial: Trial, file: Path, out: Path) -> Result:
    flights = fly(trial, read_episodes(file))
    report = {"version": 1, "protocol": "strict", **asdict(trial), **metrics.report(flights)}
    write_flights(out / "flights.jsonl", flights)
    write_text(out / "scores.json", json.dumps(report, indent=2) + "\n")
    scores = report["summary"]
    low, high = scores["sr_interval"]
    rows = [
        ("episodes", scores["episodes"]),
        ("SR", f"{scores['sr']:.1%}"),
        ("  95% interval", f"{low:.1%} to {high:.1%}"),
        ("OSR", f"{scores['osr']:.1%}"),
        ("SPL", f"{scores['spl']:.1%}"),
        ("NE", f"{scores['ne']:.1f} m"),
        ("vetoes", scores["vetoes"]),
        *((f"ended: {ending}", count) for ending, count in scores["endings"].items()),
    ]
    return {**report, "out": str(out)}, f"{table(rows)}\nflights and scores: {out}"


def fly(trial: Trial, episodes: Sequence[Episode]) -> list[Flight]:
    for episode in episodes:
        seed_of(episode.scene)
    instructions = _instructions(trial, episodes)
    vehicle = SimVehicle(town_of(episodes[0].scene), episodes[0].start, UNUSED_VIEW)
    oracle, view = Oracle(vehicle), UNUSED_VIEW
    policy: Policy = oracle if trial.agent == "expert" else Scripted(trial.agent)
    if trial.agent == "model":
        view = _check_model(trial.checkpoint, episodes)
        vehicle = SimVehicle(vehicle.scene, vehicle.pose)
        settings = {"checkpoint": trial.checkpoint, "device": trial.device}
        policy = PolicySettings.parse(settings, "option").load()
    if trial.control == "blind":
        policy = Blind(policy)
    graph = Graph(Hil().loop(AirSimSettings(), view))
    runner = LocalRunner(graph, {"camera": vehicle, "vehicle": vehicle, "policy": policy})

    flights: dict[str, Flight] = {}
    for episode in track(sorted(episodes, key=lambda episode: episode.scene), "flights"):
        vehicle.place(town_of(episode.scene), episode.start)
        if trial.agent == "expert":
            oracle.expert = Expert.of(vehicle.scene, episode)
        outcome = runner.fly(Mission(f"flight {len(flights)}", instructions[episode.id]))
        outcome.raise_for_failure()
        flights[episode.id] = Flight(episode, outcome)
    return [flights[episode.id] for episode in episodes]


def _instructions(trial: Trial, episodes: Sequence[Episode]) -> dict[str, str]:
    if trial.control and trial.agent != "model":
        raise InputError(
            f"--control tests a model; the {trial.agent} agent ignores frames and words"
        )
    shift = len(episodes) // 2 if trial.control == "swapped" else 0
    if trial.control == "swapped" and not shift:
        raise InputError("--control swapped needs at least two episodes")
    return {each.id: episodes[place - shift].instruction for place, each in enumerate(episodes)}


def _check_model(name: str, episodes: Sequence[Episode]) -> View:
    """Find an instruction that it cannot read now, and not after an hour of flying."""
    checkpoint = Checkpoint.open_trained(name)
    for episode in episodes:
        try:
            checkpoint.encode(episode.instruction)
        except InputError as error:
            raise InputError(f"episode {episode.id}: {error}") from None
    return checkpoint.card.model.view
