"""The boundary between the graph and anything that flies or pretends to."""

from typing import Protocol

from vln_core.frames import Pose
from vln_core.mission import Command
from vln_core.view import Pixels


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
