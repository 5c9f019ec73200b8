"""The one component that moves a teleporting vehicle. It confirms each pose."""

from vln_core.component import Component, Inputs
from vln_core.messages import Order, Outcome, State
from vln_core.mission import MoveTo
from vln_core.vehicle import Vehicle
from vln_vehicle.link import Linked
from vln_vehicle.polling import attempts


class Teleporter(Component):
    Settings = Linked
    inputs, outputs = (Order, Outcome), (State,)
    senses = True

    def __init__(self, settings: Linked, given: Vehicle) -> None:
        self._timeout, self._vehicle = settings.link.timeout, given

    def step(self, now: float, inputs: Inputs) -> list[State]:
        if inputs.get(Outcome):
            return []
        if not (order := inputs.get(Order)):  # a contact before the mission is not the mission's
            return [State(inputs.mission, 0, self._vehicle.state(now).pose, False)]
        self._vehicle.send(order.command)
        motion = self._vehicle.state(now)
        if isinstance(order.command, MoveTo):
            for _ in attempts(self._timeout, "pose was confirmed", order.command.pose):
                if motion.collided or motion.pose.near(order.command.pose):
                    break
                motion = self._vehicle.state(now)
        return [State(order.mission, order.step + 1, motion.pose, motion.collided)]
