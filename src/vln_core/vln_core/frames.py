"""Poses in REP 103 (world ENU, body FLU, metres, radians), and the conversion to NED."""

import math
from typing import NamedTuple

Point = tuple[float, float, float]


def wrap(angle: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle, math.tau)


class Pose(NamedTuple):
    """A level pose. Yaw is anticlockwise from east."""

    x: float
    y: float
    z: float
    yaw: float

    @property
    def position(self) -> Point:
        return self.x, self.y, self.z

    def moved(self, forward: float = 0, up: float = 0, turn: float = 0) -> "Pose":
        x, y = self.x + forward * math.cos(self.yaw), self.y + forward * math.sin(self.yaw)
        return Pose(x, y, self.z + up, wrap(self.yaw + turn))

    def bearing(self, x: float, y: float) -> float:
        """The turn that would face a point; left is positive."""
        return wrap(math.atan2(y - self.y, x - self.x) - self.yaw)

    def range(self, x: float, y: float) -> float:
        """The horizontal distance to a point."""
        return math.hypot(x - self.x, y - self.y)

    def near(self, other: "Pose", metres: float = 0.05, radians: float = 0.01) -> bool:
        apart = math.dist(self.position, other.position)
        return apart <= metres and abs(wrap(self.yaw - other.yaw)) <= radians


def swap_ned(pose: Pose) -> Pose:
    """ENU to NED, or back: the conversion is its own inverse."""
    return Pose(pose.y, pose.x, -pose.z, wrap(math.pi / 2 - pose.yaw))


def quaternion_of(yaw: float) -> tuple[float, float, float, float]:
    """In the order w, x, y, z."""
    return math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)


def yaw_of(w: float, x: float, y: float, z: float) -> float:
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
