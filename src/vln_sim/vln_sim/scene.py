"""A world to fly in: its surfaces, what a drone would hit, and what it could see."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from vln_core.frames import Floats, Matrix, Point, Pose
from vln_core.rasters import Raster
from vln_core.view import Pixels, View
from vln_sim.landmarks import Mark
from vln_sim.objects import GroundObject
from vln_sim.rays import Indices, RayCaster

SKY_DEPTH = 65504.0  # the largest float16, which AirSim's depth passes through
DRONE_RADIUS = 0.6
CLEARANCE = 3  # metres that a careful pilot keeps from everything
SIGHT_LINES = 16  # rays per landmark in a visibility test

# Parallel rays that stand for the drone's sphere: its leading point and two rings around it.
_RINGS = [(0.0, 0.0)] + [
    (radius * math.cos(angle), radius * math.sin(angle))
    for radius, count in [(0.55 * DRONE_RADIUS, 5), (DRONE_RADIUS, 10)]
    for angle in np.arange(count) * math.tau / count
]
_ACROSS, _NO_LENGTH = np.array(_RINGS).T.copy(), 1e-6
_LEAD = np.sqrt(np.maximum(DRONE_RADIUS**2 - (_ACROSS**2).sum(axis=0), 0))


class Hits(NamedTuple):
    """A camera's rays, in the order that they were cast."""

    pixels: Indices
    origin: Floats
    directions: Floats
    distances: Floats
    triangles: Indices


class Picture(NamedTuple):
    rgb: Pixels
    depth: Floats  # along the optical axis
    instances: Indices  # 1 + the landmark's index; other things follow; the ground 0, the sky -1


class Weather(NamedTuple):
    zenith: Floats
    horizon: Floats
    haze: float  # the distance at which half of a colour is lost


@dataclass(eq=False)
class Scene:
    name: str
    reach: int  # it spans ±reach metres in x and y
    weather: Weather
    landmarks: Sequence[Mark]
    objects: Sequence[GroundObject]
    # Paints over a picture with another simulator's.
    window: Callable[[Pixels, Pose, View, float], None] | None = field(default=None, init=False)

    @property
    def rays(self) -> RayCaster:
        raise NotImplementedError

    @property
    def corners(self) -> Floats | None:
        """Of its triangles, if a camera should project those in place of casting rays."""
        return None

    @property
    def heights(self) -> Raster:
        """The highest surface in each square metre."""
        raise NotImplementedError

    def shade(self, hits: Hits, weather: Weather, pixel: float) -> Picture:
        """With its pixels in one row. `pixel` is the angle that each spans."""
        raise NotImplementedError

    def visibility(self, position: Point) -> NDArray[np.float64]:
        """The share of each landmark's upper part that nothing else hides from `position`."""
        raise NotImplementedError

    def level(self, x: float, y: float) -> float:
        """The ground's altitude, and infinity where it is not known."""
        return 0.0

    def contact(self, start: Point, end: Point) -> Point | None:
        """Where the drone first touches something on a straight flight, if it does."""
        length = math.dist(start, end)
        [free] = self.free_runs(np.array([start, end], float)).tolist()
        if free >= length:
            return None
        along = (np.array(end) - start) / length
        x, y, z = (start + along * max(0.0, free - 0.05)).tolist()  # stop just short of the wall
        return x, y, z

    def first_contact(self, path: Matrix) -> int | None:
        """The point of a path after which the drone first touches something, if it does."""
        touched = (self.free_runs(path) < np.inf).nonzero()[0]
        return int(touched[0]) if len(touched) else None

    def free_runs(self, path: Matrix) -> Matrix:
        """For each of a path's stretches, the metres flown before a contact, or infinity."""
        origins, directions, lengths = _sweeps(path)
        return _free_runs(self.rays.cast(origins, directions)[0], lengths)

    @cached_property
    def safe_altitudes(self) -> Floats:
        """For each square metre, the lowest altitude that keeps `CLEARANCE` from everything."""
        disc = np.hypot(*np.mgrid[-CLEARANCE : CLEARANCE + 1, -CLEARANCE : CLEARANCE + 1])
        widened: Floats = ndimage.maximum_filter(
            self.heights.values, footprint=disc <= CLEARANCE + 0.3
        )
        return widened + np.float32(CLEARANCE / 2)

    def is_open(self, position: Point) -> bool:
        """Whether it lies within the scene and clear of everything."""
        x, y, z = position
        inside = max(abs(x), abs(y)) < self.reach
        return inside and bool(z >= self.safe_altitudes[int(y + self.reach), int(x + self.reach)])


def tops(rays: RayCaster, vertices: Floats, reach: int) -> Floats:
    """The highest surface in each square metre, with rows going north; -inf where there is none."""
    top = float(vertices[:, 2].max()) + 1
    north, east = np.mgrid[-reach:reach, -reach:reach].astype(np.float32) + 0.5
    origins = np.stack([east.ravel(), north.ravel(), np.full(east.size, top, np.float32)])
    heights = top - rays.cast(origins, np.array([[0], [0], [-1]]))[0].reshape(east.shape)
    # A spire's tip can slip between the rays, but it is one of the vertices.
    x, y, z = vertices[(abs(vertices[:, :2]) < reach - 1).all(axis=1)].T
    np.maximum.at(heights, ((y + reach).astype(int), (x + reach).astype(int)), z)
    return heights


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def misted(rgb: Pixels, pixel: int, colour: Point, mist: float, horizon: Floats) -> None:
    for channel in range(3):
        rgb[pixel, channel] = colour[channel] + mist * (horizon[channel] - colour[channel])


@njit(cache=True, nogil=True)
def _sweeps(path: Matrix) -> tuple[Floats, Floats, Matrix]:
    """The rays along each stretch that has a length, and every stretch's length."""
    lengths, count = np.empty(len(path) - 1), 0
    rays = np.empty((6, len(lengths) * len(_LEAD)), np.float32)
    for stretch in range(len(lengths)):
        a, b = path[stretch], path[stretch + 1]
        x, y, z = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        lengths[stretch] = length = math.sqrt(x * x + y * y + z * z)
        if length < _NO_LENGTH:
            continue
        x, y, z = along = x / length, y / length, z / length
        level = math.hypot(x, y)
        side = (-y / level, x / level, 0.0) if level > 1e-6 else (1.0, 0.0, 0.0)
        over = -z * side[1], z * side[0], x * side[1] - y * side[0]
        for ray in range(len(_LEAD)):
            for axis in range(3):
                offset = side[axis] * _ACROSS[0, ray] + over[axis] * _ACROSS[1, ray]
                rays[axis, count], rays[3 + axis, count] = a[axis] + offset, along[axis]
            count += 1
    return rays[:3, :count].copy(), rays[3:, :count].copy(), lengths


@njit(cache=True, nogil=True)
def _free_runs(distances: Floats, lengths: Matrix) -> Matrix:
    runs, count = np.full(len(lengths), np.inf), 0
    for stretch, length in enumerate(lengths):
        for ray in range(len(_LEAD) if length >= _NO_LENGTH else 0):
            if distances[count] - _LEAD[ray] < length:
                runs[stretch] = min(runs[stretch], distances[count] - _LEAD[ray])
            count += 1
    return runs
