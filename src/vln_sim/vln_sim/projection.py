"""What each pixel sees, found triangle by triangle. For a town's few, that beats casting rays."""

import math
from typing import Any

import numpy as np
from numba import njit

from vln_core.frames import Floats, Matrix
from vln_sim.rays import MISS, Indices
from vln_sim.triples import cross, dot, less, row_of, rows_of, times


@njit(cache=True, nogil=True, error_model="numpy")
def project(
    corners: Floats, origin: Matrix, to_pixels: Matrix, rows: int, columns: int
) -> tuple[Floats, Indices]:
    """Each pixel's depth and triangle. `to_pixels` gives a point's (column, row, 1) × its depth."""
    nearness = np.zeros((rows, columns), np.float32)  # 1 / depth, which is linear on a triangle
    seen = np.full((rows, columns), MISS, np.int32)
    lens, eye = rows_of(to_pixels), (origin[0], origin[1], origin[2])
    for number in range(len(corners) // 3):
        a = times(lens, less(row_of(corners, 3 * number), eye))
        b = times(lens, less(row_of(corners, 3 * number + 1), eye))
        c = times(lens, less(row_of(corners, 3 * number + 2), eye))
        if max(a[2], b[2], c[2]) <= 0 or max(a[0], b[0], c[0]) < 0:  # behind, or to the left
            continue
        left, right = _extent(a, b, c, 0, columns)
        if left > right:
            continue
        top, bottom = _extent(a, b, c, 1, rows)
        if top > bottom:
            continue
        # The planes through the eye and each edge. Neighbours get the same, so they leave no gap.
        p, q, r = cross(a, b), cross(b, c), cross(c, a)
        volume = dot(p, c)
        if volume == 0:
            continue
        across, down, rest = p[0] + q[0] + r[0], p[1] + q[1] + r[1], p[2] + q[2] + r[2]
        slope = across / volume
        for row in range(top, bottom + 1):
            first, last = _between((p, q, r), volume, row, left, right)
            level = (down * row + rest) / volume
            for column in range(first, last + 1):
                at, near = (np.uintp(row), np.uintp(column)), np.float32(level + slope * column)
                seen[at] = number if near > nearness[at] else seen[at]
                nearness[at] = max(near, nearness[at])
    return np.reciprocal(nearness, nearness), seen


@njit(error_model="numpy", forceinline=True)
def _extent(a: Any, b: Any, c: Any, axis: int, size: int) -> tuple[int, int]:
    """The first and the last pixel that a triangle may cover, along one of the picture's axes."""
    if min(a[2], b[2], c[2]) <= 0:  # it reaches behind the eye
        return 0, size - 1
    p, q, r = a[axis] / a[2], b[axis] / b[2], c[axis] / c[2]
    return _within(max(min(p, q, r), 0), min(max(p, q, r), size - 1))


@njit(error_model="numpy", forceinline=True)
def _between(edges: Any, inward: float, row: int, first: float, last: float) -> tuple[int, int]:
    """The first and the last column of a row that lie on the inner side of all three planes."""
    for across, down, rest in edges:
        here = down * row + rest
        if inward * across > 0:
            first = max(first, -here / across)
        elif inward * across < 0:
            last = min(last, -here / across)
        elif inward * here < 0:
            last = -1
    return _within(first, last)


@njit(forceinline=True)
def _within(low: float, high: float) -> tuple[int, int]:
    return (math.ceil(low), math.floor(high)) if low <= high else (0, -1)
