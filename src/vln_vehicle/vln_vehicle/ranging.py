"""Lidar and depth, each as what it says about obstacles."""

import math
from typing import Any

import numpy as np

from vln_core.frames import Matrix, angles_of
from vln_core.safety_messages import Obstacles, Sector
from vln_core.view import Shot
from vln_vehicle.link import Link

DEPTH_RANGE = 40.0
DEPTH_BLOCKS = 32  # across the picture; each keeps its nearest depth, so that thin things stay
NOTHING = np.empty((0, 3), np.float32)
FORGOTTEN = 5.0  # metres from a thing that no sensor sees any more


def within(sector: Sector, offsets: Any) -> Any:
    """Which of those directions from the vehicle it covers."""
    x, y, z = offsets.T
    across, up = np.arctan2(y, x) - sector.yaw, np.arctan2(z, np.hypot(x, y))
    beside = abs((across + math.pi) % math.tau - math.pi) > sector.half_width
    return ~beside & (sector.lowest <= up) & (up <= sector.highest)


def thinned(points: Any, grain: float) -> Any:
    """The numbers of one point in each cube of that side."""
    cells = np.floor(points / grain).astype(np.int64) @ (2**40, 2**20, 1)
    return np.unique(cells, return_index=True)[1]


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
