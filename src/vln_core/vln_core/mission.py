"""What an agent is told, what it may command, and how its mission can end."""

from dataclasses import dataclass
from enum import Enum

from vln_core.frames import Point, Pose

MAX_STEPS = 100  # OpenFly's limit


@dataclass(frozen=True)
class Mission:
    id: int
    instruction: str
    permit: int = 0  # the number of the operator's word that enabled it, if one did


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


@dataclass(frozen=True)
class TakeOff:
    pass


@dataclass(frozen=True)
class Land:
    pass


@dataclass(frozen=True)
class Engage:
    """Ask for control authority."""


@dataclass(frozen=True)
class Release:
    """Brake, and give authority back."""


Command = MoveTo | Velocity | Hold | TakeOff | Land | Engage | Release


class Ending(str, Enum):
    STOPPED = "stopped"  # by the agent's own choice; only a scorer knows whether at the goal
    LOST = "lost"  # the agent stopped, and does not believe that this is the goal
    COLLISION = "collision"
    STEP_LIMIT = "step_limit"
    TIME_LIMIT = "time_limit"
    CANCELLED = "cancelled"
    HALTED = "halted"  # by the pilot, an emergency stop or a safety limit
    REFUSED = "refused"  # it cannot be flown, and nothing moved
    FAULT = "fault"  # of the vehicle or a node, not of the policy
