"""Evaluating AeroDuo, and the single-drone baseline, on search episodes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from random import Random

from aeroduo.graph import DRONES, Dual
from aeroduo_high.bearing import stated_yaw
from aeroduo_low.searcher import SearcherSettings
from vln_core.component import Component, Inputs
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.graph import Graph, Node
from vln_core.local import Clock, LocalRunner
from vln_core.mission import Mission
from vln_core.search_messages import Request, Waypoints
from vln_core.view import Shot
from vln_sim.multirotor import HighMultirotor, SimMultirotor
from vln_sim.searches import FARTHEST
from vln_sim.town import search_town, town_of
from vln_tools.evaluate.trial import Flyer, Trial, check_instructions
from vln_vehicle.airsim.vehicle import AirSimSettings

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
    pair = Pair(trial)
    return lambda episode, instruction: pair.runner.fly(pair.place(episode, instruction))


class Pair:
    """The dual graph in this process, with both drones and an imperfect link."""

    def __init__(self, trial: Trial) -> None:
        self._trial, self._numbers, self._clock = trial, count(1), Clock()
        self._settings = Dual.embedded(trial.arguments)
        nodes = self._settings.drones(AirSimSettings())
        drones = DRONES[:1] if trial.agent == "bearing" else DRONES
        if trial.agent == "bearing":
            # It has no plan to judge detections by, so it trusts every one.
            trusting = SearcherSettings(low_altitude=self._settings.low_altitude, trust=1e6)
            nodes = [replace(n, settings=trusting) if n.name == "searcher" else n for n in nodes]
            guide = Node("vln_tools", "bearing", trusting, AlongTheBearing, drone="low")
            nodes = [*(node for node in nodes if node.drone == "low"), guide]
        anywhere = search_town(0), Pose(0, 0, 100, 0), self._clock
        self.vehicles = {"low": SimMultirotor(*anywhere), "high": HighMultirotor(*anywhere)}
        for vehicle in self.vehicles.values() if trial.control == "blind" else ():
            _blindfold(vehicle)
        streams = ("multirotor", "video", "lidar")
        given = {f"{drone}/{name}": self.vehicles[drone] for drone in DRONES for name in streams}
        self.runner = LocalRunner(Graph(nodes, drones=drones), given, self._clock, self._radio)

    def place(self, episode: Episode, instruction: str) -> Mission:
        scene, (x, y, _, _) = town_of(episode.scene), episode.start
        self._clock.now, self._random = 0.0, Random(episode.id)
        self.vehicles["low"].place(scene, episode.start)
        self.vehicles["high"].place(scene, Pose(x, y, self._settings.high_altitude, math.pi / 2))
        return Mission(next(self._numbers), instruction)

    def _radio(self) -> list[float]:
        return [] if self._random.random() < self._trial.link_loss else [self._trial.link_delay]


def _blindfold(vehicle: SimMultirotor) -> None:
    shoot = vehicle.shoot

    def black(depth: bool) -> Shot:
        shot = shoot(depth)
        return shot._replace(image=0 * shot.image)

    vehicle.shoot = black  # type: ignore[method-assign]
