"""Obstacle fields for the navigator: posts and blocks between a start and a goal, with a lidar.

They are analytic, so that hundreds can be stepped at once.
"""

import math

import numpy as np
from numba import njit
from numpy.random import RandomState

from vln_core.frames import Floats, Matrix

FIRST_UNSEEN = 2**31  # training draws its seeds below this
MOST = 160  # obstacles; each is x, y, half length, half width (0 for a post), yaw, height
LENGTH, WIDTH = 44.0, 40.0
LOWEST, HIGHEST = 0.8, 9.0  # leaving this band counts as a collision
LIDAR_RANGE = 12.0
DT = 0.1
ARRIVED = 1.5  # metres from the goal
PATIENCE = 3.0  # times the straight flight's duration
_AZIMUTHS = np.arange(120) * math.tau / 120
_COS, _SIN = np.cos(_AZIMUTHS), np.sin(_AZIMUTHS)
_SLOPES = np.tan(np.radians([-10.0, 0, 10, 20]))


def field(seed: int) -> tuple[Matrix, Matrix, Matrix]:
    """Its obstacles, start and goal. Unused rows of obstacles have no size."""
    return _field(RandomState(seed).random_sample((MOST + 1, 7)))


@njit(cache=True)
def _field(draws: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    blocks, posts = int(draws[-1, 0] * 9), int((0.1 + 0.9 * draws[-1, 1]) * (MOST - 9))
    turn = draws[-1, 2] * math.tau
    along, across = (
        np.array([math.cos(turn), math.sin(turn)]),
        np.array([-math.sin(turn), math.cos(turn)]),
    )
    start = np.array([0, 0, 2.5 + 4 * draws[-1, 3]])
    goal = np.array([LENGTH * along[0], LENGTH * along[1], 2.5 + 4 * draws[-1, 4]])
    obstacles, count = np.zeros((MOST, 6)), 0
    for number in range(blocks + posts):
        a, b, size, shape, yaw, height, _ = draws[number]
        x, y = a * LENGTH * along + (b - 0.5) * WIDTH * across
        half, other = (1 + 7 * size, 1 + 4 * shape) if number < blocks else (0.2 + size**2, 0.0)
        obstacles[count] = x, y, half, other, yaw * math.pi, 5 + 20 * height
        own = obstacles[count : count + 1]
        # Gaps are at least as wide as a drone can pass, and both ends are clear.
        apart = gap(obstacles[:count], np.array([x, y, 0.0])) - math.hypot(half, other)
        count += (
            apart > 1.8 and min(gap(own, start * 0), gap(own, goal * np.array([1, 1, 0]))) > 2.5
        )
    obstacles[count:] = 0
    return obstacles, start, goal


@njit(cache=True, nogil=True, fastmath=True)
def gap(obstacles: Matrix, point: Matrix) -> float:
    """The distance from a point to the nearest obstacle."""
    least = 1e9
    for index in range(len(obstacles)):
        x, y, half, other, yaw, height = obstacles[index]
        if not half:
            break
        dx, dy = point[0] - x, point[1] - y
        if other:
            cos, sin = math.cos(yaw), math.sin(yaw)
            u, v = abs(cos * dx + sin * dy) - half, abs(cos * dy - sin * dx) - other
            level = math.sqrt(max(u, 0) ** 2 + max(v, 0) ** 2)
        else:
            level = max(math.sqrt(dx * dx + dy * dy) - half, 0)
        least = min(least, math.sqrt(level**2 + max(point[2] - height, 0) ** 2))
    return least


@njit(cache=True, nogil=True)
def collides(obstacles: Matrix, start: Matrix, end: Matrix, radius: float) -> bool:
    nearest = min(gap(obstacles, end), gap(obstacles, (start + end) / 2))
    return nearest < radius or not LOWEST < end[2] < HIGHEST


@njit(cache=True, nogil=True, fastmath=True)
def scan(obstacles: Matrix, point: Matrix) -> Floats:
    """The lidar's points, relative to `point`."""
    beams = len(_AZIMUTHS)
    level = np.full((beams, len(_SLOPES)), LIDAR_RANGE)
    level[:, 0] = min(LIDAR_RANGE, point[2] / -_SLOPES[0])  # the ground
    for index in range(len(obstacles)):
        x, y, half, other, yaw, height = obstacles[index]
        if not half:
            break
        dx, dy = x - point[0], y - point[1]
        apart, bound = math.sqrt(dx * dx + dy * dy), math.sqrt(half * half + other * other)
        if apart - bound > LIDAR_RANGE:
            continue
        middle = math.atan2(dy, dx) / math.tau * beams
        spread = math.asin(bound / apart) / math.tau * beams if apart > bound else beams / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        for number in range(math.ceil(middle - spread), math.floor(middle + spread) + 1):
            beam = number % beams
            u, v = _COS[beam], _SIN[beam]
            if other:
                ox, oy = cos * dx + sin * dy, cos * dy - sin * dx
                u, v = cos * u + sin * v + 1e-9, cos * v - sin * u + 1e-9
                hit = max(ox / u - half / abs(u), oy / v - other / abs(v))
                if hit > min(ox / u + half / abs(u), oy / v + other / abs(v)):
                    continue
            else:
                hit = dx * u + dy * v - math.sqrt(max(half * half - (dx * v - dy * u) ** 2, 0))
            for row in range(len(_SLOPES)):
                if 0 < hit < level[beam, row] and point[2] + hit * _SLOPES[row] < height:
                    level[beam, row] = hit
    points, count = np.empty((level.size, 3), np.float32), 0
    for beam in range(beams):
        for row in range(len(_SLOPES)):
            hit = level[beam, row]
            if hit < LIDAR_RANGE:
                points[count] = hit * _COS[beam], hit * _SIN[beam], hit * _SLOPES[row]
                count += 1
    return points[:count]
