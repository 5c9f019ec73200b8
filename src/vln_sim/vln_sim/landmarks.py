"""The landmarks that instructions name: their kinds, colours, sizes and meshes."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vln_core.sites import Place
from vln_sim.shapes import Solid, box, gable, lathe, placed, square

COLOURS = {
    "red": (205, 35, 35),
    "orange": (245, 135, 20),
    "yellow": (240, 220, 40),
    "green": (35, 185, 65),
    "blue": (35, 85, 225),
    "purple": (135, 45, 190),
    "pink": (250, 135, 190),
    "white": (250, 250, 250),
}
SIZES = {"small": 0.85, "medium": 1.05, "large": 1.3}


class Part(NamedTuple):
    solid: Solid
    tone: float = 1.0  # of the landmark's colour
    windows: bool = False


def _corners(half: float) -> list[tuple[float, float]]:
    return [(x, y) for x in (-half, half) for y in (-half, half)]


def _sails(hub: float) -> list[Part]:
    # Two crosses at right angles, so that a windmill is one from every side.
    arm = box(1.0, 2.6, -10.5, 10.5)
    arms = []
    for tilt in (-math.pi / 4, math.pi / 4):
        cos, sin = math.cos(tilt), math.sin(tilt)
        arms.append(arm @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]]) + (3.4, 0, hub))
    return [Part(placed(arm, 0, 0, yaw), 0.8) for arm in arms for yaw in (0, math.pi / 2)]


def _pagoda_storey(floor: int) -> list[Part]:
    half, base = 5.0 - 0.8 * floor, 7.0 * floor
    roof = square([(half + 3.2, base + 4.5), (half - 0.8, base + 7)])
    return [Part(square([(half, base), (half, base + 4.5)]), 0.6), Part(roof)]


_ARC = [(12 * math.cos(angle), 11 + 12 * math.sin(angle)) for angle in np.linspace(0, 1.5, 6)]
_TURRET = [(2.6, 0), (2.6, 20), (3.4, 20), (0, 27)]

KINDS: dict[str, list[Part]] = {
    "arch": [
        *(Part(box(3.6, 3.6, 0, 19, x, y)) for x, y in _corners(6.5)),
        Part(box(18, 18, 19, 26)),
    ],
    "castle": [
        Part(box(14, 14, 0, 16), 0.85),
        *(Part(lathe(_TURRET, 8, x, y)) for x, y in _corners(7)),
    ],
    "church": [
        Part(box(15, 10, 0, 12, x=-3), windows=True),
        Part(gable(15, 11, 12, 18, x=-3), 0.7),
        Part(square([(3, 0), (3, 21), (0, 34)], x=6)),
        *(Part(box(*bar, x=6)) for bar in [(0.9, 0.9, 32, 39), (0.9, 5, 36, 37), (5, 0.9, 36, 37)]),
    ],
    "dome": [Part(lathe([(11, 0), (11, 11)], 14), 0.75, True), Part(lathe(_ARC, 14))],
    "factory": [
        Part(box(20, 15, 0, 11), 0.85, True),
        *(Part(lathe([(2, 11), (1.5, 33)], 8, x, y)) for x, y in [(-7, -4), (0, 4), (7, -4)]),
    ],
    "lighthouse": [
        *(
            Part(lathe([(4.8 - 0.4 * i, 5.5 * i), (4.4 - 0.4 * i, 5.5 * i + 5.5)]), 1 - i % 2 * 0.6)
            for i in range(5)
        ),
        Part(lathe([(4.4, 27.5), (4.4, 28.7)])),
        Part(lathe([(2, 28.7), (2, 32)]), 0.3),
        Part(lathe([(3, 32), (0, 35)])),
    ],
    "pagoda": [
        *(part for floor in range(4) for part in _pagoda_storey(floor)),
        Part(square([(1.8, 28), (0, 33)])),
    ],
    "pyramid": [Part(square([(11, 0), (0, 28)]))],
    "silos": [
        Part(lathe([(4.2, 0), (4.2, 23), (3, 25.5), (0, 26.5)], 10, x, y))
        for x, y in [(5.4, 0), (-2.7, 4.7), (-2.7, -4.7)]
    ],
    "skyscraper": [
        Part(square([(6, 0), (6, 33), (4, 33), (4, 42)]), windows=True),
        Part(square([(0.6, 42), (0.4, 48)])),
    ],
    "water tower": [
        *(Part(box(1.3, 1.3, 0, 20, x, y), 0.7) for x, y in _corners(3.4)),
        Part(lathe([(4, 18.5), (7, 21), (7, 28), (0, 31.5)], 12)),
    ],
    "windmill": [Part(lathe([(5, 0), (2.8, 24), (0, 28)], 8)), *_sails(hub=23)],
}
_POINTS = {kind: np.concatenate([part.solid for part in parts]) for kind, parts in KINDS.items()}
_RADII = {kind: np.linalg.norm(points[..., :2], axis=-1).max() for kind, points in _POINTS.items()}


@dataclass(frozen=True, eq=False)
class Landmark:
    kind: str
    colour: str
    size: str
    x: float
    y: float
    yaw: float

    @property
    def name(self) -> str:
        return f"{self.colour} {self.kind}"

    @property
    def radius(self) -> float:
        return float(_RADII[self.kind] * SIZES[self.size])

    @property
    def parts(self) -> list[Part]:
        return KINDS[self.kind]

    def place(self, solid: Solid) -> Solid:
        return placed(solid, self.x, self.y, self.yaw, SIZES[self.size])


Mark = Landmark | Place  # a town's, or one that a user has named


def resemble(one: Mark, other: Mark) -> bool:
    if isinstance(one, Landmark) and isinstance(other, Landmark):
        return one.kind == other.kind or one.colour == other.colour
    return not set(one.name.lower().split()).isdisjoint(other.name.lower().split())
