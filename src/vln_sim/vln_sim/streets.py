"""Street plans. Each is an array of segments: count × end × xy."""

import math

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Points = NDArray[np.float64]
HALF_WIDTH = 4.0


def _cuts(random: RandomState, reach: float) -> Points:
    cuts = np.cumsum(random.uniform(62, 100, 12)) - reach - 40
    return cuts[cuts < reach]


def grid(random: RandomState, reach: float) -> Points:
    avenues = [((x, -reach), (x, reach)) for x in _cuts(random, reach)]
    return np.array(avenues + [((-reach, y), (reach, y)) for y in _cuts(random, reach)])


def staggered(random: RandomState, reach: float) -> Points:
    rows = _cuts(random, reach)
    streets = [((-reach, y), (reach, y)) for y in rows]
    for south, north in zip([-reach, *rows], [*rows, reach], strict=True):
        slant = random.uniform(-20, 20)
        streets += [((x, south), (x + slant, north)) for x in _cuts(random, reach)]
    return np.array(streets)


def radial(random: RandomState, reach: float) -> Points:
    angles = np.linspace(0, math.tau, random.randint(7, 12) + 1) + random.uniform(0, 1)
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    radii = np.arange(45, 1.5 * reach, random.uniform(65, 85))
    rings = [radius * np.stack([spokes[:-1], spokes[1:]], axis=1) for radius in radii]
    return np.concatenate([*rings, np.stack([radii[0] * spokes, radii[-1] * spokes], axis=1)])


PLANS = (grid, staggered, radial)


def nearest(streets: Points, points: Points) -> tuple[Points, Points]:
    """Each point's distance from the nearest kerb, and that street's direction."""
    start, along = streets[:, 0], streets[:, 1] - streets[:, 0]
    dx, dy = points[:, :1] - start[:, 0], points[:, 1:] - start[:, 1]
    share = np.clip((dx * along[:, 0] + dy * along[:, 1]) / (along**2).sum(axis=1), 0, 1)
    squares = (dx - share * along[:, 0]) ** 2 + (dy - share * along[:, 1]) ** 2
    closest = along[squares.argmin(axis=1)]
    return np.sqrt(squares.min(axis=1)) - HALF_WIDTH, np.arctan2(closest[:, 1], closest[:, 0])
