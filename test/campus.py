"""A textured site unlike the towns, saved as photogrammetry saves one: tiled OBJ in UTM.

`python test/campus.py FOLDER [TERRAIN_CELLS]` writes it, with its landmarks.csv.
"""

import itertools
import math
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from vln_sim.shapes import box, gable, lathe, normals, placed

UTM = np.array([691_234.0, 5_336_789.0, 512.0])
REACH, TILES = 210, 3
MATERIALS = {
    "brick": ((150, 82, 62), (190, 170, 150), "courses"),
    "sandstone": ((196, 172, 124), (120, 100, 70), "windows"),
    "concrete": ((165, 165, 160), (70, 80, 90), "windows"),
    "glass": ((70, 110, 130), (190, 205, 210), "grid"),
    "rust": ((135, 78, 40), (85, 50, 30), "ribs"),
    "steel": ((185, 190, 198), (115, 120, 130), "ribs"),
    "slate": ((68, 72, 82), (48, 50, 58), "courses"),
    "copper": ((88, 150, 130), (60, 112, 98), "ribs"),
    "timber": ((98, 70, 44), (60, 42, 26), "courses"),
    "hazard": ((215, 175, 50), (40, 40, 40), "bands"),
    "plaster": ((222, 214, 200), (90, 80, 80), "windows"),
    "leaves": ((66, 84, 40), (120, 110, 44), "blotches"),
}
BOWL = [(9, 0), (15, 13), (13, 13), (7, 2)]
BALL = [(8 * math.sin(a), 15 - 8 * math.cos(a)) for a in np.linspace(0.2, math.pi, 8)]
LANDMARKS = {
    "library": [(box(26, 16, 0, 15), "sandstone"), (gable(27, 17, 15, 21), "copper")],
    "clock tower": [(box(7, 7, 0, 27), "brick"), (lathe([(6, 27), (0, 36)], 4), "copper")],
    "crane": [(box(3, 3, 0, 30), "hazard"), (box(24, 3, 27, 31), "hazard")],
    "gasholder": [(lathe([(11, 0), (11, 18), (0, 20)], 18), "rust")],
    "greenhouse": [(box(24, 14, 0, 8), "glass"), (gable(24, 14, 8, 16), "glass")],
    "stadium": [(lathe(BOWL, 16), "concrete")],
    "radio mast": [(lathe([(4.5, 0), (1, 42)], 4), "steel"), (box(7, 7, 26, 29), "rust")],
    "hangar": [(box(26, 20, 0, 9), "steel"), (gable(26, 20, 9, 16), "steel")],
    "obelisk": [(lathe([(5, 0), (3, 27), (0, 32)], 4), "slate")],
    "cooling tower": [(lathe([(11, 0), (7, 16), (6.5, 22), (7.5, 28)], 16), "concrete")],
    "boiler house": [(box(18, 14, 0, 12), "brick"), (lathe([(2.5, 12), (2, 34)], 8, 5), "brick")],
    "radar": [(lathe([(4, 0), (4, 9)], 8), "slate"), (lathe(BALL, 14), "steel")],
    "Newton Hall": [(box(24, 12, 0, 22), "plaster"), (gable(25, 13, 22, 27), "slate")],
    "barn": [(box(22, 14, 0, 10), "timber"), (gable(23, 16, 10, 19), "rust")],
    "physics block": [(box(15, 15, 0, 33), "glass")],
    "lookout": [(box(4, 4, 0, 22), "timber"), (box(11, 11, 22, 28), "timber")],
    "oil tanks": [(lathe([(5, 0), (5, 15)], 12, x), "hazard") for x in (-5.5, 5.5)],
    "museum": [(box(22, 22, 0, 9), "plaster"), (lathe([(11, 9), (0, 24)], 4), "glass")],
    "bell tower": [
        (lathe([(5, 0), (5, 26)], 8), "sandstone"),
        (lathe([(6, 26), (0, 33)]), "slate"),
    ],
    "dormitory": [(box(27, 11, 0, 24), "brick"), (box(28, 12, 24, 25), "slate")],
    "planetarium": [(lathe([(11, 0), (11, 8), (8, 15), (0, 19)], 14), "copper")],
    "ore hopper": [(lathe([(3, 0), (3, 10), (9, 18), (9, 26)], 4), "rust")],
    "car park": [(box(26, 20, 0, 17), "concrete")],
    "old oak": [(lathe([(1.5, 0), (1.5, 8)]), "timber"), (lathe(BALL) * 1.25, "leaves")],
}


def terrain(x, y):
    return 2.2 * np.sin(x / 70) * np.cos(y / 90) + x / 140


