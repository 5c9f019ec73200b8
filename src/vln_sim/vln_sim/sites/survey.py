"""Mapping a running AirSim world by its depth images."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

import numpy as np
from scipy import ndimage

from vln_core.errors import InputError
from vln_core.frames import Point, Pose, rotation_of
from vln_core.view import Pixels, View, pixel_rays
from vln_sim.sites import voxels
from vln_sim.sites.mesh import Mesh
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.studio import FOV, Studio
from vln_vehicle.link import Link

DOWN = math.pi / 2
SPACING = 0.45  # between pictures, as a share of the height: each wall is seen from several
DEEPEST = 300  # metres below the vehicle; beyond, it is taken for the sky


def survey(
    link: Link, reach: float, height: float, track: Callable[[list[Any]], Iterable[Any]] = list
) -> tuple[Mesh, Point]:
    """Around the vehicle, which is put back afterwards. Also gives the mesh's origin."""
    cell = max(1.0, 2.5 * reach / voxels.MOST_CUBES**0.5)
    line = np.linspace(-reach, reach, 1 + math.ceil(2 * reach / (SPACING * height))).tolist()
    keys, colours = [], []
    with closing(Studio(link)) as studio:
        home = studio.state(0).pose
        try:
            for x, y in track([(x, y) for y in line for x in line]):
                pose = Pose(home.x + x, home.y + y, home.z + height, 0)
                image, depth = studio.look(pose, DOWN, wire.DEPTH_PLANAR)
                points = _points(depth) + studio.camera_at(pose, DOWN) - home.position
                near = (abs(points) <= (reach, reach, DEEPEST)).all(axis=1)
                found, first = np.unique(voxels.keys_of(points[near], cell), return_index=True)
                keys.append(found)
                colours.append(_sized(image, *depth.shape).reshape(-1, 3)[near][first])
        finally:
            studio.put(home)
    seen, painted = np.concatenate(keys), np.concatenate(colours)
    if not len(seen):
        raise InputError(f"nothing lies within {reach:g} m of the vehicle; move it over the site")
    return voxels.cubes(*_closed(seen, painted), cell), home.position


def _sized(image: Pixels, rows: int, columns: int) -> Pixels:
    return View(width=columns, height=rows, crop=True).fit(image)


def _points(depth: Any) -> Any:
    """From a camera that looks straight down, on the world's axes."""
    rays = pixel_rays(len(depth), depth.shape[1], FOV) @ rotation_of(0, DOWN).T
    return (rays * depth[..., None]).reshape(-1, 3)


def _closed(keys: voxels.Keys, colours: Pixels) -> tuple[voxels.Keys, Pixels]:
    """With a top for each column, and walls down to its neighbours': the unseen may be solid."""
    cells = voxels.cells_of(keys)
    corner, order = cells.min(axis=0), cells[:, 2].argsort()
    highest = np.full(np.ptp(cells[:, :2], axis=0) + 1, -1)
    highest[tuple((cells - corner)[order, :2].T)] = order
    nearest = ndimage.distance_transform_edt(highest < 0, None, False, True)
    highest = highest[tuple(nearest)]
    heights = cells[highest, 2]
    counts = np.maximum(heights - ndimage.minimum_filter(heights, 3), 1).ravel()
    columns = np.arange(heights.size).repeat(counts)
    below = np.arange(len(columns)) - (counts.cumsum() - counts)[columns]
    x, y = np.unravel_index(columns, heights.shape)
    filled = np.column_stack([x + corner[0], y + corner[1], heights[x, y] - below])
    return np.append(keys, voxels.keys_of(filled, 1)), np.vstack([colours, colours[highest[x, y]]])
