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

    def apply(self, pose: Pose) -> Pose:
        return pose.moved(self.forward, self.up, self.turn)


STOP = Action("stop", 0)
FORWARD_3 = Action("forward 3 m", 1, forward=3.0)
LEFT = Action("turn left", 2, turn=math.radians(30))
RIGHT = Action("turn right", 3, turn=-math.radians(30))
UP = Action("up", 4, up=3.0)
DOWN = Action("down", 5, up=-3.0)
FORWARD_6 = Action("forward 6 m", 8, forward=6.0)
FORWARD_9 = Action("forward 9 m", 9, forward=9.0)

# A model's class is the index in its table. OpenFly never uses its ids 6 and 7.
OPENFLY = (STOP, FORWARD_3, LEFT, RIGHT, UP, DOWN, FORWARD_6, FORWARD_9)
ACTION_SPACES = {"openfly": OPENFLY}
