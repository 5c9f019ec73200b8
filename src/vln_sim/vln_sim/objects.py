"""The things on the ground that search episodes ask for, at their real sizes."""

from dataclasses import dataclass

import numpy as np

from vln_sim.landmarks import Landmark, Part
from vln_sim.shapes import Solid, box, gable, lathe, placed

_DARK = 0.2


def _lying(profile: list[tuple[float, float]], height: float) -> Solid:
    """A lathe whose axis runs along x."""
    return lathe(profile, 8) @ np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]]) + (0, 0, height)


def _wheels(*xs: float, width: float = 2.5, size: float = 1.0) -> list[Part]:
    return [Part(box(size, width, 0, size, x), _DARK) for x in xs]


OBJECTS: dict[str, list[Part]] = {
    "car": [
        Part(box(4.8, 2, 0.3, 1.1)),
        Part(box(2.6, 1.8, 1.1, 1.6, -0.2), _DARK),
        Part(box(2.5, 1.8, 1.6, 1.7, -0.2)),
        *_wheels(-1.5, 1.5, width=2.1, size=0.7),
    ],
    "truck": [
        Part(box(2, 2.4, 0.6, 2.7, 2.8)),
        Part(box(2.1, 2.5, 1.7, 2.4, 2.8), _DARK),
        Part(box(5.4, 2.4, 0.8, 1.5, -1.1), 0.85),
        *_wheels(-2.6, 2.7),
    ],
    "bus": [
        Part(box(10, 2.6, 0.5, 3.1)),
        Part(box(10.1, 2.7, 1.7, 2.6), _DARK),
        *_wheels(-3.2, 3.2, width=2.7),
    ],
    "container": [Part(box(6.1, 2.5, 0, 2.6))],
    "tent": [Part(gable(6, 5.5, 0, 3))],
    "tanker": [
        Part(_lying([(0.6, -4.5), (1.15, -4), (1.15, 2), (0.6, 2.5)], 2)),
        Part(box(1.8, 2.3, 0.6, 2.6, 3.6), 0.5),
        *_wheels(-3.4, -2.1, 3.5),
    ],
    "helicopter": [
        Part(_lying([(0.2, -5), (0.4, -1.5), (1.2, -0.5), (1.2, 1.5), (0.4, 3)], 1.4)),
        Part(box(9, 0.5, 2.8, 3, 0.5), _DARK),
        Part(box(0.5, 9, 2.8, 3, 0.5), _DARK),
    ],
    "kiosk": [Part(lathe([(1.8, 0), (1.8, 2.2)], 6), 0.55), Part(lathe([(3, 2.2), (0, 3.4)], 6))],
    "boat": [
        Part(_lying([(1.1, -3.5), (1.3, 1), (0.1, 4)], 1.0) * (1, 1, 0.7)),
        Part(box(2, 1.5, 1.4, 2.5, -1), 0.7),
    ],
    "tractor": [
        Part(box(4, 1.7, 0.7, 1.8)),
        Part(box(1.8, 1.8, 1.8, 3, -1)),
        *_wheels(-1.1, width=2.8, size=1.7),
        *_wheels(1.4, width=2.3),
    ],
}
HELD_OUT = ("boat", "tractor")  # these stand only in unseen towns


@dataclass(frozen=True, eq=False)
class GroundObject:
    kind: str
    colour: str
    x: float
    y: float
    yaw: float
    beside: Landmark | None

    @property
    def name(self) -> str:
        return f"{self.colour} {self.kind}"

    @property
    def parts(self) -> list[Part]:
        return OBJECTS[self.kind]

    def place(self, solid: Solid) -> Solid:
        return placed(solid, self.x, self.y, self.yaw)
