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
from vln_core.messages import Outcome
from vln_core.mission import Mission
from vln_core.search_messages import Request, Waypoints
from vln_core.view import Shot
from vln_sim.searches import FARTHEST
from vln_tools.evaluate.hangar import Hangar, Listener
from vln_tools.evaluate.trial import Flyer, Trial, check_instructions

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


def check(trial: Trial, episodes: Sequence[Episode]) -> None:
    settings = Dual.embedded(trial.arguments)
    if trial.agent not in ("model", "bearing"):
        raise InputError(f"AeroDuo's agents are model and bearing, not {trial.agent}")
    check_instructions(episodes, settings.instruction_check())


def build(trial: Trial) -> Flyer:
    hangar = Hangar(
        Dual.embedded(trial.arguments), rewire=_alone if trial.agent == "bearing" else list
    )

    def fly(episode: Episode, instruction: str, hear: Listener) -> Outcome:
        random = Random(episode.id)
        hangar.runner.radio = lambda: (
            [] if random.random() < trial.link_loss else [trial.link_delay]
        )
        hangar.place(episode, _blindfold if trial.control == "blind" else id)
        return hangar.fly(instruction, hear)

    return fly


def _alone(nodes: list[Node]) -> list[Node]:
    """The low drone by itself. It has no plan to judge detections by, so it trusts every one."""
    [searcher] = [node for node in nodes if node.name == "searcher"]
    trusting = searcher.settings.model_copy(update={"trust": 1e6})
    others = [node for node in nodes if node.drone == "low" and node is not searcher]
    guide = Node("vln_tools", "bearing", trusting, AlongTheBearing, drone="low")
    return [*others, replace(searcher, settings=trusting), guide]


def _blindfold(vehicle: Any) -> None:
    sense = vehicle.sense

    def black(depth: bool = False) -> tuple[Pose, Shot]:
        pose, shot = sense(depth)
        return pose, shot._replace(image=0 * shot.image)

    vehicle.sense = black
