"""What tells the datasets apart: their actions, frames, cameras and official protocols."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from vln_core.actions import ACTION_SPACES, OPENFLY_OTHERS, Action
from vln_core.episode import Episode
from vln_core.frames import Matrix, Point, Pose, wrap
from vln_core.mission import MAX_STEPS

Axes = tuple[Point, Point, Point]  # east, north and up, in the dataset's own x, y and z
ENU: Axes = (1, 0, 0), (0, 1, 0), (0, 0, 1)
NED: Axes = (0, 1, 0), (1, 0, 0), (0, 0, -1)
NWU: Axes = (0, -1, 0), (1, 0, 0), (0, 0, 1)


@dataclass(frozen=True)
class Layout:
    name: str
    axes: Axes = ENU
    kind: Literal["route", "search"] = "route"
    action_space: str = "openfly"
    max_steps: int = MAX_STEPS
    second: float = 1.0  # in the dataset's unit of time
    vehicle: str = ""  # these three are as in the dataset's settings.json
    camera: str = ""
    aspect: float = 1.0

    @property
    def protocol(self) -> str:
        return "" if self.name == "towns" else self.name

    @cached_property
    def actions(self) -> dict[int, Action]:
        others = OPENFLY_OTHERS if self.action_space == "openfly" else ()
        return {action.id: action for action in ACTION_SPACES[self.action_space] + others}

    @cached_property
    def to_world(self) -> Matrix:
        """Multiplies rows of the dataset's points from the right. Its transpose goes back."""
        return np.array(self.axes, float).T

    def points(self, rows: list[list[float]]) -> list[Point]:
        return list(map(tuple, (np.array([row[:3] for row in rows]) @ self.to_world).tolist()))

    def pose(self, position: list[float], yaw: float) -> Pose:
        place, (east, north, _) = self.points([position, [math.cos(yaw), math.sin(yaw), 0]])
        return Pose(*place, math.atan2(north, east))

    def own(self, pose: Pose) -> tuple[list[float], float]:
        """The position and yaw in the dataset's frame."""
        heading = math.cos(pose.yaw), math.sin(pose.yaw), 0
        position, (x, y, _) = (np.array([pose.position, heading]) @ self.to_world.T).tolist()
        return position, wrap(math.atan2(y, x))


ROUTES, SEARCHES = Layout("towns"), Layout("towns", kind="search")
OPENFLY = Layout("openfly", NWU, vehicle="drone_1", camera="front_custom", aspect=16 / 9)
AERIALVLN = Layout(
    "aerialvln", NED, action_space="aerialvln", max_steps=500, vehicle="Drone_1", camera="front_0"
)
HAL13K = Layout("hal13k", NED, "search", second=0.1)


class Labelled(Episode):
    """A route with the actions that fly it."""

    actions: list[int] = []
    """Ids of its action space, ending with the stop."""
    folder: str = ""
    """Of its pictures, within the dataset."""
    pictures: list[tuple[str, int]] = []
    """For each action, a picture's name, and how many pictures earlier the action began."""
    pitch: float = 0.0
    """Radians that the camera looks down."""
    flaw: str = ""
    """Why its labels cannot be trained on."""

    def poses(self, layout: Layout) -> list[Pose]:
        """Where each action begins."""
        poses = [self.start]
        for action in self.actions[:-1]:
            poses.append(layout.actions[action].apply(poses[-1]))
        return poses
