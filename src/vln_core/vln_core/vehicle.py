"""The boundary between the graph and anything that flies or pretends to."""

from typing import Literal, Protocol

from vln_core.frames import Pose
from vln_core.messages import Motion
from vln_core.mission import Command
from vln_core.safety_messages import Obstacles
from vln_core.view import Shot

Ranging = Literal["lidar", "depth", "distances"]


class Vehicle(Protocol):
    """Any method may raise `VehicleError`; none may wait without a deadline.

    What it returns is in the world frame, and belongs to no mission.
    """

    def state(self, now: float) -> Motion: ...

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        """The newest picture, and the vehicle's pose when it was taken."""

    def send(self, command: Command) -> None:
        """Start carrying out a command. `state` tells how it goes."""

    def close(self) -> None: ...


class Multirotor(Vehicle, Protocol):
    """A vehicle that flies by `Velocity`, where the others teleport by `MoveTo`."""

    def watch(self, now: float) -> float:
        """When its video was last live."""

    def scan(self, now: float, sensor: Ranging) -> Obstacles: ...
