"""Key waypoint decision: from a probability map and the elevation to the low drone's route."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from vln_core import routing
from vln_core.frames import Floats, Matrix, Point
from vln_core.rasters import Raster

PEAK_RADIUS = 12.0  # metres around the strongest peak that its centroid is taken over
SEARCHED_RADIUS = 18.0  # around a place where the low drone has looked in vain
MARGIN = 2.0  # metres of erosion
FEWEST, MOST, SPACING = 5, 32, 12.0  # waypoints, and the metres between them


def centroid(probability: Raster) -> Matrix:
    """Equation 4, normalised. Between two peaks it lies where neither is."""
    values = probability.values.astype(np.float64) + 1e-12
    axes = [values.sum(axis=1 - axis) @ np.arange(values.shape[axis]) for axis in (0, 1)]
    return probability.points(np.array(axes) / values.sum())


def strongest_peak(probability: Raster, searched: Sequence[Point] = ()) -> Matrix:
    """The centroid of the peak with the most probability, away from places already searched."""
    values, x, y, cell = probability
    size = max(1, round(PEAK_RADIUS / 2.5 / cell))
    masses = _around(_around(_block_sums(values, size)).T).T  # of five by five blocks
    east, north = (
        corner + (np.arange(n) + 0.5) * size * cell
        for corner, n in zip((x, y), masses.shape[::-1], strict=True)
    )
    for place in searched:
        masses[np.hypot(east - place[0], north[:, None] - place[1]) < SEARCHED_RADIUS] = -1
    row, column = divmod(int(masses.argmax()), masses.shape[1])
    top, left = max(0, (row - 2) * size), max(0, (column - 2) * size)
    window = values[top : (row + 3) * size, left : (column + 3) * size]
    return centroid(Raster(window, x + left * cell, y + top * cell, cell))


def route(
    elevation: Raster, highest: float, start: Point, goal: Matrix, margin: float = MARGIN
) -> Matrix:
    """The x and y of a way round what is higher than `highest`, from the start towards the goal."""
    grid = routing.occupancy(elevation.values, highest, math.ceil(margin / elevation.cell))
    cells = routing.route(grid, elevation.cell_at(*start[:2]), elevation.cell_at(goal[0], goal[1]))
    return np.vstack([start[:2], elevation.points(cells)])


def waypoints(path: Matrix) -> Matrix:
    """K points at equal distances along the path, the last at its end."""
    length = routing.length(path)
    return routing.resample(path, min(max(FEWEST, math.ceil(length / SPACING)), MOST))


def _around(values: Floats) -> Floats:
    """Each row's sum with its neighbours', which count for less the farther they are."""
    padded = np.pad(values, ((2, 2), (0, 0)))
    return 3 * values + 2 * (padded[1:-3] + padded[3:-1]) + padded[:-4] + padded[4:]


@njit(cache=True, nogil=True, fastmath=True)
def _block_sums(values: Floats, size: int) -> Floats:
    rows, columns = values.shape
    sums = np.zeros((-(-rows // size), -(-columns // size)), np.float32)
    for block in range(len(sums)):
        band = np.zeros(columns, np.float32)
        for line in values[block * size : (block + 1) * size]:
            for column in range(columns):
                band[column] += line[column]
        for column in range(columns):
            sums[block, column // size] += band[column]
    return sums
