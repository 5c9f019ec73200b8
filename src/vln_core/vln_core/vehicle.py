"""The boundary between the graph and anything that flies or pretends to."""

from typing import Protocol

from vln_core.frames import Floats, Point, Pose
from vln_core.mission import Command
from vln_core.view import Pixels, Shot


class Vehicle(Protocol):
    """Any method may raise `VehicleError`; none may wait without a deadline."""

    fov: float
    """The camera's horizontal field of view, in degrees."""

    def state(self) -> tuple[Pose, bool]:
        """The pose, and whether anything was touched since the last call."""

    def sense(self) -> tuple[Pose, Pixels]:
        """The vehicle's pose at the moment of a camera picture, and that picture."""

    def send(self, command: Command) -> None:
        """Start carrying out a command. `state` tells when it is done."""


class Multirotor(Vehicle, Protocol):
    """A vehicle that also flies by `Velocity`, and senses on the move."""

    def motion(self) -> tuple[Pose, Point, bool]:
        """As `state`, with the velocity in the middle."""

    def shoot(self, depth: bool) -> Shot: ...

    def scan(self) -> Floats:
        """The lidar's points in the world frame: count × xyz."""
