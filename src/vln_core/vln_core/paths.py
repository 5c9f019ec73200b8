"""Arithmetic on flown paths, compiled because a hundred thousand are scored at once."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from vln_core.frames import Matrix

Integers = NDArray[np.int64]


@njit(cache=True)
def walk(x: float, y: float, z: float, yaw: float, rows: Integers, moves: Matrix) -> Matrix:
    """The start, and the position after each of those rows of forward, up, turn and left."""
    path = np.empty((len(rows) + 1, 3))
    path[0] = x, y, z
    cos, sin = math.cos(yaw), math.sin(yaw)
    for step, row in enumerate(rows):
        forward, up, turn, left = moves[row]
        x, y, z = x + forward * cos - left * sin, y + forward * sin + left * cos, z + up
        path[step + 1] = x, y, z
        if turn:
            yaw += turn
            cos, sin = math.cos(yaw), math.sin(yaw)
    return path


@njit(cache=True)
def length(path: Matrix) -> float:
    total = 0.0
    for step in range(1, len(path)):
        total += _apart(path, step - 1, path, step)
    return total


@njit(cache=True)
def errors(path: Matrix, x: float, y: float, z: float, level: bool = False) -> tuple[float, float]:
    """The last point's distance from a place, and the nearest one's. `level` ignores height."""
    last = least = np.inf
    for step in range(len(path)):
        last = (path[step, 0] - x) ** 2 + (path[step, 1] - y) ** 2
        last += 0.0 if level else (path[step, 2] - z) ** 2
        least = min(least, last)
    return math.sqrt(last), math.sqrt(least)


@njit(cache=True)
def without_repeats(path: Matrix) -> Matrix:
    kept, count = path.copy(), 1
    for step in range(1, len(path)):
        if _apart(path, step - 1, path, step) > 0:
            for axis in range(3):
                kept[count, axis] = path[step, axis]
            count += 1
    return kept[:count]


@njit(cache=True)
def fast_dtw(a: Matrix, b: Matrix) -> float:
    """Salvador and Chan's FastDTW at radius 1: each match is sought near the coarser one."""
    levels = [(a, b)]
    while min(len(a), len(b)) >= 3:
        a, b = _halved(a), _halved(b)
        levels.append((a, b))
    # Each row's first and last column, of the window and then of the match within it.
    first, last = np.zeros(len(a), np.int64), np.full(len(a), len(b) - 1)
    cost = _match(a, b, first, last)
    for a, b in levels[::-1][1:]:
        coarse_first, coarse_last = first, last
        first, last = np.empty(len(a), np.int64), np.empty(len(a), np.int64)
        for row in range(len(a)):
            first[row] = max(0, 2 * coarse_first[max(row // 2 - 1, 0)] - 2)
            last[row] = min(
                len(b) - 1, 2 * coarse_last[min(row // 2 + 1, len(coarse_last) - 1)] + 3
            )
        cost = _match(a, b, first, last)
    return cost


@njit(cache=True)
def _match(a: Matrix, b: Matrix, first: Integers, last: Integers) -> float:
    """The cheapest warping within a window, which is then narrowed to it."""
    width = (last - first).sum() + len(a)
    costs, came, bases = np.empty(width), np.empty(width, np.uint8), np.empty(len(a), np.int64)
    cell = 0
    for row in range(len(a)):
        bases[row], before = cell - first[row], np.inf
        base, low, high = (bases[row - 1], first[row - 1], last[row - 1]) if row else (0, 0, -2)
        for column in range(first[row], last[row] + 1):
            here = _apart(a, row, b, column)
            above = costs[base + column] + here if low <= column <= high else np.inf
            across = costs[base + column - 1] + here if low < column <= high + 1 else np.inf
            before, across = before + here, across if cell else here
            came[cell] = 0 if above <= min(before, across) else 1 if before <= across else 2
            costs[cell] = before = min(above, before, across)
            cell += 1
    row, column = len(a) - 1, len(b) - 1
    while row >= 0:
        last[row] = column
        while came[bases[row] + column] == 1:
            column -= 1
        first[row] = column
        row, column = row - 1, column - (came[bases[row] + column] == 2)
    return costs[-1]


@njit(cache=True)
def _halved(path: Matrix) -> Matrix:
    half = np.empty((len(path) // 2, 3))
    for row in range(len(half)):
        for axis in range(3):
            half[row, axis] = (path[2 * row, axis] + path[2 * row + 1, axis]) / 2
    return half


@njit(cache=True, inline="always")
def _apart(a: Matrix, i: int, b: Matrix, j: int) -> float:
    return math.sqrt((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2)
