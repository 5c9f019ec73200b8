"""What a model expects to see, and how a camera's picture is made to fit."""

import math
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from vln_core.config import Config
from vln_core.frames import Floats, Matrix, Point

Pixels = NDArray[np.uint8]  # rows × columns × RGB


class Shot(NamedTuple):
    """A picture, with all that is needed to place its pixels in the world."""

    image: Pixels
    position: Point
    rotation: Matrix  # from the camera's forward, left and up to the world
    fov: float
    depth: Floats | None = None  # along the optical axis

    @property
    def focal(self) -> float:
        return self.image.shape[1] / 2 / math.tan(math.radians(self.fov) / 2)


def in_order(pixels: NDArray[Any]) -> NDArray[Any]:
    """AirSim's BGR is only viewed as RGB. A plane at a time, its copy is several times faster."""
    if pixels.ndim == 2 or pixels.strides[2] > 0:
        return pixels
    copy = pixels[..., ::-1].copy()
    copy[..., 0], copy[..., 2] = pixels[..., 0], pixels[..., 2]
    return copy


def pixel_rays(rows: int, columns: int, fov: float) -> Matrix:
    """rows × columns × (forward, left, up), each a metre long along the optical axis."""
    up, left = np.mgrid[(rows - 1) / 2 : -rows / 2 : -1, (columns - 1) / 2 : -columns / 2 : -1]
    focal = columns / 2 / math.tan(math.radians(fov) / 2)
    return np.dstack([np.ones_like(up), left / focal, up / focal])


class View(Config):
    width: int = Field(default=224, gt=0, le=4096)
    height: int = Field(default=224, gt=0, le=4096)
    fov: float = Field(default=90.0, gt=0, lt=180)
    """Horizontal field of view, in degrees."""
    pitch: float = Field(default=0.0, ge=-90, le=90)
    """Degrees that the camera looks down."""
    crop: bool = False
    """Cut a taller picture to its central band, where the paper squashes it."""

    @classmethod
    def of(cls, resolution: str) -> "View":
        width, height = map(int, resolution.split("x"))
        return cls(width=width, height=height)

    def rows_used(self, rows: int, columns: int) -> int:
        """How many of a picture's central rows it keeps."""
        spare = max(0, rows - round(columns * self.height / self.width)) // 2
        return rows - 2 * spare if self.crop else rows

    def fit(self, image: Pixels) -> Pixels:
        used = self.rows_used(*image.shape[:2])
        image = image[(len(image) - used) // 2 :][:used]
        if image.shape[:2] == (self.height, self.width):
            return np.require(in_order(image), requirements="W")
        # numba is slow to import, and most nodes and commands never resize.
        from vln_core.resize import resize

        return resize(image, self.width, self.height)

    def warm_up(self) -> None:
        """Load the resizing now, so that the first picture in flight need not wait for it."""
        import_module("vln_core.resize")
