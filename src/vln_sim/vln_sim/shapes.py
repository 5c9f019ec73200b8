"""Triangle meshes for the few solids that towns are built from. Each is count × corner × xyz."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Solid = NDArray[np.float64]
Profile = Sequence[tuple[float, float]]  # (radius, height), from the bottom up


def lathe(profile: Profile, sides: int = 10, x: float = 0, y: float = 0) -> Solid:
    """A profile turned about the vertical through (x, y), closed at both ends."""
    radii, heights = np.array([(0, profile[0][1]), *profile, (0, profile[-1][1])], float).T
    angles = (np.arange(sides + 1) + 0.5) * math.tau / sides
    across, along = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles))
    rings = np.stack(np.broadcast_arrays(x + across, y + along, heights[:, None]), axis=-1)
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return triangles[np.linalg.norm(normals(triangles), axis=1) > 1e-9]


def square(profile: Profile, x: float = 0, y: float = 0) -> Solid:
    """A four-sided `lathe`, with half-widths in place of radii."""
    return lathe([(half * math.sqrt(2), height) for half, height in profile], 4, x, y)


def box(
    length: float, width: float, bottom: float, top: float, x: float = 0, y: float = 0
) -> Solid:
    return square([(0.5, bottom), (0.5, top)]) * (length, width, 1) + (x, y, 0)


def gable(length: float, width: float, bottom: float, top: float, x: float = 0) -> Solid:
    """A pitched roof whose ridge runs along x."""
    roof = box(length, width, bottom, top, x)
    roof[..., 1] *= roof[..., 2] == bottom
    return roof[np.linalg.norm(normals(roof), axis=1) > 1e-9]


def placed(
    solid: Solid, x: float, y: float, yaw: float, scale: Sequence[float] | float = 1
) -> Solid:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return (solid * scale) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + (x, y, 0)


def normals(triangles: Solid) -> NDArray[np.float64]:
    """Outward, and twice as long as each triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
