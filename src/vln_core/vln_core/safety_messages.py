"""What the supervisor hears and says, in and between missions. Stamps are on a monotonic clock."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from vln_core.frames import Floats
from vln_core.messages import Message
from vln_core.mission import Command


class Mode(str, Enum):
    IDLE = "idle"
    ENABLED = "enabled"  # it waits for the one mission that the operator named
    SHADOW = "shadow"  # a mission runs, and nothing is sent
    ENGAGING = "engaging"
    TAKING_OFF = "taking_off"
    FLYING = "flying"
    HOLDING = "holding"  # until whatever went stale is back
    LANDING = "landing"
    LATCHED = "latched"  # until the operator resumes


class Sector(NamedTuple):
    """Directions that a sensor covers, on the world's axes, and how far it finds them free."""

    yaw: float
    half_width: float
    lowest: float  # elevations
    highest: float
    reach: float


@dataclass(frozen=True)
class Obstacles(Message):
    """Within a sector's reach, there is nothing but the points."""

    newest_only = standing = heartbeat = True

    stamp: float
    points: Floats  # count × xyz, in the world frame
    sectors: list[Sector]


@dataclass(frozen=True)
class Pulse(Message):
    """A node, or the video, was alive `age` seconds ago."""

    standing = heartbeat = True

    source: str
    age: float = 0.0

    @classmethod
    def of(cls, node: str) -> "Pulse":
        return cls(0, f"the {node} node")


@dataclass(frozen=True)
class Setpoint(Message):
    """What the supervisor wants of a flying vehicle now. It is also the supervisor's heartbeat."""

    newest_only = standing = True

    command: Command
    stamp: float


@dataclass(frozen=True)
class Operate(Message):
    """An operator's word, which every supervisor in the graph hears directly."""

    standing = True

    verb: str  # stop, resume, land or enable
    number: int = 0  # the answer repeats it; for enable, it is the mission's permit
    instruction: str = ""
    take_off: bool = False


@dataclass(frozen=True)
class Status(Message):
    newest_only = standing = True

    mode: Mode
    reason: str
    answered: int = 0  # the number of the operator's last word
    refusal: str = ""  # why that was not obeyed

    def __str__(self) -> str:
        mode = self.mode.value.replace("_", " ")
        return f"{mode}: {self.reason}" if self.reason else mode
