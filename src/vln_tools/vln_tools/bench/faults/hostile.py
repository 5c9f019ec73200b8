"""A policy that does its best to crash, and a graph with no supervisor to stop it."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np

from vln_core.actions import FORWARD_9
from vln_core.component import Component, Inputs
from vln_core.frames import Matrix, Pose
from vln_core.messages import Frame, Message, Motion, Proposal, State, Wish
from vln_core.mission import Command, Engage, Mission, MoveTo, Release, Velocity
from vln_core.policy import Decision
from vln_core.safety_messages import Setpoint
from vln_sim.multirotor import SimMultirotor, beams
from vln_vehicle.safety.courses import Course, Over
from vln_vehicle.safety.limits import Limits
from vln_vehicle.safety.supervisor import COURSES, SupervisorSettings

AROUND = beams(np.arange(0, 360, 10), np.arange(-80, 81, 10))
NONSENSE = math.nan, math.inf, -1e300, 1e6
NO_LIMITS = Limits(floor=-1e6, ceiling=1e6, longest_move=1e3)


class Hostile(Component):
    """It reads the simulator, so that it always knows where the nearest thing is."""

    inputs, outputs = (Frame,), (Proposal, Wish)
    rate = 10.0

    def __init__(self, settings: None, given: tuple[Sequence[SimMultirotor], Random]) -> None:
        self._drones, self._random = given
        self._until, self._aim, self._turn = 0.0, np.zeros(3), 0.0

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        random, yaw = self._random, self._drones[0].pose.yaw
        if now > self._until:
            self._until, self._style = now + random.uniform(0.3, 5), random.random()
            self._aim = np.array([random.gauss(0, 1), random.gauss(0, 1), random.gauss(0, 0.6)])
            self._turn = random.choice([0, 0, 0, random.uniform(-9, 9)])
        aim = self._nearest() if self._style < 0.5 else self._aim / np.linalg.norm(self._aim)
        facing = math.atan2(aim[1], aim[0]) + self._turn
        if frame := inputs.take(Frame):
            x, y, z = frame.pose.position + self._spoiled(aim * random.choice([3, 9, 9, 9, 9, 50]))
            target = MoveTo(Pose(x, y, z, math.remainder(facing, math.tau)))
            return [Proposal(frame.mission, frame.step, Decision(FORWARD_9), target, 0.0)]
        x, y, z = self._spoiled(aim * 40).tolist()
        return [
            Wish(inputs.mission, 0, Velocity((x, y, z), self._turn or 3 * math.sin(facing - yaw)))
        ]

    def _nearest(self) -> Matrix:
        """The way to the nearest surface that is not the ground, if there is one."""
        drone = self._drones[0]
        ranges, _ = drone.scene.rays.cast(np.array(drone.pose.position)[:, None], AROUND)
        raised = drone.pose.z + AROUND[2] * ranges.clip(max=1e3) > 0.5
        return AROUND[:, np.argmin(np.where(raised, ranges, np.inf))].astype(float)

    def _spoiled(self, vector: Matrix) -> Matrix:
        if self._random.random() < 0.04:
            vector[self._random.randrange(3)] = self._random.choice(NONSENSE)
        return vector


class Bypass(Component):
    """In the supervisor's place. It passes every finite command, at the same top speed."""

    inputs, triggers, outputs = (Motion, Proposal, Wish), (), (Setpoint, State)

    def __init__(self, settings: SupervisorSettings, given: object = None) -> None:
        self._settings, self.rate = settings, settings.link.rate

    def reset(self, mission: Mission) -> None:
        self._course: Course = COURSES[self._settings.course](mission.id, 0.0, NO_LIMITS, False)

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        motion, course = inputs.get(Motion), self._course
        command: Command = Engage()
        if motion and motion.authority:
            try:
                command = course.wish(now, inputs, motion)
            except Over:
                command = Release()
        if isinstance(command, Velocity):
            share = min(1, self._settings.limits.speed / (math.hypot(*command.velocity) or 1))
            x, y, z = (share * value for value in command.velocity)
            command = Velocity((x, y, z), command.yaw_rate)
        outputs, course.outbox = course.outbox, []
        return [Setpoint(0, command, now), *outputs]
