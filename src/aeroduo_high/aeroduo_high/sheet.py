"""A map as the pilot's input: a square picture with north up, and the way back to the world."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from aeroduo_high.presets import PilotConfig
from aeroduo_high.wording import wording
from vln_core.frames import Floats, Matrix
from vln_core.rasters import Raster
from vln_core.search_messages import Map

HINTS = 3
STEP_SCALE = 100.0  # metres; the high drone's step is predicted in these


class Sheet:
    def __init__(self, found: Map, config: PilotConfig) -> None:
        self.map, self._size, self._config = found, config.resolution, config
        heights, x, y, cell = found.elevation
        rows, columns = heights.shape
        self._side = side = max(rows, columns)
        south = (side - rows) * config.released  # which has its padding below the map
        self._filled = slice(south, south + rows), slice(columns)
        self.span, self.corner = side * cell, np.array([x, y + (side - south) * cell])  # north-west
        square = np.zeros((side, side, 4), np.uint8)
        square[self._filled][..., :3] = found.orthophoto.values
        if config.detail:
            square[self._filled][..., 3] = np.nan_to_num(
                64 + 4 * heights.clip(-8, 47)
            )  # unseen is 0
        # CMYK is Pillow's only mode that resizes four channels without treating one as alpha.
        image = Image.frombytes("CMYK", (side, side), square[::-1].tobytes())
        resampling = Image.Resampling.NEAREST if config.released else Image.Resampling.BILINEAR
        self.pixels = np.asarray(image.resize((config.size,) * 2, resampling))

    @cached_property
    def points(self) -> Matrix:
        """Of the output's cells."""
        shares = (np.moveaxis(np.indices((self._size,) * 2)[::-1], 0, -1) + 0.5) / self._size
        return self.corner + shares * (self.span, -self.span)

    def ask(self, instruction: str) -> str:
        """The text that follows the map."""
        text = wording(instruction, self._config)
        return text if self._config.released else f"{self.trajectory()}. {text}"

    def trajectory(self) -> str:
        """The high drone's path as text, in hundredths of the sheet from its top left."""
        shares = (np.array(self.map.path)[1:, :2] - self.corner) / (self.span, -self.span)
        return "path " + ", ".join(f"{x} {y}" for x, y in (100 * shares).astype(int).clip(0, 99))

    def hints(self, yaw: float | None) -> Floats:
        """For each output cell, how well it fits the stated bearing, and how far away it is."""
        if yaw is None or not self._config.detail:
            return np.zeros((self._size**2 * self._config.detail, HINTS), np.float32)
        x, y = (self.points - self.map.path[0][:2]).reshape(-1, 2).T
        error = np.abs((np.arctan2(y, x) - yaw + math.pi) % math.tau - math.pi) / math.radians(20)
        planes = (
            np.exp(-(error**4) / 2),
            np.minimum(error, 3) - 1,
            np.minimum(np.hypot(x, y) / 150, 3),
        )
        return np.stack(planes, axis=1).astype(np.float32)

    def offsets(self) -> Floats:
        """From the high drone to each output cell."""
        if not self._config.detail:
            return np.zeros((0, 2), np.float32)
        offsets = (self.points - self.map.path[-1][:2]).reshape(-1, 2) / STEP_SCALE
        return offsets.astype(np.float32)

    def to_map(self, output: Floats) -> Raster:
        """An output at the map's own size, as equation 3 has it."""
        image = Image.fromarray(output).resize((self._side,) * 2, Image.Resampling.BILINEAR)
        values = np.ascontiguousarray(np.asarray(image)[::-1][self._filled])
        return self.map.elevation._replace(values=values)

    def from_map(self, values: NDArray[Any]) -> Floats:
        """The reverse, by averaging. The padding is zero."""
        square = np.zeros((self._side,) * 2, np.float32)
        square[self._filled] = values
        return np.asarray(
            Image.fromarray(square[::-1]).resize((self._size,) * 2, Image.Resampling.BOX)
        )
