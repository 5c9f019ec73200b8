"""The LightVLN paper's bench: a disarmed aircraft's telemetry, beside a flight in AirSim."""

from vln_core.component import Component, Inputs
from vln_core.errors import NodeError
from vln_core.messages import Motion
from vln_vehicle.link import Linked
from vln_vehicle.safety.limits import GONE
from vln_vehicle.wrappers.dji_telemetry import DjiTelemetry


class Bench(Component):
    Settings = Linked
    inputs, outputs = (), (Motion,)
    senses = True
    always = True
    rate = 10.0

    def __init__(self, settings: Linked, given: DjiTelemetry) -> None:
        """`given` only listens: it has no publisher and no service client."""
        self._aircraft = given

    def step(self, now: float, inputs: Inputs) -> list[Motion]:
        motion = self._aircraft.state(now)
        if self._aircraft.armed:
            raise NodeError("the aircraft has armed, so the bench run stops", 1)
        if now - self._aircraft.status.stamp > GONE:
            raise NodeError("the aircraft's flight status has stopped, so the bench run stops", 1)
        return [motion]
