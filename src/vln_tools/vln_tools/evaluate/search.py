"""Evaluating AeroDuo, and the single-drone baseline, on search episodes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from aeroduo.graph import Dual
from aeroduo_high.bearing import stated_yaw
from vln_core.component import Component, Inputs
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.graph import Node
from vln_core.local import Radio
from vln_core.messages import Outcome
from vln_core.mission import Mission
from vln_core.search_messages import Request, Waypoints
from vln_core.view import Shot
from vln_sim.searches import FARTHEST
from vln_tools.evaluate.hangar import Hangar, Listener
from vln_tools.evaluate.trial import Flyer, Trial, check_instructions
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.hal13k import survey_of

STRIDE = 15.0


class AlongTheBearing(Component):
    """In the high drone's place: waypoints straight along the stated bearing."""

    inputs, outputs = (Request,), (Waypoints,)

    def reset(self, mission: Mission) -> None:
        self._yaw = stated_yaw(mission.instruction)
        self._start: Pose | None = None

    def step(self, now: float, inputs: Inputs) -> list[Waypoints]:
        if not (request := inputs.get(Request)) or request.held == request.number:
            return []
        self._start = self._start or Pose(*request.position, self._yaw)
        x, y, _ = request.position
        along = self._start.range(x, y) * math.cos(self._start.bearing(x, y))
        steps = range(1 + int(along / STRIDE), 2 + int(FARTHEST / STRIDE))
        path = [self._start.moved(STRIDE * step).position for step in steps]
        return [Waypoints(request.mission, request.number, path)]


def check(trial: Trial, episodes: Sequence[Episode], dataset: Dataset) -> list[str]:
    """Refuse what cannot be flown. Gives the digests of the weights that will fly."""
    settings = Dual.embedded(trial.arguments)
    if dataset.layout.protocol:
        settings = released(trial)
    if trial.agent not in ("model", "bearing"):
        raise InputError(f"AeroDuo's agents are model and bearing, not {trial.agent}")
    check_instructions(episodes, settings.instruction_check())
    return [checkpoint.digest for checkpoint in settings.checkpoints()]


def released(trial: Trial, scene: str = "") -> Dual:
    """With HaL-13k's own speeds and map, unless the user sets others."""
    altitude, cell = survey_of(scene)
    theirs = {"high_altitude": altitude, "cell": cell, "speed": 1, "high_speed": 1}
    return Dual.from_arguments(theirs | dict(trial.arguments) | {"vehicle": "airsim"})


def hangar(trial: Trial, settings: Dual) -> Hangar:
    return Hangar(settings, rewire=_alone if trial.agent == "bearing" else list)


def radio(trial: Trial, episode: Episode) -> Radio:
    random = Random(episode.id)
    return lambda: [] if random.random() < trial.link_loss else [trial.link_delay]


def together(trial: Trial) -> int:
    return 1


def build(trial: Trial) -> Flyer:
    own = hangar(trial, Dual.embedded(trial.arguments))

    def fly(episode: Episode, instruction: str, hear: Listener) -> Outcome:
        own.runner.radio = radio(trial, episode)
        own.place(episode, blindfold if trial.control == "blind" else id)
        return own.fly(instruction, hear)

    return lambda sorties: [fly(*each) for each in sorties]


def _alone(nodes: list[Node]) -> list[Node]:
    """The low drone by itself. It has no plan to judge detections by, so it trusts every one."""
    [searcher] = [node for node in nodes if node.name == "searcher"]
    trusting = searcher.settings.model_copy(update={"trust": 1e6})
    others = [node for node in nodes if node.drone == "low" and node is not searcher]
    guide = Node("vln_tools", "bearing", trusting, AlongTheBearing, drone="low")
    return [*others, replace(searcher, settings=trusting), guide]


def blindfold(vehicle: Any) -> None:
    sense = vehicle.sense

    def black(depth: bool = False) -> tuple[Pose, Shot]:
        pose, shot = sense(depth)
        return pose, shot._replace(image=0 * shot.image)

    vehicle.sense = black
