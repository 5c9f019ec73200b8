"""Standing a model upright, in metres, with the middle of its ground at the origin."""

import math
from typing import Any

import numpy as np

from vln_core.errors import InputError
from vln_core.frames import Point
from vln_sim import shapes
from vln_sim.rays import RayCaster
from vln_sim.scene import tops
from vln_sim.sites import voxels
from vln_sim.sites.mesh import Atlas, Mesh, joined
from vln_sim.sites.models import Model
from vln_sim.sites.site import Land, ground_under

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048, "in": 0.0254}
# East, north and up, in the file's axes.
UPS = {
    "z": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "y": [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
    "x": [(0, 1, 0), (0, 0, 1), (1, 0, 0)],
    "-z": [(0, 1, 0), (1, 0, 0), (0, 0, -1)],
    "-y": [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
    "-x": [(0, 0, 1), (0, 1, 0), (-1, 0, 0)],
}
WIDEST = 4000  # metres
USUAL_WIDTHS, USUAL_HEIGHT = (20, 2500), 200  # of a site that is surely in metres
BEYOND = 120, 125, 105  # the colour of the plain on which a model stands


def guess_up(model: Model, gltf: bool) -> str:
    """A site is much wider than it is tall, and most of its surface is low."""
    points, weights = _sample(model)
    extent = np.ptp(points, axis=0)
    axis, (least, second, _) = int(extent.argmin()), np.sort(extent)
    heights = points[:, axis] - points[:, axis].min()
    if axis and least < second / 2 and np.average(heights, weights=weights) <= 0.6 * least:
        return "xyz"[axis]
    if gltf:  # as its specification says, though some photogrammetry does otherwise
        return "y"
    size = " × ".join(f"{each:.4g}" for each in extent)
    raise InputError(f"which axis is up? The model spans {size}; pass --up z or --up y")


def guess_unit(model: Model, up: str, gltf: bool) -> str:
    *sides, height = np.ptp(_sample(model)[0] @ np.transpose(UPS[up]), axis=0)
    if gltf or (USUAL_WIDTHS[0] <= max(sides) <= USUAL_WIDTHS[1] and height <= USUAL_HEIGHT):
        return "m"
    raise InputError(
        f"which unit is it in? The model is {max(sides):.4g} wide and {height:.4g} tall; "
        f"pass --unit with {', '.join(UNITS)}, or the metres in one unit"
    )


def upright(model: Model, up: str, metres: float) -> tuple[Mesh, Point]:
    """Also gives what was taken off its coordinates. The model is used up."""
    turn = metres * np.transpose(UPS[up])
    for part in model.parts:
        part.vertices[:] = part.vertices @ turn.astype(np.float32)
    corners = [bound(part.vertices, axis=0) for part in model.parts for bound in (np.min, np.max)]
    if not (width := np.ptp(corners, axis=0).max()) <= WIDEST:
        raise InputError(f"the model spans {width:.0f} m, and the limit is {WIDEST}; check --unit")
    meshes = [part for part in model.parts if len(part.faces)]
    if clouds := [part for part in model.parts if not len(part.faces)]:
        cloud = joined(clouds)
        cell = voxels.cell_for(cloud.vertices)
        meshes.append(voxels.cubes(voxels.keys_of(cloud.vertices, cell), cloud.colours, cell))
    model.parts.clear()
    return joined(meshes), tuple((model.offset @ turn).tolist())


def settled(mesh: Mesh, atlas: Atlas) -> tuple[Land, Point]:
    """Also gives what was taken off its coordinates, which are changed in place."""
    vertices = mesh.vertices
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    shift = np.append((low + high)[:2] / 2, 0).round()
    vertices -= shift
    reach = math.ceil(abs(vertices[:, :2]).max()) + 2
    heights = tops(RayCaster(vertices, mesh.faces), vertices, reach)
    ground = ground_under(heights)
    shift[2] = np.median(ground[ground < np.inf])
    vertices[:, 2] -= shift[2]
    floor = low[2] - shift[2] - 0.1
    plain = Mesh.solid(shapes.box(5 * WIDEST, 5 * WIDEST, floor - 1, floor), BEYOND)
    return Land(joined([mesh, plain]), atlas, heights - np.float32(shift[2])), tuple(shift.tolist())


def _sample(model: Model) -> tuple[Any, Any]:
    """Points on it, and the area that each stands for."""
    points, weights = [], []
    for part in model.parts:
        stride = 1 + (len(part.faces) or len(part.vertices)) // 20_000
        if len(part.faces):
            triangles = part.vertices[part.faces[::stride]].astype(float)
            points.append(triangles.reshape(-1, 3))
            weights.append(stride * np.linalg.norm(shapes.normals(triangles), axis=1).repeat(3))
        else:
            points.append(part.vertices[::stride])
            weights.append(np.full(len(points[-1]), stride))
    return np.concatenate(points), np.concatenate(weights) + 1e-12
