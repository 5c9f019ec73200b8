"""Lidar, depth and DJI's six distances, each as what it says about obstacles."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from vln_core.frames import Matrix, angles_of
from vln_core.safety_messages import Obstacles, Sector
from vln_core.view import Shot
from vln_vehicle.link import Link

DEPTH_RANGE = 40.0
DEPTH_BLOCKS = 32  # across the picture; each keeps its nearest depth, so that thin things stay
NOTHING = np.empty((0, 3), np.float32)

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


def from_lidar(stamp: float, points: Any, position: Any, rotation: Matrix, link: Link) -> Obstacles:
    """`points` are on the sensor's own axes. A scan with no returns vouches for nothing."""
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]  # misses may be zeros
    half = math.radians(link.lidar_fov) / 2
    sectors = [Sector(0.0, math.pi, -half, half, link.lidar_range)] if len(points) else []
    return Obstacles(0, stamp, (points @ rotation.T + position).astype(np.float32), sectors)


def from_depth(stamp: float, shot: Shot) -> Obstacles:
    assert shot.depth is not None
    (rows, columns), side = shot.depth.shape, math.ceil(shot.depth.shape[1] / DEPTH_BLOCKS)
    tops, lefts = np.arange(0, rows, side), np.arange(0, columns, side)
    depth = np.fmin.reduceat(np.fmin.reduceat(shot.depth, tops), lefts, axis=1)
    if not (depth > 0).all():  # a blind patch could hide anything
        return Obstacles(0, stamp, NOTHING, [])
    focal = shot.focal * columns / shot.image.shape[1]
    row, column = np.nonzero(depth < DEPTH_RANGE)
    left, up = (columns - side) / 2 - lefts[column], (rows - side) / 2 - tops[row]
    rays = np.stack([np.ones(len(row)), left / focal, up / focal], axis=1)
    points = (rays * depth[row, column, None]) @ shot.rotation.T + shot.position
    (yaw, pitch), half = angles_of(shot.rotation), math.atan(rows / 2 / focal)
    sector = Sector(yaw, math.radians(shot.fov) / 2, -pitch - half, half - pitch, DEPTH_RANGE)
    return Obstacles(0, stamp, points.astype(np.float32), [sector])


def from_distances(stamp: float, yaw: float, distances: Mapping[str, float]) -> Obstacles:
    """`distances` holds those of the sensors that work."""
    sectors = [
        Sector(yaw + turn, half_width, lowest, highest, min(distances[side], DJI_RANGE))
        for side, (turn, half_width, lowest, highest) in DJI_CONES.items()
        if side in distances
    ]
    return Obstacles(0, stamp, NOTHING, sectors)
