"""How a town looks: plainly coloured solids with windows, on a painted ground."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from vln_core.frames import Floats, Point
from vln_core.rasters import Raster
from vln_core.view import Pixels
from vln_sim.rays import MISS, Indices, RayCaster
from vln_sim.scene import SIGHT_LINES, SKY_DEPTH, Hits, Picture, Scene, Weather, misted, tops

PLAIN, WINDOWS, GROUND = range(3)  # how a surface is patterned


class Surfaces(NamedTuple):
    """One row per triangle."""

    triangles: Floats
    colours: Floats  # already lit
    tangents: Floats  # the horizontal direction along a wall
    patterns: Indices
    instances: Indices  # as in a `Picture`; the objects' are the last ones


@dataclass(eq=False)
class Town(Scene):
    surfaces: Surfaces
    ground: Pixels  # a picture of its span, rows going north

    @cached_property
    def object_instances(self) -> range:
        last = int(self.surfaces.instances[-1])
        return range(last + 1 - len(self.objects), last + 1)

    @cached_property
    def rays(self) -> RayCaster:
        return RayCaster(self.surfaces.triangles.reshape(-1, 3))

    @property
    def corners(self) -> Floats | None:
        # One pixel can change a search's whole course, and AeroDuo's scores were flown on rays.
        return None if self.objects else self.surfaces.triangles.reshape(-1, 3)

    @cached_property
    def heights(self) -> Raster:
        heights = tops(self.rays, self.surfaces.triangles.reshape(-1, 3), self.reach)
        return Raster(np.maximum(heights, 0), -self.reach, -self.reach, 1.0)

    def shade(self, hits: Hits, weather: Weather, pixel: float) -> Picture:
        return Picture(*_shade(*hits, *self.surfaces[1:], self.ground, self.reach, *weather))

    def visibility(self, position: Point) -> NDArray[np.float64]:
        origin = np.array(position)[:, None]
        _, triangles = self.rays.cast(origin, self._sight_points - origin)
        seen = np.where(triangles == MISS, 0, self.surfaces.instances[triangles])
        own = 1 + np.arange(len(self.landmarks))[:, None]
        return (seen.reshape(-1, SIGHT_LINES) == own).mean(axis=1)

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


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _shade(
    pixels: Indices, origin: Floats, directions: Floats, distances: Floats, triangles: Indices,
    colours: Floats, tangents: Floats, patterns: Indices, instances: Indices,
    ground: Pixels, reach: int, zenith: Floats, horizon: Floats, haze: float,
) -> tuple[Pixels, Floats, Indices]:  # fmt: skip
    rgb = np.empty((len(pixels), 3), np.uint8)
    depth, masks = np.empty(len(pixels), np.float32), np.empty(len(pixels), np.int32)
    scale = len(ground) / (2 * reach)
    for ray in range(len(pixels)):
        pixel, triangle, distance = np.uintp(pixels[ray]), np.uintp(triangles[ray]), distances[ray]
        if triangles[ray] == MISS:
            depth[pixel], masks[pixel] = SKY_DEPTH, MISS
            red, green, blue = zenith[0], zenith[1], zenith[2]
            mist = 1 / (1 + 5 * abs(directions[2, ray]))
        else:
            depth[pixel], masks[pixel] = distance, instances[triangle]
            red, green, blue = colours[triangle, 0], colours[triangle, 1], colours[triangle, 2]
            mist = distance / (distance + haze)
            x = origin[0] + distance * directions[0, ray]
            y = origin[1] + distance * directions[1, ray]
            if patterns[triangle] == GROUND and max(abs(x), abs(y)) < reach - 1:
                row, column = np.uint32((y + reach) * scale), np.uint32((x + reach) * scale)
                red, green = ground[row, column, 0], ground[row, column, 1]
                blue = ground[row, column, 2]
            elif patterns[triangle] == WINDOWS:
                along = (x * tangents[triangle, 0] + y * tangents[triangle, 1]) / 3.2
                storey = (origin[2] + distance * directions[2, ray]) / 3.6
                glass = along - np.floor(along) > 0.45 and storey - np.floor(storey) > 0.55
                # Far windows fade to their average, or they would alias.
                sharpness = min(1.0, max(0.0, 1.4 - distance / 110))
                tone = 1 - 0.6 * (sharpness * glass + (1 - sharpness) * 0.25)
                red, green, blue = red * tone, green * tone, blue * tone
        misted(rgb, pixel, (float(red), float(green), float(blue)), mist, horizon)
    return rgb, depth, masks
