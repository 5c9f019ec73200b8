"""The ranger: obstacles for the supervisor at all times, and lidar clouds for a mission."""

import math
from collections import deque

import numpy as np

from vln_core.component import Component, Inputs
from vln_core.frames import Floats
from vln_core.messages import Cloud, Message, Motion, Outcome
from vln_core.safety_messages import Obstacles, Sector
from vln_core.vehicle import Multirotor, Ranging
from vln_vehicle.link import Linked
from vln_vehicle.ranging import FORGOTTEN, NOTHING, thinned, within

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
        self._unseen = NOTHING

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
            kept = thinned(points, GRAIN)
            points, squares = points[kept], squares[kept]
        sectors = [sector for scan in scans.values() for sector in scan.sectors]
        known = np.vstack([points, *self._earlier, self._unseen])
        if len(self._earlier) == self._earlier.maxlen and settings.guards != ["distances"]:
            self._keep_unseen(self._earlier[0], motion, sectors)
        self._earlier.append(points[np.argsort(squares)[:NEAREST]])
        return Obstacles(0, min(scan.stamp for scan in scans.values()), known, sectors)

    def _keep_unseen(self, oldest: Floats, motion: Motion, sectors: list[Sector]) -> None:
        """Waiting does not remove a roof below the lidar. Only looking, or leaving, does."""
        points = np.vstack([self._unseen, oldest])
        offsets = points - motion.pose.position
        kept = (offsets**2).sum(axis=1) < FORGOTTEN**2
        for sector in sectors if kept.any() else ():
            kept &= ~within(sector, offsets)
        self._unseen = points[kept][thinned(points[kept], 2 * GRAIN)]
