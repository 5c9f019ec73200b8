"""A training frame, and what the simulator knows about it. Labels feed losses, never the model."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from lightvln_node.presets import ModelConfig
from vln_core.frames import Pose
from vln_core.view import Pixels, View
from vln_sim.expert import Target
from vln_sim.rays import Floats, Indices
from vln_sim.render import Picture, render
from vln_sim.scene import Scene

CAMERA_WIDTH = 224
RESIZED_SHARE = 0.3  # of frames; the rest are rendered at the model's size, which is quicker
FARTHEST = 200.0  # patch labels stop here, where a landmark is a few pixels
FULL_COVER = 0.15  # the share of a patch at which a landmark counts as surely in it


class Sight(NamedTuple):
    frame: Pixels
    mask: Floats  # per patch, how surely the target is in it
    target: Floats  # visible or not, the logarithm of the distance left, and the bearing


def observe(scene: Scene, pose: Pose, target: Target, config: ModelConfig, resized: bool) -> Sight:
    picture = look(scene, pose, config.view, resized)
    mask = patch_labels(scene, picture, config.grid)[0][scene.landmarks.index(target.landmark)]
    bearing = pose.bearing(target.landmark.x, target.landmark.y)
    facts = mask.any(), math.log(max(target.remaining(pose), -10) / 20 + 1), bearing
    return Sight(config.view.fit(picture.rgb), mask.copy(), np.array(facts, np.float32))


def look(scene: Scene, pose: Pose, view: View, resized: bool) -> Picture:
    """With `resized`, through a camera of another size than the view, as in flight."""
    return render(scene, pose, _camera(view) if resized or not view.crop else view)


def patch_labels(
    scene: Scene, picture: Picture, grid: tuple[int, int]
) -> tuple[Floats, Indices, Floats]:
    """How surely each landmark is in each patch; each patch's nearest landmark and least depth."""
    return _patches(picture.instances, picture.depth, *grid, len(scene.landmarks))


@lru_cache
def _camera(view: View) -> View:
    """The part of the simulator's square picture that the view keeps."""
    height = round(CAMERA_WIDTH * view.height / view.width) if view.crop else CAMERA_WIDTH
    return View(width=CAMERA_WIDTH, height=height, fov=view.fov)


@njit(cache=True, nogil=True)
def _patches(
    instances: Indices, depths: Floats, rows: int, columns: int, landmarks: int
) -> tuple[Floats, Indices, Floats]:
    height, width = instances.shape
    cover = np.zeros((landmarks, rows * columns), np.float32)
    nearest = np.zeros(rows * columns, np.int32)
    depth = np.empty(rows * columns, np.float32)
    share = 4 * rows * columns / (height * width) / FULL_COVER  # every other pixel is plenty
    for patch in range(rows * columns):
        row, column = divmod(patch, columns)
        surface, landmark = FARTHEST, FARTHEST
        for y in range(row * height // rows, (row + 1) * height // rows, 2):
            for x in range(column * width // columns, (column + 1) * width // columns, 2):
                instance, distance = instances[y, x], depths[y, x]
                surface = min(surface, distance)
                if 0 < instance <= landmarks:
                    cover[instance - 1, patch] = min(1.0, cover[instance - 1, patch] + share)
                    if distance < landmark:
                        landmark, nearest[patch] = distance, instance
        depth[patch] = max(surface, 1.0)
    return cover, nearest, depth
