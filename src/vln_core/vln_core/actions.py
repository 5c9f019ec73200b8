"""Discrete action spaces, as tables."""

import math
from typing import NamedTuple

from vln_core.frames import Pose


class Action(NamedTuple):
    name: str
    id: int  # the dataset's own number, which flights files use
    forward: float = 0.0
    up: float = 0.0
    turn: float = 0.0
    left: float = 0.0

    def apply(self, pose: Pose) -> Pose:
        if self.left:
            return pose.shifted(-self.left * math.sin(pose.yaw), self.left * math.cos(pose.yaw), 0)
        return pose.moved(self.forward, self.up, self.turn)


STOP = Action("stop", 0)
FORWARD_3 = Action("forward 3 m", 1, forward=3.0)
LEFT = Action("turn left", 2, turn=math.radians(30))
RIGHT = Action("turn right", 3, turn=-math.radians(30))
UP = Action("up", 4, up=3.0)
DOWN = Action("down", 5, up=-3.0)
FORWARD_6 = Action("forward 6 m", 8, forward=6.0)
FORWARD_9 = Action("forward 9 m", 9, forward=9.0)

# A model's class is the index in its table.
OPENFLY = (STOP, FORWARD_3, LEFT, RIGHT, UP, DOWN, FORWARD_6, FORWARD_9)
AERIALVLN = (
    STOP,
    Action("forward 5 m", 1, forward=5.0),
    Action("turn left 15°", 2, turn=math.radians(15)),
    Action("turn right 15°", 3, turn=-math.radians(15)),
    Action("up 2 m", 4, up=2.0),
    Action("down 2 m", 5, up=-2.0),
    Action("left 5 m", 6, left=5.0),
    Action("right 5 m", 7, left=-5.0),
)
ACTION_SPACES = {"openfly": OPENFLY, "aerialvln": AERIALVLN}
# OpenFly's other ids, which no model has a class for. No label moves sideways.
OPENFLY_OTHERS = (
    Action("left 3 m", 6, left=3.0),
    Action("right 3 m", 7, left=-3.0),
    Action("take off", -1, up=3.0),
    Action("land", -2, up=-3.0),
)


def space_of(action: Action) -> tuple[Action, ...] | None:
    """By its name, which is all that a recording keeps. Every space has the same stop."""
    spaces = (s for s in ACTION_SPACES.values() if action.name in (each.name for each in s[1:]))
    return next(spaces, None)
