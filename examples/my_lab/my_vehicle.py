"""A drone that hovers by itself, gives `odom` and `image`, and follows `cmd_vel` in ENU."""

from typing import Any

from vln_core.bus import Bus, Fields
from vln_core.errors import VehicleError
from vln_core.frames import Pose, matrix_of, rotation_of, yaw_of
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Land, Release, TakeOff, Velocity
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Ranging
from vln_core.view import Shot
from vln_vehicle.link import Link
from vln_vehicle.wrappers.feed import Feed
from vln_vehicle.wrappers.sensors import read_image, read_odometry


class TwistDrone:
    def __init__(self, link: Link, bus: Bus, commands: bool) -> None:
        """Each node that needs the drone makes its own. Only two of them may command."""
        self._bus, self._fov, self._engaged = bus, link.camera_fov or 90.0, False
        root = link.wrapper.rstrip("/")
        self._odometry = Feed(bus, f"{root}/odom", "nav_msgs/msg/Odometry", read_odometry)
        self._video: Feed[Any] = Feed(bus, f"{root}/image", "sensor_msgs/msg/Image", read_image)
        if commands:
            self._publish = bus.publisher(f"{root}/cmd_vel", "geometry_msgs/msg/Twist")

    def state(self, now: float) -> Motion:
        self._odometry.poll(now)
        (x, y, z), turn, velocity = self._odometry.value
        east, north, up = (matrix_of(*turn) @ velocity).tolist()  # odometry's is the body's
        pose, stamp = Pose(x, y, z, yaw_of(*turn)), self._odometry.stamp
        return Motion(0, pose, (east, north, up), stamp=stamp, authority=self._engaged)

    def watch(self, now: float) -> float:
        self._pose = self.state(now).pose
        self._video.poll(now)
        return self._video.stamp

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        pose = self._pose
        return pose, Shot(self._video.value, pose.position, rotation_of(pose.yaw), self._fov)

    def scan(self, now: float, sensor: Ranging) -> Obstacles:
        raise VehicleError("it senses no obstacles; launch it with ranging:=none")

    def send(self, command: Command) -> None:
        if isinstance(command, TakeOff | Land):
            raise VehicleError("take off and land by hand")
        if isinstance(command, Engage | Release):
            self._engaged = isinstance(command, Engage)
        wanted = command if isinstance(command, Velocity) else Velocity((0.0, 0.0, 0.0))
        x, y, z = map(float, wanted.velocity)
        twist = Fields(linear=Fields(x=x, y=y, z=z), angular=Fields(z=float(wanted.yaw_rate)))
        self._publish(lambda: twist)

    def close(self) -> None:
        self._bus.close()
