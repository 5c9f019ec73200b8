"""Reading standard sensor messages, and placing them by where the vehicle was at the time."""

import math
from bisect import bisect
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vln_core.frames import Floats, Matrix, Point, Pose, angles_of
from vln_vehicle.wrappers.feed import finite

FLOAT32 = 7  # in PointField
KEPT = 64  # places, which is some three seconds
MOVING, RESTING = 0.3, 0.05  # metres a second
ARM = 3.0  # metres from the vehicle at which a turn counts as a move


def read_vector(vector: Any) -> tuple[float, ...] | None:
    return finite(vector.x, vector.y, vector.z)


def read_quaternion(q: Any) -> tuple[float, ...] | None:
    return (q.w, q.x, q.y, q.z) if 0.9 < math.hypot(q.w, q.x, q.y, q.z) < 1.1 else None


def read_odometry(odometry: Any) -> tuple[Any, ...] | None:
    """Its position, orientation and velocity."""
    pose = odometry.pose.pose
    parts = (
        read_vector(pose.position),
        read_quaternion(pose.orientation),
        read_vector(odometry.twist.twist.linear),
    )
    return parts if all(parts) else None


def read_fix(fix: Any) -> tuple[float, ...] | None:
    known = fix.latitude or fix.longitude  # a receiver without a fix gives zeros
    return finite(fix.latitude, fix.longitude, fix.altitude) if known else None


def read_image(image: Any) -> NDArray[Any] | None:
    """Three channels in the order that they came in, or depth."""
    depth, rows = image.encoding == "32FC1", image.height
    size = image.width * (4 if depth else 3)
    if not (depth or image.encoding in ("rgb8", "bgr8")):
        return None
    if not (len(image.data) == rows * image.step > 0 and image.step >= size > 0):
        return None
    pixels = np.frombuffer(image.data, np.uint8).reshape(rows, -1)[:, :size]
    return np.ascontiguousarray(pixels).view(np.float32) if depth else pixels.reshape(rows, -1, 3)


def read_cloud(cloud: Any) -> Floats | None:
    """The finite points."""
    if not len(cloud.data):
        return np.empty((0, 3), np.float32)
    offsets = {field.name: field.offset for field in cloud.fields if field.datatype == FLOAT32}
    step = cloud.point_step
    if not all(offsets.get(axis, step) + 4 <= step for axis in "xyz") or len(cloud.data) % step:
        return None
    count = len(cloud.data) // step
    points = np.stack(
        [np.ndarray(count, "<f4", cloud.data, offsets[a], step) for a in "xyz"], axis=1
    )
    return points[np.isfinite(points).all(axis=1)]


class Place(NamedTuple):
    position: Matrix
    body: Matrix  # rotations to the world
    camera: Matrix

    @property
    def pose(self) -> Pose:
        x, y, z = self.position.tolist()
        return Pose(x, y, z, angles_of(self.body)[0])


class Track:
    """Recent places, on the wrapper's clock."""

    def __init__(self) -> None:
        self._times, self._places = deque[float](maxlen=KEPT), deque[Place](maxlen=KEPT)
        self._reckoned = np.zeros(3)  # from the velocity, which unlike GNSS does not wander
        self.viewpoint = np.zeros(6)

    def add(self, time: float, place: Place, velocity: Point) -> None:
        if self._times and time < self._times[-1]:  # the clock was set back
            self._times.clear()
            self._places.clear()
        if self._times and time == self._times[-1]:
            return
        if self._times and math.hypot(*velocity) > RESTING:
            self._reckoned += np.multiply(velocity, min(time - self._times[-1], 1))
        self.viewpoint = np.append(self._reckoned, ARM * place.body[:, 0])
        self._times.append(time)
        self._places.append(place)

    def at(self, time: float) -> Place:
        times, places = self._times, self._places
        if len(times) < 2 or not times[0] - 1 < time < times[-1] + 0.1:
            return places[-1]  # as for a sensor that has a clock of its own
        after = min(max(bisect(times, time), 1), len(times) - 1)
        share = min(max((time - times[after - 1]) / (times[after] - times[after - 1]), 0), 3)
        # Over so short a time, blending two rotations leaves a rotation, near enough.
        return Place(
            *(a + share * (b - a) for a, b in zip(places[after - 1], places[after], strict=True))
        )
