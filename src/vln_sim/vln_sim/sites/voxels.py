"""Point clouds as surfaces: a cube for each cell that holds a point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from vln_core.view import Pixels
from vln_sim.sites.mesh import Mesh

FINEST, MOST_CUBES = 0.25, 1_000_000
_BITS = 21
_STRIDES = 1 << _BITS * np.arange(3)
Keys = NDArray[np.int64]  # a cell's three numbers in one


def keys_of(points: NDArray[Any], cell: float) -> Keys:
    return (np.rint(points / cell).astype(np.int64) + (1 << _BITS - 1)) @ _STRIDES


def cells_of(keys: Keys) -> NDArray[np.int64]:
    return keys[:, None] // _STRIDES % (1 << _BITS) - (1 << _BITS - 1)


def cell_for(points: NDArray[Any]) -> float:
    """The finest that leaves few holes between the points, and not too many cubes."""
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    spacings, _ = tree.query(points[:: 1 + len(points) // 5000], [min(16, len(points))])
    cell = max(FINEST, float(np.median(spacings)))
    while (count := len(np.unique(keys_of(points, cell)))) > MOST_CUBES:
        cell *= 1.05 * (count / MOST_CUBES) ** 0.5
    return cell


def cubes(keys: Keys, colours: Pixels, cell: float) -> Mesh:
    """The faces that no neighbour hides. A cell takes the colour of its first point."""
    keys, firsts = np.unique(keys, return_index=True)
    corners, owners = [], []
    for axis, stride in enumerate(_STRIDES):
        across, along = np.delete(_STRIDES, axis)
        for side in -1, 1:
            neighbours = keys + side * stride
            bare = keys[keys.searchsorted(neighbours).clip(max=len(keys) - 1)] != neighbours
            lowest = keys[bare] + stride * (side > 0)
            corners.append(lowest[:, None] + [0, across, across + along, along])
            owners.append(firsts[bare])
    shared, first, quads = np.unique(np.concatenate(corners), True, True)
    faces = quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Mesh.plain(
        (cells_of(shared) - 0.5) * cell, faces, colours[np.concatenate(owners)[first // 4]]
    )
