"""What the supervisor knows of a flying vehicle, and whether that can be trusted."""

import math
from collections.abc import Sequence

import numpy as np

from vln_core.component import Inputs
from vln_core.frames import Point
from vln_core.messages import Motion
from vln_core.safety_messages import Obstacles, Pulse
from vln_vehicle.safety.envelope import Envelope
from vln_vehicle.safety.limits import GONE, STALE, Limits

VIDEO, RANGING, DRIVER = "the video", "obstacle sensing", "the vehicle node"
LAG = 0.4  # seconds in which a vehicle is expected to follow an order
MEMORY = 10.0  # seconds over which errors add up
# A simulator's clock may run at any pace, so only its sudden errors mean anything.
SIMULATOR_MEMORY = 0.3
HEADROOM = 5.0  # metres, for a take-off


class Monitor:
    def __init__(self, limits: Limits, sources: Sequence[str]) -> None:
        """It does not fly unless it keeps hearing from each of `sources`."""
        self._limits, self._envelope = limits, Envelope(limits)
        self._heard = dict.fromkeys([DRIVER, *sources], -math.inf)
        self.motion: Motion | None = None
        self._good: Motion | None = None  # the last that was fresh
        self.obstacles: Obstacles | None = None
        self._drift = np.zeros(3)  # of the position from the sum of the velocity
        self.start_afresh()

    def start_afresh(self) -> None:
        self._expected = np.array(self.motion.velocity if self.motion else (0, 0, 0), float)
        self._error, self._pace, self._was_in_band = np.zeros(3), 0.0, False

    def hear(self, now: float, pulse: Pulse) -> None:
        if pulse.source in self._heard:
            self._heard[pulse.source] = now - pulse.age

    def read(self, now: float, inputs: Inputs, ordered: Point) -> None:
        if (obstacles := inputs.take(Obstacles)) and np.isfinite(obstacles.points).all():
            self.obstacles, self._heard[RANGING] = obstacles, obstacles.stamp
        motion = inputs.take(Motion)
        if motion and math.isfinite(sum(motion.pose) + sum(motion.velocity)):
            self.motion, self._heard[DRIVER] = motion, now
            if motion.time - motion.stamp <= STALE:
                self._compare(self._good or motion, motion, ordered)
                self._good = motion

    def silence(self, now: float, source: str) -> float:
        return now - self._heard[source]

    def stale(self, now: float, oldest: float = STALE) -> str:
        """What has been silent for too long to fly on, if anything."""
        stamps = self._heard | ({self.motion.source: self.motion.stamp} if self.motion else {})
        return next((source for source, stamp in stamps.items() if not now - stamp <= oldest), "")

    def danger(self) -> str:
        """Why the vehicle must be given back to its pilot, if it must."""
        if not (motion := self.motion):
            return ""
        if motion.takeover or motion.trouble:
            return motion.takeover or motion.trouble
        if motion.battery < self._limits.min_battery:
            return f"the battery is at {motion.battery:.0%}"
        if (drift := math.hypot(*self._drift)) > self._limits.position_error:
            return f"its position jumped or drifted by {drift:.1f} m"
        return ""

    def unfit(self, now: float, take_off: bool, oldest: float = GONE) -> str:
        """Why the supervisor cannot take control now, if it cannot. A hiccup is waited out."""
        if stale := self.stale(now, oldest):
            return f"nothing fresh from {stale}"
        if (danger := self.danger()) or not self.motion or self.motion.airborne:
            return danger
        if not take_off:
            return "it is on the ground"
        sectors = self.obstacles.sectors if self.obstacles else []
        above = [each.reach for each in sectors if each.highest >= math.pi / 2]
        clear = min(above) > HEADROOM if above else self._limits.fence_clear
        return "" if clear else f"the {HEADROOM:g} m above it are not known to be clear"

    def misplaced(self) -> str:
        """Why a mission cannot start from here, if it cannot."""
        assert self.motion
        if self._envelope.outside(self.motion.pose):
            return "it is outside the fence"
        return "it is above the ceiling" if self.motion.pose.z > self._limits.ceiling else ""

    def astray(self) -> str:
        """How it has failed to go where it was sent, if it has."""
        assert self.motion
        pose, limits = self.motion.pose, self._limits
        self._was_in_band |= limits.floor <= pose.z <= limits.ceiling
        if self._envelope.outside(pose) or (self._was_in_band and self._envelope.beyond_band(pose)):
            return "it is outside the fence or its altitude band"
        error = math.hypot(*self._error)
        beyond = error > limits.tracking_error + self._pace
        return f"it is {error:.1f} m from where its orders lead" if beyond else ""

    def _compare(self, before: Motion, motion: Motion, ordered: Point) -> None:
        dt = motion.time - before.time
        kept = math.exp(-dt / (MEMORY if self._limits.aircraft else SIMULATOR_MEMORY))
        self._expected += (ordered - self._expected) * (1 - math.exp(-dt / LAG))
        moved = np.subtract(motion.pose.position, before.pose.position)
        velocity = np.add(before.velocity, motion.velocity) / 2
        if dt > STALE:  # across a gap, any move counts as flown that its speed could explain
            speed = max(math.hypot(*before.velocity), math.hypot(*motion.velocity))
            velocity = moved / max(dt, math.hypot(*moved) / (speed or 1e-9))
        else:
            self._error = kept * self._error + (velocity - self._expected) * dt
        self._drift = kept * self._drift + moved - velocity * dt
        self._pace = max(kept * self._pace, math.hypot(*ordered))
