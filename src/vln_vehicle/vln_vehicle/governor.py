"""The supervisor of a vehicle that flies continuously. Every command passes it."""

import math

from pydantic import Field

from vln_core.component import Component, Inputs
from vln_core.frames import Point, Pose
from vln_core.messages import Abort, Message, Motion, Order, Outcome, Progress, Wish
from vln_core.mission import Command, Ending, Hold, Mission, MoveTo, Velocity
from vln_vehicle.supervisor import Band

STALE = 0.5  # seconds after which a velocity or a state is too old to fly on
CLOSING = 0.7  # per second: speed for each metre left to a position or a limit
FASTEST_TURN = math.radians(90)
TRACK_SPACING = 1.0  # metres between recorded points


class GovernorSettings(Band):
    speed: float = Field(default=5.0, gt=0, le=20)
    """Metres a second."""
    time_limit: float = Field(default=180.0, gt=0, le=86_400)
    """Seconds allowed for a mission."""
    watchdog: float = Field(default=10.0, gt=0)
    """Seconds without the vehicle's state after which the mission ends as a fault."""


class Governor(Component):
    Settings = GovernorSettings
    inputs, triggers, outputs = (Motion, Wish, Abort), (Wish, Abort), (Order, Progress, Outcome)
    rate = 10.0

    def __init__(self, settings: GovernorSettings, given: None = None) -> None:
        self._limits = settings

    def reset(self, mission: Mission) -> None:
        self._mission, self._flying = mission.id, True
        self._began: float | None = None
        self._motion: Motion | None = None
        self._wish: Command = Hold()
        self._ordered: Command = Hold()
        self._wished_at = self._ordered_at = 0.0
        self._path: list[Point] = []
        self._orders = self._reports = self._vetoes = 0

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if not self._flying:
            return []
        if self._began is None:
            self._began = self._heard_at = now
        if motion := inputs.take(Motion):
            self._motion, self._heard_at = motion, now
            if not self._path or math.dist(self._path[-1], motion.pose.position) > TRACK_SPACING:
                self._path.append(motion.pose.position)
        if wish := inputs.take(Wish):
            self._wish, self._wished_at = wish.command, now

        elapsed = now - self._began
        if self._motion and self._motion.collided:
            return self._end(elapsed, Ending.COLLISION)
        if abort := inputs.get(Abort):
            return self._end(elapsed, abort.ending, abort.detail)
        if elapsed >= self._limits.time_limit:
            return self._end(elapsed, Ending.TIME_LIMIT)
        if now - self._heard_at > self._limits.watchdog:
            silence = f"nothing from the vehicle for {self._limits.watchdog:g} s"
            return self._end(elapsed, Ending.FAULT, silence)
        return self._order(now, self._motion, bool(wish)) + self._report(elapsed)

    def _order(self, now: float, motion: Motion | None, fresh: bool) -> list[Message]:
        command = self._wish
        stale = isinstance(command, Velocity) and now - self._wished_at > STALE
        if not motion or stale or now - self._heard_at > STALE:
            command = Hold()
        elif not isinstance(command, Hold):
            command = self._limited(command, motion.pose, fresh)
        # A new velocity goes out at once; otherwise only what changes, or would expire.
        renew = isinstance(command, Velocity) and now - self._ordered_at > STALE / 3
        if not (fresh or renew or type(command) is not type(self._ordered)):
            return []
        self._ordered, self._ordered_at, self._orders = command, now, self._orders + 1
        return [Order(self._mission, self._orders, command)]

    def _limited(self, command: MoveTo | Velocity, pose: Pose, fresh: bool) -> Command:
        if isinstance(command, MoveTo):
            x, y, z = (CLOSING * (a - b) for a, b in zip(command.pose.position, pose, strict=False))
            command = Velocity((x, y, z))
        (x, y, z), turn, limits = command.velocity, command.yaw_rate, self._limits
        if not math.isfinite(x + y + z + turn):
            self._vetoes += fresh
            return Hold()
        lowest, highest = CLOSING * (limits.floor - pose.z), CLOSING * (limits.ceiling - pose.z)
        z = min(max(z, min(lowest, 0)), max(highest, 0))
        scale = min(1.0, limits.speed / (math.hypot(x, y, z) or 1))
        return Velocity(
            (x * scale, y * scale, z * scale), min(max(turn, -FASTEST_TURN), FASTEST_TURN)
        )

    def _report(self, elapsed: float) -> list[Message]:
        if not self._motion or elapsed < self._reports + 1:
            return []
        self._reports = int(elapsed)
        speed = f"{math.hypot(*self._motion.velocity):.1f} m/s"
        return [Progress(self._mission, self._reports - 1, self._motion.pose, speed, 0.0, "", 0.0)]

    def _end(self, elapsed: float, ending: Ending, detail: str = "") -> list[Message]:
        self._flying = False
        path = self._path + [self._motion.pose.position] if self._motion else []
        return [
            Order(self._mission, self._orders + 1, Hold()),
            Outcome(self._mission, ending, detail, [], path, self._vetoes, elapsed),
        ]
