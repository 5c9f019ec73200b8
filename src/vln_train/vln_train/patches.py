"""What the simulator's instance masks say about each patch of a picture."""

import numpy as np
from numba import njit

from vln_core.frames import Floats
from vln_sim.rays import Indices
from vln_sim.scene import Picture

FARTHEST = 200.0  # labels stop here, where even a landmark is a few pixels


def patch_labels(
    picture: Picture, grid: tuple[int, int], things: range, full: float
) -> tuple[Floats, Indices, Floats]:
    """How surely each of those instances is in each patch: 1 once it covers the share `full`.

    Also each patch's nearest such thing, counted from 1, and its least depth.
    """
    return _patches(picture.instances, picture.depth, *grid, things.start, len(things), full)


@njit(cache=True, nogil=True)
def _patches(
    instances: Indices, depths: Floats, rows: int, columns: int, first: int, count: int, full: float
) -> tuple[Floats, Indices, Floats]:
    height, width = instances.shape
    cover = np.zeros((count, rows * columns), np.float32)
    nearest = np.zeros(rows * columns, np.int32)
    depth = np.empty(rows * columns, np.float32)
    share = 4 * rows * columns / (height * width) / full  # every other pixel is plenty
    for patch in range(rows * columns):
        row, column = divmod(patch, columns)
        surface, closest = FARTHEST, FARTHEST
        for y in range(row * height // rows, (row + 1) * height // rows, 2):
            for x in range(column * width // columns, (column + 1) * width // columns, 2):
                thing, distance = instances[y, x] - first, depths[y, x]
                surface = min(surface, distance)
                if 0 <= thing < count:
                    cover[thing, patch] = min(1.0, cover[thing, patch] + share)
                    if distance < closest:
                        closest, nearest[patch] = distance, 1 + thing
        depth[patch] = max(surface, 1.0)
    return cover, nearest, depth
