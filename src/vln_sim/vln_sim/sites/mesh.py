"""Triangles with textures or coloured corners, and how a camera sees them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from PIL import Image

from vln_core.frames import Floats
from vln_core.view import Pixels
from vln_sim.rays import MISS, Indices
from vln_sim.scene import SKY_DEPTH, Picture, misted
from vln_sim.triples import cross, dot, less, row_of

UNTEXTURED, LEVELS = -1, 15
SUN = 0.36, -0.48, 0.8  # only for what has no texture: a photograph holds its own light


class Mesh(NamedTuple):
    vertices: Floats
    faces: Indices
    textures: Indices  # each face's
    uvs: Floats  # each vertex's, with v going up
    colours: Pixels  # each vertex's

    @classmethod
    def plain(cls, vertices: Any, faces: Any, colours: Any) -> "Mesh":
        return cls(
            np.asarray(vertices, np.float32), np.asarray(faces, np.int32).reshape(-1, 3),
            np.full(len(faces), UNTEXTURED, np.int32), np.zeros((len(vertices), 2), np.float32),
            np.broadcast_to(colours, (len(vertices), 3)).astype(np.uint8),
        )  # fmt: skip

    @classmethod
    def solid(cls, triangles: NDArray[Any], colour: Any) -> "Mesh":
        corners = np.arange(3 * len(triangles)).reshape(-1, 3)
        return cls.plain(triangles.reshape(-1, 3), corners, colour)


class Atlas(NamedTuple):
    """Every texture at every halving of its size, so that far surfaces do not sparkle."""

    texels: Pixels  # count × RGB
    levels: NDArray[np.int64]  # textures × `LEVELS` × (first texel, width, height)

    @classmethod
    def of(cls, images: Sequence[Image.Image]) -> "Atlas":
        halves = 2 ** np.arange(LEVELS)[:, None]
        sizes = -(-np.array([each.size for each in images], np.int64).reshape(-1, 1, 2) // halves)
        counts = sizes.prod(axis=2)
        firsts = counts.cumsum().reshape(counts.shape) - counts
        texels = np.empty((counts.sum(), 3), np.uint8)
        for image, starts, lengths in zip(images, firsts, counts, strict=True):
            for first, count in zip(starts, lengths, strict=True):
                texels[first : first + count] = np.asarray(image).reshape(-1, 3)
                image = image.reduce(2)
        return cls(texels, np.dstack([firsts, sizes]))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum([0, *(len(each.vertices) for each in meshes)], dtype=np.int32)
    moved = (m._replace(faces=m.faces + first) for m, first in zip(meshes, firsts, strict=False))
    return Mesh(*map(np.concatenate, zip(*moved, strict=True)))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def shade(
    pixels: Indices, origin: Floats, directions: Floats, distances: Floats, triangles: Indices,
    vertices: Floats, faces: Indices, textures: Indices, uvs: Floats, colours: Pixels,
    texels: Pixels, levels: NDArray[np.int64], owners: Indices, bases: Floats,
    zenith: Floats, horizon: Floats, haze: float, angle: float,
) -> Picture:  # fmt: skip
    """`owners` has each square metre's landmark, which is what stands there above its base."""
    rgb = np.empty((len(pixels), 3), np.uint8)
    depth, masks = np.empty(len(pixels), np.float32), np.zeros(len(pixels), np.int32)
    reach = len(owners) // 2
    for ray in range(len(pixels)):
        pixel, triangle, distance = pixels[ray], triangles[ray], distances[ray]
        dx, dy, dz = directions[0, ray], directions[1, ray], directions[2, ray]
        if triangle == MISS:
            depth[pixel], masks[pixel] = SKY_DEPTH, MISS
            sky = float(zenith[0]), float(zenith[1]), float(zenith[2])
            misted(rgb, pixel, sky, 1 / (1 + 5 * abs(dz)), horizon)
            continue
        x, y, z = origin[0] + distance * dx, origin[1] + distance * dy, origin[2] + distance * dz
        depth[pixel] = distance
        if max(abs(x), abs(y)) < reach - 1:
            owner = owners[int(y + reach), int(x + reach)]
            masks[pixel] = owner * (z > bases[owner])

        a, b, c = faces[triangle, 0], faces[triangle, 1], faces[triangle, 2]
        corner = row_of(vertices, a)
        first, second = less(row_of(vertices, b), corner), less(row_of(vertices, c), corner)
        normal, inside = cross(first, second), less((x, y, z), corner)
        squared = dot(normal, normal) + 1e-30
        of_b = min(max(dot(cross(inside, second), normal) / squared, 0.0), 1.0)
        of_c = min(max(dot(cross(first, inside), normal) / squared, 0.0), 1 - of_b)
        area, texture = math.sqrt(squared), textures[triangle]
        if texture == UNTEXTURED:
            light = 0.75 + 0.25 * abs(dot(normal, SUN)) / area
            shares = light * (1 - of_b - of_c), light * of_b, light * of_c
            colour = (
                dot(shares, (colours[a, 0], colours[b, 0], colours[c, 0])),
                dot(shares, (colours[a, 1], colours[b, 1], colours[c, 1])),
                dot(shares, (colours[a, 2], colours[b, 2], colours[c, 2])),
            )
        else:
            ub, vb = uvs[b, 0] - uvs[a, 0], uvs[b, 1] - uvs[a, 1]
            uc, vc = uvs[c, 0] - uvs[a, 0], uvs[c, 1] - uvs[a, 1]
            # The texels that this pixel covers, of which each halving leaves a quarter.
            covered = abs(ub * vc - uc * vb) * levels[texture, 0, 1] * levels[texture, 0, 2]
            covered *= (distance * angle) ** 2 / max(abs(dot(normal, (dx, dy, dz))), 0.1 * area)
            level = 0
            while covered > 2 and level < LEVELS - 1:
                covered, level = covered / 4, level + 1
            width, height = levels[texture, level, 1], levels[texture, level, 2]
            u, v = uvs[a, 0] + of_b * ub + of_c * uc, 1 - (uvs[a, 1] + of_b * vb + of_c * vc)
            column = min(int((u - math.floor(u)) * width), width - 1)
            row = min(int((v - math.floor(v)) * height), height - 1)
            red, green, blue = row_of(texels, levels[texture, level, 0] + row * width + column)
            colour = np.float64(red), np.float64(green), np.float64(blue)
        misted(rgb, pixel, colour, distance / (distance + haze), horizon)
    return Picture(rgb, depth, masks)
