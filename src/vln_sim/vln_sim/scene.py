"""A world to fly in: its surfaces, what a drone would hit, and what it could see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from vln_core.frames import Floats, Matrix, Point
from vln_core.rasters import Raster
from vln_core.view import Pixels
from vln_sim.landmarks import Landmark
from vln_sim.objects import GroundObject
from vln_sim.rays import MISS, Indices, RayCaster

PLAIN, WINDOWS, GROUND = range(3)  # how a surface is patterned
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


class Surfaces(NamedTuple):
    """One row per triangle."""

    triangles: Floats
    colours: Floats  # already lit
    tangents: Floats  # the horizontal direction along a wall
    patterns: Indices
    instances: Indices  # 1 + the landmark's index; other objects follow; the ground is 0


class Weather(NamedTuple):
    zenith: Floats
    horizon: Floats
    haze: float  # the distance at which half of a colour is lost


@dataclass(eq=False)
class Scene:
    name: str
    reach: int  # it spans ±reach metres in x and y
    surfaces: Surfaces
    ground: Pixels  # a picture of that span, rows going north
    weather: Weather
    landmarks: list[Landmark]
    objects: Sequence[GroundObject] = ()  # their instances are the last ones

    @cached_property
    def object_instances(self) -> range:
        last = int(self.surfaces.instances[-1])
        return range(last + 1 - len(self.objects), last + 1)

    @cached_property
    def rays(self) -> RayCaster:
        return RayCaster(self.surfaces.triangles)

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
    def heights(self) -> Raster:
        """The highest surface in each square metre."""
        top = float(self.surfaces.triangles[..., 2].max()) + 1
        north, east = np.mgrid[-self.reach : self.reach, -self.reach : self.reach] + 0.5
        origins = np.stack([east.ravel(), north.ravel(), np.full(east.size, top)])
        distances, _ = self.rays.cast(origins, np.array([[0], [0], [-1]]))
        heights = np.maximum(top - distances.reshape(east.shape), 0)
        # A spire's tip can slip between the rays, but it is one of the vertices.
        vertices = self.surfaces.triangles.reshape(-1, 3)
        x, y, z = vertices[(abs(vertices[:, :2]) < self.reach - 1).all(axis=1)].T
        np.maximum.at(heights, ((y + self.reach).astype(int), (x + self.reach).astype(int)), z)
        return Raster(heights, -self.reach, -self.reach, 1.0)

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

    def visibility(self, position: Point) -> NDArray[np.float64]:
        """The share of each landmark's upper part that nothing else hides from `position`."""
        origin = np.array(position)[:, None]
        _, triangles = self.rays.cast(origin, self._sight_points - origin)
        seen = np.where(triangles == MISS, 0, self.surfaces.instances[triangles])
        own = 1 + np.arange(len(self.landmarks))[:, None]
        shares: NDArray[np.float64] = (seen.reshape(-1, SIGHT_LINES) == own).mean(axis=1)
        return shares

    @cached_property
    def _sight_points(self) -> Floats:
        points = []
        for instance in range(1, len(self.landmarks) + 1):
            triangles = self.surfaces.triangles[self.surfaces.instances == instance]
            # Three points within each face, so that even a pyramid's four faces give enough.
            inner = ((triangles + triangles.mean(axis=1, keepdims=True)) / 2).reshape(-1, 3)
            upper = inner[inner[:, 2] > 0.35 * triangles[..., 2].max()]
            points.append(upper[np.linspace(0, len(upper) - 1, SIGHT_LINES).astype(int)])
        return np.concatenate(points).T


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
