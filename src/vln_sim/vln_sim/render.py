"""A pinhole camera: colour, depth and instance masks in one pass."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from vln_core.frames import Floats, Pose, rotation_of
from vln_core.view import Pixels, View, pixel_rays
from vln_sim.projection import project
from vln_sim.rays import Indices
from vln_sim.scene import Hits, Picture, Scene, Weather

_TILE = 4  # a packet of rays is a square of pixels, so that its rays stay together
_FAR_ABOVE = 100  # times a map's span: from there, nothing leans by more than 0.5% of its height


def render(scene: Scene, pose: Pose, view: View, pitch: float = 0, roll: float = 0) -> Picture:
    if not scene.window:
        return _draw(scene, pose, view, pitch, roll, scene.weather)
    # The survey's cubes give only the depth and the masks, for which a quarter of the rays do.
    half = View(width=-(-view.width // 2), height=-(-view.height // 2), fov=view.fov)
    planes: Any = _draw(scene, pose, half, pitch, roll, scene.weather)
    picture = Picture(*(p.repeat(2, 0).repeat(2, 1)[: view.height, : view.width] for p in planes))
    scene.window(picture.rgb, pose, view, pitch)
    return picture


def _draw(
    scene: Scene, pose: Pose, view: View, pitch: float, roll: float, weather: Weather
) -> Picture:
    corners = scene.corners
    pixels, rays = _rays(view, _TILE if corners is None else 1)
    rotation, origin = rotation_of(pose.yaw, pitch, roll), np.array(pose.position, np.float32)
    directions = rotation.astype(np.float32) @ rays
    pixel = 2 * math.tan(math.radians(view.fov) / 2) / view.width
    seen: Any
    if corners is None:
        seen = scene.rays.cast(origin[:, None], directions)
    else:
        across, down = (view.width - 1) / 2, (view.height - 1) / 2
        to_pixels = np.array([[across, -1 / pixel, 0], [down, 0, -1 / pixel], [1, 0, 0]])
        camera = origin.astype(float), to_pixels @ rotation.T, view.height, view.width
        seen = map(np.ravel, project(corners, *camera))
    hits = Hits(pixels, origin, directions, *seen)
    rgb, depth, instances = scene.shade(hits, weather, pixel)
    shape = (view.height, view.width)
    return Picture(rgb.reshape(*shape, 3), depth.reshape(shape), instances.reshape(shape))


def top_view(scene: Scene, x: float, y: float, span: float, size: int) -> Pixels:
    """A square map of `span` metres around a point, seen from straight above, with north up."""
    view = View(width=size, height=size, fov=math.degrees(2 * math.atan(0.5 / _FAR_ABOVE)))
    above, clear = Pose(x, y, _FAR_ABOVE * span, math.pi / 2), scene.weather._replace(haze=1e12)
    return _draw(scene, above, view, math.pi / 2, 0, clear).rgb


def ray_lengths(view: View) -> Floats:
    """Per pixel, the factor from depth along the optical axis to distance along the ray."""
    return np.linalg.norm(pixel_rays(view.height, view.width, view.fov), axis=2).astype(np.float32)


@lru_cache(maxsize=8)
def _rays(view: View, tile: int) -> tuple[Indices, Floats]:
    """Pixel numbers in tile order, and their directions in the body frame."""
    rows, columns = np.indices((view.height, view.width)).reshape(2, -1)
    pixels = np.lexsort((columns // tile, rows // tile))
    rays = pixel_rays(view.height, view.width, view.fov).reshape(-1, 3)[pixels].T
    return pixels.astype(np.int32), rays.astype(np.float32, order="C")
