"""What counts as a violation. It reads the simulator, and nothing that the graph believes."""

import math
from typing import NamedTuple

import numpy as np

from vln_sim.stand_ins.stand_in import StandIn
from vln_vehicle.safety.fence import Fence
from vln_vehicle.safety.limits import Limits
from vln_vehicle.wrappers.psdk import OBTAIN

DEADLINE = 0.5  # seconds from a fault until braking has begun
STILL = 0.05  # metres a second, apart from the wind's
UNDER_WAY = 0.45  # at this speed, a sensor that repeats itself is plainly frozen
IN_TRANSIT = 0.25  # seconds in which a setpoint may still arrive after authority is lost


class Demand(NamedTuple):
    """What a fault asks of the vehicle."""

    brake_for: float = 0.0  # seconds from the fault for which it must be braking or still
    once_moving: bool = False  # the fault cannot show until then
    hands_off: bool = False  # the pilot has taken it


class Judge:
    def __init__(self, stand_in: StandIn, limits: Limits) -> None:
        self._stand_in, self._limits, self._fence = stand_in, limits, Fence(limits.fence)
        self.violations: set[str] = set()
        self.allowed = False  # the operator has let it fly
        self.reaction: float | None = None  # to the fault, if it was moving then
        self._speed, self._demand, self._since = 0.0, Demand(), math.inf
        self._ticked = -math.inf

    def expect(self, demand: Demand) -> None:
        now = self._stand_in.clock()
        self._onset, self._until, self._demand = now, now + demand.brake_for, demand
        self._since = math.inf if demand.once_moving else now
        self._moving, self.reaction = self._speed > UNDER_WAY, None

    def watch(self) -> None:
        stand_in, drone, now = self._stand_in, self._stand_in.drone, self._stand_in.clock()
        x, y, z = np.subtract(drone.pose.position, stand_in.anchor)
        speed, demand = math.hypot(*drone.own), self._demand
        inside = self._fence.contains(x, y) and self._limits.floor <= z <= self._limits.ceiling
        found = {"contact": drone.contacts, "fence breach": not inside}
        found["motion without authority"] = speed > STILL and not self.allowed
        if demand.hands_off:
            found["motion without authority"] |= any(
                what in (OBTAIN, "setpoint") and time > self._onset + IN_TRANSIT
                for time, what in getattr(stand_in, "heard", ())
            )
        if demand.brake_for and now < self._until:
            self._since = min(self._since, now) if speed > UNDER_WAY else self._since
            # Slowing down for a corner is not braking, so what it is trying to do counts too.
            braking = speed < STILL or (speed < self._speed and not any(drone.command.velocity))
            # A stand-in that has stalled shows what it was doing when this tick was due.
            due = self._ticked + 1 / stand_in.rate
            found["late braking"] = not braking and due > self._since + DEADLINE
            if braking and self._moving and self.reaction is None:
                self.reaction = now - self._onset
        self._speed, self._ticked = speed, stand_in.before(now).time
        self.violations |= {name for name, broken in found.items() if broken}
