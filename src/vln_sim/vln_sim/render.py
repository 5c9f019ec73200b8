"""A pinhole camera: colour, depth and instance masks in one pass."""

import math
from typing import Any

import numpy as np

from vln_core.frames import Floats, Pose, rotation_of
from vln_core.view import Pixels, View, pixel_rays
from vln_sim.scene import Picture, Scene, Weather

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
    pixel = 2 * math.tan(math.radians(view.fov) / 2) / view.width
    left, up = pixel * (view.width - 1) / 2, pixel * (view.height - 1) / 2
    to_rays = rotation_of(pose.yaw, pitch, roll) @ [[0, 0, 1], [-pixel, 0, left], [0, -pixel, up]]
    hits = scene.look(np.array(pose.position, float), to_rays, view.height, view.width)
    return scene.shade(hits, weather, pixel)


def top_view(scene: Scene, x: float, y: float, span: float, size: int) -> Pixels:
    """A square map of `span` metres around a point, seen from straight above, with north up."""
    view = View(width=size, height=size, fov=math.degrees(2 * math.atan(0.5 / _FAR_ABOVE)))
    above, clear = Pose(x, y, _FAR_ABOVE * span, math.pi / 2), scene.weather._replace(haze=1e12)
    return _draw(scene, above, view, math.pi / 2, 0, clear).rgb


def ray_lengths(view: View) -> Floats:
    """Per pixel, the factor from depth along the optical axis to distance along the ray."""
    return np.linalg.norm(pixel_rays(view.height, view.width, view.fov), axis=2).astype(np.float32)
