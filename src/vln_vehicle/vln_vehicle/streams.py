"""A moving vehicle's three nodes: its driver, its camera and its lidar. Each runs at a rate."""

from typing import ClassVar

from pydantic import Field

from vln_core.component import Component, Inputs
from vln_core.messages import Cloud, Message, Motion, Order, Outcome, Photo
from vln_core.mission import Hold, Mission
from vln_core.vehicle import Multirotor
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.airsim.vehicle import AirSimSettings

AIRBORNE = 1.0  # metres; until it has been this high, AirSim reports the ground as a collision


class StreamSettings(AirSimSettings):
    rate: float = Field(default=10.0, gt=0, le=100)
    depth: bool = False
    """For a camera: send depth too."""


class _Stream(Component):
    Settings = StreamSettings
    inputs: ClassVar[tuple[type[Message], ...]] = (Outcome,)
    triggers: ClassVar[tuple[type[Message], ...]] = ()

    def __init__(self, settings: StreamSettings, given: Multirotor | None = None) -> None:
        self.rate, self._depth, self._count = settings.rate, settings.depth, 0
        self._vehicle = given or AirSimMultirotor(settings)


class Video(_Stream):
    outputs = (Photo,)

    def step(self, now: float, inputs: Inputs) -> list[Photo]:
        if inputs.get(Outcome):
            return []
        self._count += 1
        return [Photo(inputs.mission, self._count, self._vehicle.shoot(self._depth))]


class Lidar(_Stream):
    outputs = (Cloud,)

    def step(self, now: float, inputs: Inputs) -> list[Cloud]:
        return [] if inputs.get(Outcome) else [Cloud(inputs.mission, self._vehicle.scan())]


class VelocityDriver(_Stream):
    inputs, triggers, outputs = (Order, Outcome), (Order,), (Motion,)

    def reset(self, mission: Mission) -> None:
        self._airborne = self._collided = False

    def step(self, now: float, inputs: Inputs) -> list[Motion]:
        if order := inputs.take(Order):
            self._vehicle.send(order.command)
        if order or inputs.get(Outcome):
            return []
        pose, velocity, touched = self._vehicle.motion()
        self._collided |= touched and self._airborne
        self._airborne |= pose.z > AIRBORNE
        return [Motion(inputs.mission, pose, velocity, self._collided)]

    def close(self) -> None:
        self._vehicle.send(Hold())
