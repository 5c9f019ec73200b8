"""Paths over an occupancy grid: erosion and A*, for the planner and for the expert alike."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

BLOCKED, FREE, UNKNOWN = 0, 1, 2  # each is also the cost of crossing such a cell
Grid = NDArray[np.uint8]
Cell = tuple[int, int]

_ROWS = np.array([1, -1, 0, 0, 1, 1, -1, -1])
_COLUMNS = np.array([0, 0, 1, -1, 1, -1, 1, -1])
_STRAIGHT, _DIAGONAL = 5, 7  # whole numbers, so that the queue can be buckets
_BUCKETS = 64  # more than any one step can change a priority by


@njit(cache=True, nogil=True)
def occupancy(heights: NDArray[np.float32], highest: float, margin: int) -> Grid:
    """Equation 5, then erosion: blocked within `margin` cells of anything above `highest`."""
    rows, columns = heights.shape
    grid, widened = np.empty((rows, columns), np.uint8), np.ones((rows, columns), np.uint8)
    line = np.ones(columns + 2 * margin, np.uint8)
    for row in range(rows):
        height, cells, wide, middle = heights[row], grid[row], widened[row], line[margin:]
        for column in range(columns):
            middle[column] = not height[column] > np.float32(highest)
            cells[column] = UNKNOWN if np.isnan(height[column]) else FREE
        for shift in range(2 * margin + 1):
            shifted = line[shift:]
            for column in range(columns):
                wide[column] &= shifted[column]
    for row in range(rows):
        cells = grid[row]
        for other in range(max(0, row - margin), min(rows, row + margin + 1)):
            wide = widened[other]
            for column in range(columns):
                cells[column] *= wide[column]
    return grid


@njit(cache=True, nogil=True)
def nearest_open(grid: Grid, cell: Cell) -> Cell:
    """The nearest cell that is not blocked, or `cell` itself if all are."""
    (row, column), (rows, columns) = cell, grid.shape
    best, least, reach = cell, np.inf, 0
    while reach * reach < least and reach < 2 * max(rows, columns):
        reach = 2 * reach + 1
        for y in range(max(0, row - reach), min(rows, row + reach + 1)):
            for x in range(max(0, column - reach), min(columns, column + reach + 1)):
                if grid[y, x] and (y - row) ** 2 + (x - column) ** 2 < least:
                    best, least = (y, x), (y - row) ** 2 + (x - column) ** 2
    return best


@njit(cache=True, nogil=True)
def search(grid: Grid, start: Cell, goal: Cell) -> NDArray[np.int64]:
    """A* with the paper's Manhattan heuristic, over eight neighbours.

    Returns the cells from the start to the goal or, if no route exists, to the nearest one reached.
    """
    rows, columns = grid.shape
    came = np.zeros((rows, columns), np.uint8)  # 1 + the move that settled each cell
    # Each entry: its row, column, cost so far, move, and the next entry in its bucket.
    entries = np.empty((4096, 5), np.int32)
    heads = np.full(_BUCKETS, -1)
    priority = _STRAIGHT * (abs(start[0] - goal[0]) + abs(start[1] - goal[1]))
    entries[0] = start[0], start[1], 0, 8, -1
    heads[priority % _BUCKETS], count, waiting = 0, 1, 1
    end, least = start, np.inf
    while waiting and least > 0:
        while heads[priority % _BUCKETS] < 0:
            priority += 1
        row, column, cost, move, heads[priority % _BUCKETS] = entries[heads[priority % _BUCKETS]]
        waiting -= 1
        if came[row, column]:
            continue
        came[row, column] = 1 + move
        left = (row - goal[0]) ** 2 + (column - goal[1]) ** 2
        if left < least:
            end, least = (row + 0, column + 0), left  # adding widens them to `start`'s type
        if count + 8 > len(entries):
            entries = np.concatenate((entries, np.empty_like(entries)))
        for move in range(8):
            y, x = row + _ROWS[move], column + _COLUMNS[move]
            if not (0 <= y < rows and 0 <= x < columns) or came[y, x]:
                continue
            if grid[y, x] and grid[y, column] and grid[row, x]:  # no corner is cut
                total = cost + grid[y, x] * (_STRAIGHT if move < 4 else _DIAGONAL)
                guess = total + _STRAIGHT * (abs(y - goal[0]) + abs(x - goal[1]))
                bucket = max(guess, priority) % _BUCKETS
                entries[count] = y, x, total, np.int64(move), heads[bucket]
                heads[bucket], count, waiting = count, count + 1, waiting + 1
    path = [end]
    while path[-1] != start:
        move = came[path[-1]] - 1
        path.append((path[-1][0] - _ROWS[move], path[-1][1] - _COLUMNS[move]))
    return np.array(path[::-1])


def route(grid: Grid, start: Cell, goal: Cell) -> NDArray[np.int64]:
    """As `search`, but a blocked start or goal first moves to the nearest open cell."""
    return search(grid, nearest_open(grid, start), nearest_open(grid, goal))


def length(path: NDArray[np.float64]) -> float:
    return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())


def resample(path: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """`count` points at equal distances along a path, ending at its end and omitting its start."""
    along = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
    places = np.linspace(0, along[-1], count + 1)[1:]
    return np.stack([np.interp(places, along, axis) for axis in path.T], axis=1)
