"""Poses in REP 103 (world ENU, body FLU, metres, radians), and the conversion to NED."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float, float]
Floats = NDArray[np.float32]
Matrix = NDArray[np.float64]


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

    def shifted(self, east: float, north: float, up: float) -> "Pose":
        return Pose(self.x + east, self.y + north, self.z + up, self.yaw)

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


def rotation_of(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> Matrix:
    """From a body's axes to the world's. In REP 103 a positive pitch looks down."""
    return matrix_of(*quaternion_of(yaw, pitch, roll))


def quaternion_of(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> tuple[float, ...]:
    """In the order w, x, y, z."""
    (cy, sy), (cp, sp), (cr, sr) = ((math.cos(a / 2), math.sin(a / 2)) for a in (yaw, pitch, roll))
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def matrix_of(w: float, x: float, y: float, z: float) -> Matrix:
    s = 2 / (w * w + x * x + y * y + z * z or math.nan)  # a wrapper may send all zeros
    rows = [
        [1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)],
        [s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)],
        [s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)],
    ]
    return np.array(rows)


def angles_of(rotation: Matrix) -> tuple[float, float]:
    """The yaw and pitch of `rotation_of`. Looking straight down, yaw is the picture's up."""
    yaw = math.atan2(-rotation[0, 1], rotation[1, 1])
    return yaw, math.atan2(-rotation[2, 0], rotation[2, 2])


def yaw_of(w: float, x: float, y: float, z: float) -> float:
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
