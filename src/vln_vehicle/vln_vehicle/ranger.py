"""The ranger: obstacles for the supervisor at all times, and lidar clouds for a mission."""

import math
from collections import deque

import numpy as np

from vln_core.component import Component, Inputs
from vln_core.frames import Floats
from vln_core.messages import Cloud, Message, Motion, Outcome
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Multirotor, Ranging
from vln_vehicle.link import Linked

# An edge can slip between a lidar's beams or out of a camera's view, so some points are kept.
REMEMBERED, NEAREST = 3.0, 12  # seconds, and the points of each scan
DENSE, GRAIN = 3000, 0.15  # of more points than this, one in each cube of that side is enough


class RangerSettings(Linked):
    guards: list[Ranging] = []
    """The sensors that the supervisor stops by."""
    near: float = 0.0
    """Nearer points are the vehicle's own legs and propellers."""
    far: float = 20.0
    """Farther ones cannot slow it."""
    cloud_rate: float = 0.0


class Ranger(Component):
    Settings = RangerSettings
    inputs, triggers, outputs = (Motion, Outcome), (), (Obstacles, Cloud)
    senses = True
    always = True

    def __init__(self, settings: RangerSettings, given: Multirotor) -> None:
        self._settings, self._vehicle, self._sent = settings, given, -math.inf
        self.rate = settings.link.rate
        self._earlier = deque[Floats](maxlen=round(REMEMBERED * self.rate))

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        settings, outputs = self._settings, list[Message]()
        scans = {sensor: self._vehicle.scan(now, sensor) for sensor in settings.guards}
        if scans and (motion := inputs.get(Motion)):
            outputs.append(self._merged(scans, motion))
        due = settings.cloud_rate and now - self._sent > 1 / settings.cloud_rate - 0.5 / self.rate
        if due and inputs.mission and not inputs.get(Outcome):
            scan = scans.get("lidar") or self._vehicle.scan(now, "lidar")
            if scan.stamp > self._sent:
                self._sent = scan.stamp
                outputs.append(Cloud(inputs.mission, scan.points))
        return outputs

    def _merged(self, scans: dict[Ranging, Obstacles], motion: Motion) -> Obstacles:
        # A lidar sees where things are, and DJI's distances only suspect it.
        points, settings = (scans.get("lidar") or next(iter(scans.values()))).points, self._settings
        squares = ((points - np.array(motion.pose.position, np.float32)) ** 2).sum(axis=1)
        matter = (squares > settings.near**2) & (squares < settings.far**2)
        points, squares = points[matter], squares[matter]
        if len(points) > DENSE:
            cells = np.floor(points / GRAIN).astype(np.int64) @ (1, 2**20, 2**40)
            _, kept = np.unique(cells, return_index=True)
            points, squares = points[kept], squares[kept]
        known = np.vstack([points, *self._earlier])
        self._earlier.append(points[np.argsort(squares)[:NEAREST]])
        sectors = [sector for scan in scans.values() for sector in scan.sectors]
        return Obstacles(0, min(scan.stamp for scan in scans.values()), known, sectors)
