"""A pinhole camera: colour, depth and instance masks in one pass."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from vln_core.frames import Floats, Pose, rotation_of
from vln_core.view import Pixels, View
from vln_sim.rays import MISS, Indices
from vln_sim.scene import GROUND, WINDOWS, Scene

SKY_DEPTH = 65504.0  # the largest float16, which AirSim's depth passes through
_TILE = 4  # a packet of rays is a square of pixels, so that its rays stay together


class Picture(NamedTuple):
    rgb: Pixels
    depth: Floats  # along the optical axis
    instances: Indices  # as in `Surfaces`; the sky is -1


def render(scene: Scene, pose: Pose, view: View, pitch: float = 0, roll: float = 0) -> Picture:
    pixels, rays = _rays(view)
    directions = rotation_of(pose.yaw, pitch, roll).astype(np.float32) @ rays
    origin = np.array(pose.position, np.float32)
    hits = scene.rays.cast(origin[:, None], directions)
    rgb, depth, instances = _shade(
        pixels, origin, directions, *hits, *scene.surfaces[1:], scene.ground, scene.reach,
        *scene.weather,
    )  # fmt: skip
    shape = (view.height, view.width)
    return Picture(rgb.reshape(*shape, 3), depth.reshape(shape), instances.reshape(shape))


def top_view(scene: Scene, x: float, y: float, span: float, size: int) -> Pixels:
    """A square map of `span` metres around a point, seen from straight above, with north up."""
    south, east = ((np.indices((size, size)) + 0.5) / size - 0.5).reshape(2, -1) * span
    origins = np.stack([x + east, y - south, np.full(size * size, 1000)])
    _, triangles = scene.rays.cast(origins, np.array([[0], [0], [-1]]))
    rgb = scene.surfaces.colours[triangles].astype(np.uint8)
    painted = (scene.surfaces.patterns[triangles] == GROUND) & (abs(origins[:2]) < scene.reach).all(
        0
    )
    columns, rows = (origins[:2, painted] / scene.reach + 1) / 2 * len(scene.ground)
    rgb[painted] = scene.ground[rows.astype(int), columns.astype(int)]
    return rgb.reshape(size, size, 3)


def ray_lengths(view: View) -> Floats:
    """Per pixel, the factor from depth along the optical axis to distance along the ray."""
    pixels, rays = _rays(view)
    lengths: Floats = np.linalg.norm(rays, axis=0)[np.argsort(pixels)]
    return lengths.reshape(view.height, view.width)


@lru_cache(maxsize=8)
def _rays(view: View) -> tuple[Indices, Floats]:
    """Pixel numbers in tile order, and their directions in the body frame."""
    rows, columns = np.indices((view.height, view.width)).reshape(2, -1)
    pixels = np.lexsort((columns // _TILE, rows // _TILE))
    focal = view.width / 2 / math.tan(math.radians(view.fov) / 2)
    left, up = (view.width - 1) / 2 - columns[pixels], (view.height - 1) / 2 - rows[pixels]
    rays = np.stack([np.ones(len(pixels)), left / focal, up / focal])
    return pixels.astype(np.int32), rays.astype(np.float32)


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
        pixel, triangle, distance = pixels[ray], triangles[ray], distances[ray]
        if triangle == MISS:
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
                row, column = int((y + reach) * scale), int((x + reach) * scale)
                red, green = ground[row, column, 0], ground[row, column, 1]
                blue = ground[row, column, 2]
            elif patterns[triangle] == WINDOWS:
                along = (x * tangents[triangle, 0] + y * tangents[triangle, 1]) / 3.2
                storey = (origin[2] + distance * directions[2, ray]) / 3.6
                glass = along - math.floor(along) > 0.45 and storey - math.floor(storey) > 0.55
                # Far windows fade to their average, or they would alias.
                sharpness = min(1.0, max(0.0, 1.4 - distance / 110))
                tone = 1 - 0.6 * (sharpness * glass + (1 - sharpness) * 0.25)
                red, green, blue = red * tone, green * tone, blue * tone
        rgb[pixel, 0] = red + mist * (horizon[0] - red)
        rgb[pixel, 1] = green + mist * (horizon[1] - green)
        rgb[pixel, 2] = blue + mist * (horizon[2] - blue)
    return rgb, depth, masks
