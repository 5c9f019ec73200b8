"""Making a camera's picture the one that a model's own camera would have taken."""

import math

import numpy as np
from PIL import Image

from vln_core.errors import InputError
from vln_core.frames import rotation_of
from vln_core.view import Pixels, Shot, View, in_order

TOLERANCE = math.radians(1)  # within this, the cameras count as the same
SPARE = 0.06  # the share of the picture's edge that may lie outside the camera's


def check_fov(fov: float, view: View) -> None:
    if math.radians(view.fov - fov) > TOLERANCE:
        raise InputError(
            f"the camera sees {fov:g}° and the checkpoint was trained on {view.fov:g}°; "
            "use a wider camera (FOV_Degrees in AirSim's settings.json), or train for this one"
        )


def rectify(shot: Shot, yaw: float, view: View) -> Pixels | None:
    """Facing `yaw` at the view's pitch, field and size; None if the camera points elsewhere."""
    image = aligned(shot, yaw, view)
    return None if image is None else view.fit(image)


def aligned(shot: Shot, yaw: float, view: View) -> Pixels | None:
    """As `rectify`, but of any size."""
    wanted = rotation_of(yaw, math.radians(view.pitch))
    angle = math.dist(shot.rotation.ravel().tolist(), wanted.ravel().tolist()) / math.sqrt(2)
    if max(angle, math.radians(abs(shot.fov - view.fov))) <= TOLERANCE:
        return shot.image
    # Sampling a much larger picture would alias, so it is first averaged down.
    factor = max(1, shot.image.shape[1] // (3 * view.width))
    source = Image.fromarray(in_order(shot.image)).reduce(factor)
    width, (columns, rows) = 2 * view.width, source.size
    height = 2 * view.height if view.crop else round(width * rows / columns)
    focal = width / 2 / math.tan(math.radians(view.fov) / 2)
    theirs = shot.focal * columns / shot.image.shape[1]
    to_rays = np.array([[0, 0, focal], [-1, 0, width / 2], [0, -1, height / 2]])
    to_pixels = np.array([[columns / 2, -theirs, 0], [rows / 2, 0, -theirs], [1, 0, 0]])
    homography = to_pixels @ shot.rotation.T @ wanted @ to_rays
    corners = homography @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
    shares = corners[:2] / corners[2].clip(1e-9) / [[columns], [rows]]
    if abs(shares - 0.5).max() > 0.5 + SPARE:
        return None
    numbers = (homography / homography[2, 2]).ravel()[:8].tolist()
    picture = source.transform(
        (width, height), Image.Transform.PERSPECTIVE, numbers, Image.Resampling.BILINEAR
    )
    return np.asarray(picture)
