"""An imported site as a scene, with the landmarks that its user has named."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from vln_core.frames import Floats, Point
from vln_core.rasters import Raster
from vln_core.sites import Place
from vln_sim.rays import Indices, RayCaster
from vln_sim.scene import SIGHT_LINES, Hits, Picture, Scene, Weather
from vln_sim.sites.mesh import Atlas, Mesh, shade

_ZENITH, _HORIZON = np.array([(88, 140, 215), (198, 216, 232)], np.float32)
DAYLIGHT = Weather(_ZENITH, _HORIZON, haze=2000.0)
WIDEST_BUILDING = 61  # metres; whatever is wider than this both ways counts as ground
STANDING = 2.5  # metres above the ground


def ground_under(tops: Floats) -> Floats:
    known = np.where(tops > -np.inf, tops, np.inf)
    lowest = ndimage.minimum_filter(known, WIDEST_BUILDING)
    opened = ndimage.maximum_filter(np.where(lowest < np.inf, lowest, -np.inf), WIDEST_BUILDING)
    return np.where(known < np.inf, np.minimum(opened, known), np.inf)


@dataclass(eq=False)
class Land:
    """What does not depend on the landmarks."""

    mesh: Mesh
    atlas: Atlas
    tops: Floats  # of each square metre; -inf outside the model

    @cached_property
    def rays(self) -> RayCaster:
        return RayCaster(self.mesh.vertices, self.mesh.faces)

    @cached_property
    def ground(self) -> Floats:
        return ground_under(self.tops)

    @cached_property
    def statures(self) -> Floats:
        return np.maximum(self.tops - self.ground, 0)


@dataclass(eq=False)
class Site(Scene):
    landmarks: Sequence[Place]
    land: Land

    @classmethod
    def on(cls, land: Land, name: str, landmarks: Sequence[Place] = ()) -> "Site":
        return cls(name, len(land.tops) // 2, DAYLIGHT, landmarks, (), land)

    def named(self, landmarks: Sequence[Place]) -> "Site":
        return replace(self, landmarks=landmarks)

    @property
    def rays(self) -> RayCaster:
        return self.land.rays

    @cached_property
    def heights(self) -> Raster:
        return Raster(np.nan_to_num(self.land.tops, neginf=0), -self.reach, -self.reach, 1.0)

    def level(self, x: float, y: float) -> float:
        return float(self.land.ground[self.heights.cell_at(x, y)])

    def shade(self, hits: Hits, weather: Weather, pixel: float) -> Picture:
        return shade(*hits, *self.land.mesh, *self.land.atlas, *self._plots, *weather, pixel)

    def visibility(self, position: Point) -> NDArray[np.float64]:
        """A landmark is whatever stands within its radius, so a ray need only get that far."""
        origin, (points, circles) = np.array(position)[:, None], self._sight_points
        shares = self.rays.cast(origin, points - origin)[0].clip(max=1)
        x, y, _ = origin + shares * (points - origin)
        reached = np.hypot(x - circles[0], y - circles[1]) <= circles[2] + 1
        return reached.reshape(-1, SIGHT_LINES).mean(axis=1)

    def cells_within(self, x: float, y: float, radius: float) -> tuple[Any, ...]:
        """Their rows and columns."""
        middle, span = self.heights.cell_at(x, y), math.ceil(radius)
        around = np.mgrid[-span : span + 1, -span : span + 1]
        cells = around[:, np.hypot(*around) <= radius] + np.array(middle)[:, None]
        return tuple(cells.clip(0, 2 * self.reach - 1))

    @cached_property
    def _plots(self) -> tuple[Indices, Floats]:
        owners, bases = np.zeros(self.land.tops.shape, np.int32), [0.0]
        for number, place in enumerate(self.landmarks, 1):
            owners[cells := self.cells_within(place.x, place.y, place.radius + 1)] = number
            flat = self.land.statures[cells].max() < STANDING  # a pond, or a pitch
            bases.append(-np.inf if flat else self.level(place.x, place.y) + 1.5)
        return owners, np.array(bases, np.float32)

    @cached_property
    def _sight_points(self) -> tuple[Any, Any]:
        points, circles = [np.empty((0, 3))], [np.empty((0, 3))]
        for place in self.landmarks:
            cells = self.cells_within(place.x, place.y, place.radius)
            statures = self.land.statures[cells]
            tall = (statures >= statures.max() / 2).nonzero()[0]
            tall = tall[np.linspace(0, len(tall) - 1, SIGHT_LINES).astype(int)]
            below = statures[tall] * np.resize([0.1, 0.25, 0.4, 0.55], SIGHT_LINES)
            z = self.heights.values[cells][tall] - below + 0.3
            points.append(np.column_stack([self.heights.points(np.transpose(cells)[tall]), z]))
            circles.append(np.tile([place.x, place.y, place.radius], (SIGHT_LINES, 1)))
        return np.concatenate(points).T, np.concatenate(circles).T
