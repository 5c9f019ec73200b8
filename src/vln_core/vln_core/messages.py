"""What components say to each other. Each class is a topic, and mirrors a type in vln_msgs."""

from dataclasses import dataclass
from typing import ClassVar

from vln_core.errors import InputError, VehicleError
from vln_core.frames import Floats, Point, Pose
from vln_core.mission import Command, Ending
from vln_core.policy import Decision
from vln_core.view import Pixels, Shot


@dataclass(frozen=True)
class Message:
    on_link: ClassVar[bool] = False  # it crosses between drones, so it holds only numbers
    newest_only: ClassVar[bool] = False  # a newer one makes it worthless
    standing: ClassVar[bool] = False  # it holds between missions too, and is never sent late
    heartbeat: ClassVar[bool] = False  # resending a lost one would hold up those behind it

    mission: int  # its id, so that nothing left over from one mission can steer the next


@dataclass(frozen=True)
class Start(Message):
    instruction: str
    permit: int = 0


@dataclass(frozen=True)
class State(Message):
    """The vehicle's confirmed pose after `step` orders."""

    step: int
    pose: Pose
    collided: bool


@dataclass(frozen=True)
class Frame(Message):
    """The view from that step's confirmed pose."""

    step: int
    pose: Pose
    image: Pixels


@dataclass(frozen=True)
class Proposal(Message):
    """The policy's decision, and the command that it asks for; none if it stops."""

    step: int
    decision: Decision
    command: Command | None
    seconds: float  # spent in the model


@dataclass(frozen=True)
class Motion(Message):
    """A vehicle's state. The defaults are a simulator's, which has no pilot and no battery."""

    newest_only = standing = True

    pose: Pose
    velocity: Point
    collided: bool = False  # from a vehicle, since the last call; on the topic, in this mission
    stamp: float = 0.0  # when its oldest source was last good
    source: str = "odometry"  # that source
    airborne: bool = True
    authority: bool = False  # it takes our commands
    battery: float = 1.0
    takeover: str = ""  # why the pilot has it or wants it, if so
    trouble: str = ""  # why it is unfit to fly, if so
    time: float = 0.0  # when the vehicle node read it


@dataclass(frozen=True)
class Photo(Message):
    newest_only = True

    number: int
    shot: Shot


@dataclass(frozen=True)
class Cloud(Message):
    newest_only = True

    points: Floats  # count × xyz, in the world frame


@dataclass(frozen=True)
class Wish(Message):
    """A command for a moving vehicle, which the supervisor has yet to pass."""

    newest_only = True

    number: int
    command: Command


@dataclass(frozen=True)
class Order(Message):
    """A teleport that the supervisor has passed."""

    step: int
    command: Command


@dataclass(frozen=True)
class Progress(Message):
    step: int
    pose: Pose
    action: str
    confidence: float
    veto: str  # why the action was not allowed, if it was not
    seconds: float

    def __str__(self) -> str:
        x, y, z, _ = self.pose
        place = f"({x:6.1f}, {y:6.1f}, {z:4.1f})"
        line = f"{self.step + 1:3}  {place}  {self.action:<11}"
        line += f" {self.confidence:4.0%}" if self.confidence else ""
        return f"{line}  vetoed: {self.veto}" if self.veto else line.rstrip()


@dataclass(frozen=True)
class Abort(Message):
    """Any node's request to the supervisor to end the mission."""

    ending: Ending
    detail: str


@dataclass(frozen=True)
class Outcome(Message):
    ending: Ending
    detail: str
    actions: list[int]  # the dataset's own ids
    path: list[Point]
    vetoes: int
    seconds: float = 0.0  # of continuous flight

    def __str__(self) -> str:
        taken = f"{len(self.actions)} steps" if self.actions else f"{self.seconds:.0f} s"
        return f"{self.ending.value} after {taken}" + f": {self.detail}" * bool(self.detail)

    def raise_for_failure(self) -> None:
        """A mission that was flown is a result however it went. The others are errors."""
        if self.ending is Ending.REFUSED:
            raise InputError(self.detail)
        if self.ending is Ending.FAULT:
            raise VehicleError(self.detail)
