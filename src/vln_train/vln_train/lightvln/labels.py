"""A training frame, and what the simulator knows about it. Labels feed losses, never the model."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lightvln_node.presets import ModelConfig
from vln_core.frames import Floats, Pose
from vln_core.view import Pixels, View
from vln_sim.expert import Target
from vln_sim.rays import Indices
from vln_sim.render import render
from vln_sim.scene import Picture, Scene
from vln_train.patches import patch_labels

CAMERA_WIDTH = 224
RESIZED_SHARE = 0.3  # of frames; the rest are rendered at the model's size, which is quicker
FULL_COVER = 0.15  # the share of a patch at which a landmark counts as surely in it


class Sight(NamedTuple):
    frame: Pixels
    mask: Floats  # per patch, how surely the target is in it
    target: Floats  # visible or not, the logarithm of the distance left, and the bearing


def observe(scene: Scene, pose: Pose, target: Target, config: ModelConfig, resized: bool) -> Sight:
    picture = look(scene, pose, config.view, resized)
    mask = landmark_labels(scene, picture, config.grid)[0][scene.landmarks.index(target.landmark)]
    bearing = pose.bearing(target.landmark.x, target.landmark.y)
    facts = mask.any(), math.log(max(target.remaining(pose), -10) / 20 + 1), bearing
    return Sight(config.view.fit(picture.rgb), mask.copy(), np.array(facts, np.float32))


def look(scene: Scene, pose: Pose, view: View, resized: bool) -> Picture:
    """With `resized`, through a camera of another size than the view, as in flight."""
    return render(scene, pose, _camera(view) if resized or not view.crop else view)


def landmark_labels(
    scene: Scene, picture: Picture, grid: tuple[int, int]
) -> tuple[Floats, Indices, Floats]:
    """How surely each landmark is in each patch; each patch's nearest landmark and least depth."""
    return patch_labels(picture, grid, range(1, 1 + len(scene.landmarks)), FULL_COVER)


@lru_cache
def _camera(view: View) -> View:
    """The part of the simulator's square picture that the view keeps."""
    height = view.rows_used(CAMERA_WIDTH, CAMERA_WIDTH)
    return View(width=CAMERA_WIDTH, height=height, fov=view.fov)
