"""The one component that moves the vehicle: it carries out each order and confirms the pose."""

from vln_core.component import Component, Inputs
from vln_core.messages import Order, Outcome, State
from vln_core.mission import Hold, MoveTo
from vln_core.vehicle import Vehicle
from vln_vehicle.airsim.vehicle import AirSimSettings, AirSimVehicle
from vln_vehicle.polling import attempts


class Driver(Component):
    Settings = AirSimSettings
    inputs, outputs = (Order, Outcome), (State,)

    def __init__(self, settings: AirSimSettings, given: Vehicle | None = None) -> None:
        self._timeout = settings.timeout
        self._vehicle = given or AirSimVehicle(settings)

    def step(self, now: float, inputs: Inputs) -> list[State]:
        if inputs.get(Outcome):
            self._vehicle.send(Hold())
            return []
        if not (order := inputs.get(Order)):
            pose, _ = self._vehicle.state()  # a contact before the mission is not the mission's
            return [State(inputs.mission, 0, pose, False)]
        self._vehicle.send(order.command)
        pose, collided = self._vehicle.state()
        if isinstance(order.command, MoveTo):
            for _ in attempts(self._timeout, "pose was confirmed", order.command.pose):
                if collided or pose.near(order.command.pose):
                    break
                pose, collided = self._vehicle.state()
        return [State(order.mission, order.step + 1, pose, collided)]

    def close(self) -> None:
        self._vehicle.send(Hold())
