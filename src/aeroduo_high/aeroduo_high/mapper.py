"""The mapper: the last five pictures that were taken far enough apart, as one map."""

import math
from collections import deque
from typing import Literal

import numpy as np
from pydantic import Field

from aeroduo_high import ortho
from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.frames import Floats, Point, rotation_of
from vln_core.messages import Cloud, Message, Photo
from vln_core.mission import Mission
from vln_core.search_messages import Map, Occupancy
from vln_core.view import Shot

FRAMES = 5
LOWEST_SHARE = 0.9  # of the mapping altitude; pictures from the climb are not used


class Altitudes(Config):
    low_altitude: float = Field(default=6.0, ge=2, le=100)
    """The low drone's cruising altitude, in metres above the world's origin."""
    high_altitude: float = Field(default=100.0, ge=20, le=500)
    """The high drone's."""

    @property
    def highest_passable(self) -> float:
        """Equation 5's threshold as a height, with room beneath the low drone."""
        return self.low_altitude - 2


class MapperSettings(Altitudes):
    cell: float = Field(default=1.0, ge=0.1, le=10)
    """The map's resolution, in metres."""
    frame_spacing: float = Field(default=30.0, gt=0)
    """Metres that the high drone flies between the pictures that are mapped."""
    elevation: Literal["depth", "lidar"] = "depth"
    """Where heights come from: the camera's depth image, or the lidar's point cloud."""
    global_map: bool = True
    """False uses only the newest picture, unrectified: an ablation."""


class Atlas:
    def __init__(self, settings: MapperSettings) -> None:
        self._settings = settings
        self._tiles: deque[ortho.Tile] = deque(maxlen=FRAMES if settings.global_map else 1)
        self._start: list[Point] = []
        self._count = 0

    def wants(self, position: Point) -> bool:
        high = position[2] >= LOWEST_SHARE * self._settings.high_altitude
        apart = math.dist(position, self._tiles[-1].camera) if self._tiles else math.inf
        return high and apart >= self._settings.frame_spacing

    def add(self, shot: Shot, cloud: Floats | None = None, mission: int = 0) -> Map:
        cell = self._settings.cell
        self._tiles.append(ortho.rectify(shot, cell, cloud, flat=not self._settings.global_map))
        self._start, self._count = self._start or [shot.position], self._count + 1
        path = self._start + [tile.camera for tile in self._tiles]
        return Map(mission, self._count, *ortho.stitch(self._tiles, cell), path)


class Mapper(Component):
    Settings = MapperSettings
    inputs, triggers, outputs = (Photo, Cloud), (Photo,), (Map, Occupancy)

    def __init__(self, settings: MapperSettings, given: None = None) -> None:
        self._settings = settings
        depth, down = np.ones((2, 2), np.float32), rotation_of(0, math.pi / 2)
        blank = Shot(np.zeros((2, 2, 3), np.uint8), (0, 0, 1), down, 90, depth)
        for cloud in None, np.zeros((1, 3), np.float32):  # compile before flying
            Atlas(settings).add(blank, cloud)

    def reset(self, mission: Mission) -> None:
        self._atlas = Atlas(self._settings)

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        photo, cloud = inputs.get(Photo), inputs.get(Cloud)
        if not photo or not self._atlas.wants(photo.shot.position):
            return []
        if photo.shot.depth is None and not cloud:
            return []
        found = self._atlas.add(photo.shot, cloud.points if cloud else None, photo.mission)
        heights = found.elevation.values
        grid = np.where(np.isnan(heights), -1, 100 * (heights > self._settings.highest_passable))
        return [
            found,
            Occupancy(photo.mission, found.elevation._replace(values=grid.astype(np.int8))),
        ]