def write(folder, cells=60):
    random, pieces, places, taken = np.random.default_rng(5), [], [], []

    def stand(parts, radius, apart):
        for _ in range(300):
            x, y = random.uniform(-REACH + 25, REACH - 25, 2)
            if all(math.hypot(x - a, y - b) > radius + r + apart for a, b, r in taken):
                taken.append((x, y, radius))
                yaw, sunk = random.uniform(0, math.tau), (0, 0, terrain(x, y) - 0.6)
                pieces.extend((placed(solid, x, y, yaw) + sunk, skin) for solid, skin in parts)
                return x, y
        return None

    for name, parts in LANDMARKS.items():
        places.append((name, *stand(parts, 16, 26)))
    skins = list(MATERIALS)[:-3] + ["plaster"]
    for _ in range(130):
        length, width, height = random.uniform((9, 7, 4), (20, 12, random.choice([8, 8, 8, 18])))
        walls = box(length, width, 0, height), random.choice(skins)
        stand([walls, (gable(length, width, height, height + 2.5), random.choice(skins))], 10, 2)
    for _ in range(260):
        stand([(lathe(BALL, 6) * random.uniform(0.3, 0.5) - (0, 0, 2), "leaves")], 3.5, 0)

    folder.mkdir(parents=True)
    rows = (f"{name},{x + UTM[0]:.1f},{y + UTM[1]:.1f}\n" for name, x, y in places)
    (folder / "landmarks.csv").write_text("name,x,y\n" + "".join(rows))
    textures = {name: _texture(random, *looks) for name, looks in MATERIALS.items()}
    side = 2 * REACH / TILES
    for column, row in itertools.product(range(TILES), repeat=2):
        corner = np.array([column, row]) * side - REACH
        own = [p for p in pieces if ((p[0].mean((0, 1))[:2] - corner) // side == 0).all()]
        skins = textures | {"ground": _ground(random, corner, side)}
        _write_tile(folder / f"Tile_{column}_{row}", own, skins, corner, side, cells // TILES)
    return {name: (x, y) for name, x, y in places}


def _write_tile(folder, pieces, skins, corner, side, cells):
    uv = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1).T / cells
    x, y = (corner + uv * side).T
    first = np.arange(len(uv)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = (first + [0, cells + 1, cells + 2, 0, cells + 2, 1]).reshape(-1, 3)
    parts = [(np.column_stack([x, y, terrain(x, y)]), uv, faces, "ground")]
    for solid, skin in pieces:
        facing = normals(solid)
        along = np.arctan2(facing[:, 0], -facing[:, 1])[:, None]
        u = solid[..., 0] * np.cos(along) + solid[..., 1] * np.sin(along)
        flat = (abs(facing[:, :2]).sum(axis=1) < 1e-6)[:, None]
        uv = np.dstack([u, np.where(flat, solid[..., 1], solid[..., 2])]).reshape(-1, 2) / 12
        parts.append((solid.reshape(-1, 3), uv, np.arange(len(uv)).reshape(-1, 3), skin))
    folder.mkdir()
    used, count = sorted({part[3] for part in parts}), 1
    for skin in used:
        skins[skin].save(folder / f"{skin}.jpg", quality=90)
    materials = "".join(f"newmtl {skin}\nKd 1 1 1\nmap_Kd {skin}.jpg\n" for skin in used)
    (folder / "tile.mtl").write_text(materials)
    with (folder / "tile.obj").open("w") as file:
        file.write("mtllib tile.mtl\n")
        for vertices, uv, faces, skin in parts:
            file.write("v %.3f %.3f %.3f\n" * len(uv) % (*(vertices + UTM).ravel().tolist(),))
            file.write("vt %.5f %.5f\n" * len(uv) % (*uv.ravel().tolist(),) + f"usemtl {skin}\n")
            numbers = (faces + count).repeat(2).tolist()
            file.write("f %d/%d %d/%d %d/%d\n" * len(faces) % (*numbers,))
            count += len(uv)


def _noise(random, cells, size):
    values = Image.fromarray(random.random((cells, cells), np.float32))
    return np.asarray(values.resize((size, size), Image.Resampling.BICUBIC))[..., None]


def _texture(random, base, other, pattern):
    v, u = np.mgrid[:256, :256, :1][:2] / 256
    marked = {
        "courses": v * 24 % 1 < 0.2,
        "windows": (u * 4 % 1 < 0.45) & (v * 3 % 1 < 0.5),
        "grid": (u * 6 % 1 < 0.15) | (v * 4 % 1 < 0.12),
        "ribs": u * 12 % 1 < 0.35,
        "bands": (u + v) * 2 % 1 < 0.35,
        "blotches": _noise(random, 24, 256) > 0.6,
    }[pattern]
    weathered = 0.7 + 0.35 * _noise(random, 6, 256) + 0.15 * _noise(random, 64, 256)
    return Image.fromarray((np.where(marked, other, base) * weathered).clip(0, 255).astype("uint8"))


def _ground(random, corner, side):
    y, x = np.mgrid[side:0:512j, 0:side:512j, :1][:2] + corner[::-1, None, None, None]
    dry = _noise(random, 9, 512).clip(0, 1)
    colour = dry * (168, 140, 92) + (1 - dry) * (92, 96, 58)
    paths = abs(np.sin(x / 31 + np.sin(y / 43)) * np.sin(y / 37 + np.cos(x / 53))) < 0.05
    colour = np.where(paths, (190, 180, 165), colour) * (0.8 + 0.35 * _noise(random, 170, 512))
    return Image.fromarray(colour.clip(0, 255).astype("uint8"))


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
