"""Equation 1: pictures from above become an orthophoto and an elevation map.

Each picture is rectified once, into a tile on the world's grid. Stitching then only chooses
between tiles, so a new picture never makes the earlier ones be projected again.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from vln_core.frames import Floats, Matrix, Point
from vln_core.rasters import Raster
from vln_core.view import Pixels, Shot

REACH = 220.0  # metres from the camera; farther ground is seen too obliquely to use
STEP = 1.5  # metres; a surface that much higher wins a cell, even from a worse angle
_UNSEEN = np.float32(-np.inf)


class Tile(NamedTuple):
    row: int  # of its south-west cell, on the world's grid
    column: int
    colours: Pixels
    heights: Floats  # -inf where unseen
    camera: Point


def rectify(shot: Shot, cell: float, cloud: Floats | None = None, flat: bool = False) -> Tile:
    """Elevation comes from `cloud`, or else from the shot's depth.

    With `flat`, the picture is laid on the ground as it is, with its perspective.
    """
    low, high = np.floor(_footprint(shot) / cell).astype(int)
    heights = np.full((high[1] - low[1] + 1, high[0] - low[0] + 1), _UNSEEN)
    colours = np.zeros((*heights.shape, 3), np.uint8)
    # The kernels measure x and y in cells from the tile's corner, and z in metres.
    scale = np.array([1 / cell, 1 / cell, 1])
    camera = scale * shot.position - (*low, 0)
    axes = scale[:, None] * shot.rotation * (1, 1 / shot.focal, 1 / shot.focal)
    image = np.ascontiguousarray(shot.image)
    if cloud is None:
        assert shot.depth is not None
        depth = np.ascontiguousarray(shot.depth, np.float32)
        _drop_pixels(heights, colours, image, depth, camera, axes, flat)
    else:
        depth = np.empty((0, 0), np.float32)
        _drop_points(heights, cloud * scale - (*low, 0))
    heights = _paint(heights, colours, image, depth, camera, np.linalg.inv(axes), cell)
    return Tile(int(low[1]), int(low[0]), colours, heights, shot.position)


def stitch(tiles: Sequence[Tile], cell: float) -> tuple[Raster, Raster]:
    """The orthophoto and the elevation. Each cell comes from the camera most nearly above it."""
    row, column = min(tile.row for tile in tiles), min(tile.column for tile in tiles)
    rows = max(tile.row + tile.heights.shape[0] for tile in tiles) - row
    columns = max(tile.column + tile.heights.shape[1] for tile in tiles) - column
    heights = np.full((rows, columns), np.nan, np.float32)
    colours = np.zeros((rows, columns, 3), np.uint8)
    slants = np.full((rows, columns), np.inf, np.float32)
    for tile in tiles:
        x, y = tile.camera[0] / cell - tile.column, tile.camera[1] / cell - tile.row
        corner = tile.row - row, tile.column - column
        _lay(colours, heights, slants, tile.colours, tile.heights, *corner, x, y)
    place = column * cell, row * cell, cell
    return Raster(colours, *place), Raster(heights, *place)


def _footprint(shot: Shot) -> Matrix:
    """The least and greatest x and y of what the camera could see above level ground."""
    rows, columns = shot.image.shape[:2]
    corners = [(shot.focal, a * columns / 2, b * rows / 2) for a in (-1, 1) for b in (-1, 1)]
    rays = np.array(corners) @ shot.rotation.T
    offsets = rays[:, :2] * max(shot.position[2], 1) / np.maximum(-rays[:, 2:], 1e-6)
    bounds = np.stack([offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)])
    return bounds.clip(-REACH, REACH) + shot.position[:2]


@njit(cache=True, nogil=True, fastmath={"contract", "arcp"}, error_model="numpy")
def _drop_pixels(
    heights: Floats, colours: Pixels, image: Pixels, depth: Floats,
    camera: Matrix, axes: Matrix, flat: bool,
) -> None:  # fmt: skip
    """Give each cell the highest pixel that falls in it."""
    (rows, columns), (height, width) = heights.shape, depth.shape
    tops, paints, single = heights.ravel(), colours.ravel(), np.float32
    cells, levels = np.empty(width, np.int32), np.empty(width, np.float32)
    lefts = ((width - 1) / 2 - np.arange(width)).astype(np.float32)
    cx, cy, cz = single(camera[0]), single(camera[1]), single(camera[2])
    lx, ly, lz = single(axes[0, 1]), single(axes[1, 1]), single(axes[2, 1])
    for v in range(height):
        middle = axes[:, 0] + axes[:, 2] * ((height - 1) / 2 - v)
        mx, my, mz, line = single(middle[0]), single(middle[1]), single(middle[2]), depth[v]
        for u in range(width):  # no writes depend on each other here, so this is vectorised
            down = mz + lz * lefts[u]
            along = -cz / down if flat else line[u]
            x, y = cx + along * (mx + lx * lefts[u]), cy + along * (my + ly * lefts[u])
            inside = (along > 0) & (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
            cells[u] = np.int32(y) * np.int32(columns) + np.int32(x) if inside else -1
            levels[u] = cz + line[u] * down
        pixels = image[v].ravel()
        for u in range(width):
            if cells[u] >= 0 and levels[u] > tops[np.uint32(cells[u])]:
                tops[np.uint32(cells[u])] = levels[u]
                for channel in range(3):
                    paints[np.uint32(3 * cells[u] + channel)] = pixels[np.uint32(3 * u + channel)]


@njit(cache=True, nogil=True)
def _drop_points(heights: Floats, points: Matrix) -> None:
    for x, y, z in points:
        if 0 <= x < heights.shape[1] and 0 <= y < heights.shape[0]:
            heights[int(y), int(x)] = max(heights[int(y), int(x)], z)


@njit(cache=True, nogil=True, error_model="numpy")
def _paint(
    heights: Floats, colours: Pixels, image: Pixels, depth: Floats,
    camera: Matrix, inverse: Matrix, cell: float,
) -> Floats:  # fmt: skip
    """Colour what has no colour yet by reprojection, unless something hides it from the camera."""
    (height, width), result = image.shape[:2], heights.copy()
    top, span = (0.0, 1) if depth.size else (heights.max(), 2)  # a lidar's gaps are wider
    for row, column, z in _unpainted(heights, span, depth.size == 0):
        dx, dy, dz = column + 0.5 - camera[0], row + 0.5 - camera[1], z - camera[2]
        ahead = inverse[0, 0] * dx + inverse[0, 1] * dy + inverse[0, 2] * dz
        u = width / 2 - (inverse[1, 0] * dx + inverse[1, 1] * dy + inverse[1, 2] * dz) / ahead
        v = height / 2 - (inverse[2, 0] * dx + inverse[2, 1] * dy + inverse[2, 2] * dz) / ahead
        if not (ahead > 0 and 0 <= u < width and 0 <= v < height):
            continue
        if depth.size:
            hidden = abs(depth[int(v), int(u)] - ahead) > STEP + cell
        else:
            hidden = _hidden(heights, row, column, z, -dx, -dy, -dz, top)
        if not hidden:
            result[row, column] = z
            for channel in range(3):
                colours[row, column, channel] = image[int(v), int(u), channel]
    return result


@njit(cache=True, nogil=True)
def _unpainted(heights: Floats, span: int, sampled: bool) -> list[tuple[int, int, float]]:
    """Cells that lie between samples, each at its lowest neighbour's height.

    With `sampled`, the cells that have a sample too.
    """
    rows, columns = heights.shape
    known = np.zeros((rows + 2 * span, columns + 2 * span), np.uint8)
    for row in range(rows):
        line, padded = heights[row], known[row + span, span:]
        for column in range(columns):
            padded[column] = line[column] > _UNSEEN
    found, sides = [], np.empty(columns, np.uint8)
    for row in range(rows):
        sides[:] = 0  # a bit for each side that has a sample, and one for the cell itself
        for y in range(-span, span + 1):
            for x in range(-span, span + 1):
                bits = (y < 0) | (y > 0) << 1 | (x < 0) << 2 | (x > 0) << 3 | (x == y == 0) << 4
                near, mark = known[row + span + y, span + x :], np.uint8(bits)
                for column in range(columns):
                    sides[column] |= near[column] * mark
        for column in range(columns):
            if sides[column] == 0b1111:
                z = np.inf
                for y in range(max(row - span, 0), min(row + span + 1, rows)):
                    for x in range(max(column - span, 0), min(column + span + 1, columns)):
                        z = min(z, heights[y, x]) if heights[y, x] > _UNSEEN else z
                found.append((row, column, z))
            elif sampled and sides[column] > 0b1111:
                found.append((row, column, np.float64(heights[row, column])))
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def _hidden(
    heights: Floats, row: int, column: int, z: float, dx: float, dy: float, dz: float, top: float
) -> bool:
    """Walk the elevation towards the camera, until the line of sight is above everything."""
    steps = max(abs(dx), abs(dy))
    for step in range(2, int(min(steps, steps * (top - z) / dz)) + 1):
        share = step / steps
        y, x = math.floor(row + 0.5 + dy * share), math.floor(column + 0.5 + dx * share)
        inside = 0 <= y < heights.shape[0] and 0 <= x < heights.shape[1]
        if inside and heights[y, x] > z + dz * share:
            return True
    return False


@njit(cache=True, nogil=True)
def _lay(
    colours: Pixels, heights: Floats, slants: Floats, new_colours: Pixels, new_heights: Floats,
    top: int, left: int, x: float, y: float,
) -> None:  # fmt: skip
    rows, columns = new_heights.shape
    across = ((np.arange(columns) - x) ** 2).astype(np.float32)
    for row in range(rows):
        old, best = heights[top + row, left:], slants[top + row, left:]
        paints, pixels = colours[top + row, left:].ravel(), new_colours[row].ravel()
        along, new = np.float32((row - y) ** 2), new_heights[row]
        for column in range(columns):
            z, slant = new[column], along + across[column]
            nearer = (slant < best[column]) & ~(z < old[column] - np.float32(STEP))
            if (z > _UNSEEN) & (nearer | (z > old[column] + np.float32(STEP))):
                old[column], best[column] = z, slant
                for channel in range(3):
                    paints[np.uint32(3 * column + channel)] = pixels[
                        np.uint32(3 * column + channel)
                    ]
