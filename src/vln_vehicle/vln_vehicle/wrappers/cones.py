"""DJI's six obstacle distances. Each is the nearest thing somewhere within a cone."""

import math
from collections.abc import Mapping

import numpy as np

from vln_core.frames import Matrix, Pose
from vln_core.safety_messages import Obstacles, Sector
from vln_vehicle.ranging import FORGOTTEN, thinned, within

# An M350's vision sensors: yaw from the nose, half width, and lowest and highest elevation.
DJI_CONES = {
    side: tuple(map(math.radians, degrees))
    for side, degrees in {
        "front": (0, 32.5, -25, 25),
        "left": (90, 37.5, -30, 30),
        "back": (180, 32.5, -25, 25),
        "right": (-90, 37.5, -30, 30),
        "up": (0, 180, 65, 90),
        "down": (0, 180, -90, -65),
    }.items()
}
DJI_RANGE = 30.0
NEAR, GRAIN = 4.0, 0.3  # metres


class Cones:
    """There are gaps between the cones, so it remembers where near things may have slipped out."""

    def __init__(self) -> None:
        self._suspects = np.empty((0, 3))

    def read(self, stamp: float, pose: Pose, distances: Mapping[str, float]) -> Obstacles:
        """`distances` holds those of the sensors that work."""
        sectors = [
            Sector(pose.yaw + turn, half_width, lowest, highest, min(distances[side], DJI_RANGE))
            for side, (turn, half_width, lowest, highest) in DJI_CONES.items()
            if side in distances
        ]
        rims = [pose.position + _rim(each) for each in sectors if each.reach < NEAR]
        points = np.vstack([self._suspects, *rims])
        if len(points):
            points = points[thinned(points, GRAIN)]
            ranges = np.linalg.norm(offsets := points - pose.position, axis=1)
            cleared, hidden = ranges > FORGOTTEN, np.ones(len(points), bool)
            for sector in sectors:
                seen = within(sector, offsets)
                cleared |= seen & (ranges < sector.reach - GRAIN)
                hidden &= ~seen
            self._suspects, points = points[~cleared], points[hidden & ~cleared]
        return Obstacles(0, stamp, points.astype(np.float32), sectors)


def _rim(sector: Sector) -> Matrix:
    yaw, half_width, lowest, highest, reach = sector
    across, up = np.meshgrid(np.linspace(-1, 1, 9), np.linspace(0, 1, 5))
    edge = (abs(across) == 1) | (up == 0) | (up == 1)
    yaws, pitches = yaw + half_width * across[edge], lowest + (highest - lowest) * up[edge]
    level = np.cos(pitches)
    return reach * np.stack([level * np.cos(yaws), level * np.sin(yaws), np.sin(pitches)], axis=1)
