"""The one component that moves a flying vehicle. If the supervisor falls silent, it lets go."""

import math
from dataclasses import replace

from vln_core.component import Component, Inputs
from vln_core.errors import NodeError
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Hold, Land, Mission, Release, TakeOff
from vln_core.safety_messages import Setpoint
from vln_core.vehicle import Multirotor
from vln_vehicle.link import Linked
from vln_vehicle.safety.limits import GONE, STALE

AIRBORNE = 1.0  # metres; until it has been this high, AirSim reports the ground as a collision
AGAIN = 0.5  # seconds between attempts to give authority back
ABANDONED = 5.0  # seconds of the supervisor's silence in flight that end the graph


class Driver(Component):
    Settings = Linked
    inputs, outputs = (Setpoint,), (Motion,)
    senses = True
    always = True

    def __init__(self, settings: Linked, given: Multirotor) -> None:
        self._vehicle, self._period = given, 1 / settings.link.rate
        # airsim_ros_pkgs applies each velocity for only 0.05 s.
        self.rate = 40.0 if settings.link.kind == "airsim_ros" else settings.link.rate
        self._setpoint = Setpoint(0, Release(), -math.inf)
        self._sent: Command = Release()
        self._reported = self._released = -math.inf
        self._authority = self._has_engaged = self._dropped = False
        self._airborne = self._collided = False

    def reset(self, mission: Mission) -> None:
        self._airborne = self._collided = False

    def step(self, now: float, inputs: Inputs) -> list[Motion]:
        if fresh := inputs.take(Setpoint):
            self._setpoint = fresh
        command = self._command(now)
        if not (fresh and command == self._sent):
            self._carry_out(now, command)
        if fresh or now - self._reported < 0.75 * self._period:
            return []
        self._reported, motion = now, self._vehicle.state(now)
        self._authority = motion.authority
        self._collided |= motion.collided and self._airborne
        self._airborne |= motion.pose.z > AIRBORNE
        return [replace(motion, mission=inputs.mission, collided=self._collided, time=now)]

    def close(self) -> None:
        if self._has_engaged and (self._authority or self._sent != Release()):
            self._vehicle.send(Release())

    def _command(self, now: float) -> Command:
        command, silence = self._setpoint.command, now - self._setpoint.stamp
        idle = self._sent == Release()
        # Once it has let go by itself, a supervisor that wakes must start again from a release.
        self._dropped = (self._dropped or (silence > GONE and not idle)) and command != Release()
        if self._dropped and silence > ABANDONED:
            raise NodeError(f"nothing from the supervisor for {ABANDONED:g} s", 1)
        if self._dropped or (idle and (silence > STALE or command != Engage())):
            return Release()
        return Hold() if silence > STALE else command

    def _carry_out(self, now: float, command: Command) -> None:
        before, self._sent = self._sent, command
        if isinstance(command, Release):
            unheeded = self._has_engaged and self._authority and now - self._released > AGAIN
            if before != command or unheeded:
                self._released = now
                self._vehicle.send(command)
        elif isinstance(command, Engage):
            if before == Release():  # once only, or it could take authority back from the pilot
                self._has_engaged = True
                self._vehicle.send(command)
        elif self._authority and not (isinstance(command, TakeOff | Land) and before == command):
            self._vehicle.send(command)
