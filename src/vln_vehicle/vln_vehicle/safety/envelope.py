"""Where a vehicle may be, and how fast it may go there."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vln_core.frames import Matrix, Point, Pose, wrap
from vln_core.mission import Velocity
from vln_core.safety_messages import Obstacles, Sector
from vln_vehicle.safety.fence import Fence
from vln_vehicle.safety.limits import Limits

REACTION = 0.75  # seconds at full speed: stale data, a tick, and the autopilot's lag
FASTEST_TURN = math.radians(90)
FASTEST_CLIMB = 3.0  # on an aircraft, up or down
SECTOR_EDGE = math.radians(15)  # the rim of a sector does not count as sensed
OUT_OF_BAND = 1.0  # metres beyond which it moves only up or down


def stopping_speed(room: Any, braking: float) -> Any:
    """The speed v for which v × REACTION + v² / (2 × braking) is `room`."""
    return braking * (np.sqrt(REACTION**2 + 2 * np.maximum(room, 0) / braking) - REACTION)


class Envelope:
    def __init__(self, limits: Limits) -> None:
        self._limits, self.fence = limits, Fence(limits.fence)
        self._keep = limits.keep
        self.lowest, self.highest = limits.floor + limits.inset, limits.ceiling - limits.inset

    def objection(self, pose: Pose, target: Pose) -> str:
        """Why a discrete move may not be made, if it may not."""
        limits = self._limits
        if not all(map(math.isfinite, target)):
            return "not a finite pose"
        if math.dist(target.position, pose.position) > limits.longest_move:
            return f"longer than {limits.longest_move:g} m"
        # A vehicle that is already outside the band may still fly level, or back towards it.
        if target.z < min(limits.floor, pose.z):
            return f"below the floor of {limits.floor:g} m"
        if target.z > max(limits.ceiling, pose.z):
            return f"above the ceiling of {limits.ceiling:g} m"
        if limits.fence and (self.fence.crossed(pose, target) or self.outside(target)):
            return "beyond the fence"
        return ""

    def outside(self, pose: Pose) -> bool:
        return not self.fence.contains(pose.x, pose.y)

    def beyond_band(self, pose: Pose) -> bool:
        return not self._limits.floor - OUT_OF_BAND < pose.z < self._limits.ceiling + OUT_OF_BAND

    def limit(
        self, wish: Velocity, pose: Pose, last: Point, dt: float, obstacles: Obstacles | None
    ) -> Velocity:
        """The nearest velocity to a finite wish from which it could stop short of everything."""
        limits = self._limits
        velocity = _at_most(wish.velocity, limits.speed)
        if limits.aircraft:
            velocity[2] = min(max(velocity[2], -FASTEST_CLIMB), FASTEST_CLIMB)
        if self.beyond_band(pose):
            velocity[:2] = 0
        towards, allowed = self._walls(pose, obstacles)
        for _ in range(4):  # slide along what is in the way
            worst = np.argmax(excess := towards @ velocity - allowed)
            if excess[worst] < 1e-3:
                break
            velocity -= excess[worst] * towards[worst]
        if obstacles or not limits.fence_clear:
            velocity = self._sensed(velocity, obstacles.sectors if obstacles else [])
        # Only gaining speed is limited, so that nothing delays braking.
        so_far = max(float(velocity @ last) / (math.hypot(*velocity) or 1), 0)
        velocity = _at_most(velocity, so_far + limits.acceleration * dt)
        closing = towards @ velocity
        too_fast = closing > allowed + 0.02
        x, y, z = (velocity * np.min(allowed[too_fast] / closing[too_fast], initial=1)).tolist()
        return Velocity((x, y, z), min(max(wish.yaw_rate, -FASTEST_TURN), FASTEST_TURN))

    def _walls(self, pose: Pose, obstacles: Obstacles | None) -> tuple[Matrix, Matrix]:
        """The direction of each thing that bounds it, and the fastest allowed approach."""
        limits = self._limits
        offsets, keep = np.empty((0, 3)), np.empty(0)
        if limits.fence:
            offsets = np.pad(self.fence.nearest(pose.x, pose.y), ((0, 0), (0, 1)))
            keep = np.full(len(offsets), limits.inset + self._keep)
        if obstacles:
            offsets = np.vstack([offsets, obstacles.points - pose.position])
            keep = np.append(keep, np.full(len(obstacles.points), self._keep))
        distances = np.sqrt((offsets**2).sum(axis=1)).clip(1e-6)
        towards = np.vstack([offsets / distances[:, None], [(0, 0, -1), (0, 0, 1)]])
        room = np.append(distances - keep, [pose.z - self.lowest, self.highest - pose.z])
        return towards, stopping_speed(room, limits.braking)

    def _sensed(self, velocity: Matrix, sectors: Sequence[Sector]) -> Matrix:
        """Turned into a sector if it must be, and no faster than each sector's reach allows."""
        speed = math.hypot(*velocity)
        if speed < 1e-6:
            return velocity
        direction = velocity / speed
        if not self._limits.fence_clear:
            options = [(_within(each, direction, SECTOR_EDGE), each) for each in sectors]
            options = [(way, each) for way, each in options if way @ direction > 0.5]
            if not options:
                return np.zeros(3)
            shares = [
                way * min(float(way @ velocity), self._trusted(each)) for way, each in options
            ]
            best = shares[np.argmax(np.array(shares) @ velocity)]
            speed = math.hypot(*best)
            direction = best / (speed or 1)
        for sector in sectors:
            if _within(sector, direction, 0) @ direction > 1 - 1e-9:
                speed = min(speed, stopping_speed(sector.reach - self._keep, self._limits.braking))
        return speed * direction

    def _trusted(self, sector: Sector) -> float:
        """The speed that a sector can vouch for. Close up, it is narrower than the vehicle."""
        height = sector.highest - sector.lowest
        polar = max(sector.highest, -sector.lowest) >= math.pi / 2
        half_angle = min(height, math.pi / 2) if polar else min(height / 2, sector.half_width)
        standoff = (self._limits.radius + self._limits.margin / 2) / math.sin(half_angle)
        return float(stopping_speed(sector.reach - standoff, self._limits.braking))


def _at_most(vector: Any, length: float) -> Matrix:
    vector = np.clip(vector, -1e100, 1e100)
    return vector * min(1.0, length / (math.hypot(*vector) or 1))


def _within(sector: Sector, direction: Matrix, edge: float) -> Matrix:
    """The nearest direction in a sector, `edge` clear of its rim."""
    x, y, z = direction.tolist()
    yaw, pitch = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
    if sector.half_width < math.pi:
        width = max(sector.half_width - edge, 0)
        yaw = sector.yaw + min(max(wrap(yaw - sector.yaw), -width), width)
    lowest = sector.lowest + edge * (sector.lowest > -math.pi / 2)  # a pole is no rim
    highest = sector.highest - edge * (sector.highest < math.pi / 2)
    pitch = min(max(pitch, lowest), highest) if lowest < highest else (lowest + highest) / 2
    level = math.cos(pitch)
    return np.array([level * math.cos(yaw), level * math.sin(yaw), math.sin(pitch)])
