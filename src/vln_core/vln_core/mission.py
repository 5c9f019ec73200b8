"""What an agent is told, what it may command, and how its mission can end."""

from dataclasses import dataclass
from enum import Enum

from vln_core.frames import Point, Pose

MAX_STEPS = 100  # OpenFly's limit


@dataclass(frozen=True)
class Mission:
    id: int
    instruction: str


@dataclass(frozen=True)
class MoveTo:
    pose: Pose


@dataclass(frozen=True)
class Velocity:
    velocity: Point  # in the world frame
    yaw_rate: float = 0.0


@dataclass(frozen=True)
class Hold:
    pass


Command = MoveTo | Velocity | Hold


class Ending(str, Enum):
    STOPPED = "stopped"  # by the agent's own choice; only a scorer knows whether at the goal
    COLLISION = "collision"
    STEP_LIMIT = "step_limit"
    TIME_LIMIT = "time_limit"
    CANCELLED = "cancelled"
    REFUSED = "refused"  # the instruction cannot be flown, and nothing moved
    FAULT = "fault"  # of the vehicle or a node, not of the policy
