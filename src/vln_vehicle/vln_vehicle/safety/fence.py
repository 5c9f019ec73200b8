"""A geofence: a polygon on the ground, in the world frame."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vln_core.errors import InputError
from vln_core.frames import Matrix

MOST_CORNERS = 200


class Fence:
    def __init__(self, corners: Sequence[float]) -> None:
        """East and north of each corner in turn, either way round. None leaves the world open."""
        points = np.reshape(corners, (-1, 2))
        edges = np.roll(points, -1, axis=0) - points
        real = edges.any(axis=1)  # map tools repeat the first corner at the end
        self._starts, self._edges = points[real], edges[real]
        if len(points) and not 3 <= len(self._starts) <= MOST_CORNERS:
            raise InputError(f"a fence needs 3 to {MOST_CORNERS} different corners")

    def check(self) -> None:
        for start, edge in zip(self._starts, self._edges, strict=True):
            if self._crossings(start, edge).any():
                raise InputError("the fence crosses itself; list its corners in order")

    def contains(self, x: float, y: float) -> bool:
        if not len(self._starts):
            return True
        (x0, y0), (dx, dy) = self._starts.T, self._edges.T
        spanning = (y0 > y) != (y0 + dy > y)
        return bool(np.sum(x < x0[spanning] + (y - y0[spanning]) * dx[spanning] / dy[spanning]) % 2)

    def crossed(self, start: Sequence[float], end: Sequence[float]) -> bool:
        return bool(self._crossings(np.array(start[:2]), np.subtract(end[:2], start[:2])).any())

    def nearest(self, x: float, y: float) -> Matrix:
        """From there to the nearest point of each edge."""
        offsets = self._starts - (x, y)
        along = -(offsets * self._edges).sum(axis=1) / (self._edges**2).sum(axis=1)
        return offsets + self._edges * along.clip(0, 1)[:, None]

    def _crossings(self, start: Matrix, line: Matrix) -> NDArray[np.bool_]:
        """Which edges a line passes through. Touching at an end does not count."""
        offsets, edges = self._starts - start, self._edges
        sides = _cross(line, offsets) * _cross(line, offsets + edges)
        return (sides < -1e-6) & (_cross(edges, -offsets) * _cross(edges, line - offsets) < -1e-6)


def _cross(a: Matrix, b: Matrix) -> Matrix:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
