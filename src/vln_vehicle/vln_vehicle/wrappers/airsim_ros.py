"""A multirotor in AirSim, through airsim_ros_pkgs. It reports no collisions."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from vln_core.bus import Bus, Fields
from vln_core.frames import Matrix, Point, Pose, matrix_of, rotation_of
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Hold, Land, Release, TakeOff, Velocity
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Ranging
from vln_core.view import Shot
from vln_vehicle import ranging
from vln_vehicle.airsim.wire import FRD, NED
from vln_vehicle.geodesy import to_earth, to_world
from vln_vehicle.link import Link
from vln_vehicle.wrappers.feed import Feed
from vln_vehicle.wrappers.sensors import (
    MOVING,
    Place,
    Track,
    read_cloud,
    read_fix,
    read_image,
    read_odometry,
)

T = TypeVar("T")
EARTH_RADIUS = 6378137.0  # AirSim places each vehicle's home on a sphere
CREEP = 0.1  # the simulator's clock may run a tenth slow
LIFTED = 1.0  # metres above the world's origin at which it counts as airborne
VELOCITY, VEL_CMD = "vel_cmd_world_frame", "airsim_interfaces/msg/VelCmd"
SERVICES: dict[type[TakeOff | Land], tuple[str, str]] = {
    TakeOff: ("takeoff", "airsim_interfaces/srv/Takeoff"),
    Land: ("land", "airsim_interfaces/srv/Land"),
}


class Profile(NamedTuple):
    odometry: str
    image: str
    info: str
    lidar: str
    world: Matrix  # from its odometry's axes to ENU
    body: Matrix  # between its body's axes and FLU
    channels: int  # the step through a pixel that gives RGB, whatever the encoding claims


PROFILES = {
    "upstream": Profile(
        "odom_local_ned", "{camera}/{kind}", "{camera}/{kind}/camera_info", "lidar/{name}",
        NED, FRD, -1,
    ),
    "cosys": Profile(
        "odom_local", "{camera}_{kind}/image", "{camera}_{kind}/camera_info", "lidar/points/{name}",
        NED @ FRD, np.eye(3), 1,
    ),
}  # fmt: skip


def camera_rotation(body: Matrix, pitch: float) -> Matrix:
    """A camera that looks straight down is on a gimbal, with north up. Any other is fixed."""
    down = pitch >= math.pi / 2
    return rotation_of(math.pi / 2, pitch) if down else body @ rotation_of(0, pitch)


class AirSimRos:
    def __init__(self, link: Link, bus: Bus, commands: bool = True) -> None:
        self._link, self._bus, self._profile = link, bus, PROFILES[link.profile]
        self._prefix = f"{link.wrapper}/{link.vehicle_name}"
        self.feeds: dict[str, Feed[Any]] = {}
        self._track, self._engaged = Track(), False
        self._spawn: Point | None = None
        self._velocity: Point = (0.0, 0.0, 0.0)
        self._ordered, self._has_moved = 0.0, False
        if commands:
            self._publish = bus.publisher(f"{self._prefix}/{VELOCITY}", VEL_CMD)
            self._clients = {
                command: bus.client(f"{self._prefix}/{name}", kind)
                for command, (name, kind) in SERVICES.items()
            }

    def state(self, now: float) -> Motion:
        odometry, place = self._follow(now)
        return Motion(
            0, place.pose, self._velocity, False, odometry.stamp, odometry.topic,
            airborne=place.pose.z > LIFTED, authority=self._engaged,
        )  # fmt: skip

    def watch(self, now: float) -> float:
        return self._pictures(now, "Scene").stamp

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        scene = self._pictures(self._now, "Scene")
        # Both images of one request share a stamp, but either may arrive first.
        ranges = self._pictures(self._now, "DepthPlanar") if depth else None
        pose, shot = self._shot(
            scene, np.ascontiguousarray(scene.value[..., :: self._profile.channels])
        )
        return pose, shot._replace(depth=ranges.value if ranges else None)

    def scan(self, now: float, sensor: Ranging) -> Obstacles:
        if sensor == "depth":
            ranges = self._pictures(now, "DepthPlanar")
            _, shot = self._shot(ranges, ranges.value)
            return ranging.from_depth(ranges.stamp, shot._replace(depth=ranges.value))
        name = self._profile.lidar.format(name=self._link.lidar)
        lidar = self._feed(name, "sensor_msgs/msg/PointCloud2", read_cloud)
        self._follow(now)
        sees = lidar.stamp == -math.inf or len(lidar.value)
        lidar.poll(now, viewpoint=self._track.viewpoint if sees else None)
        points, place = lidar.value @ self._profile.body, self._track.at(lidar.taken)
        return ranging.from_lidar(lidar.stamp, points, *place[:2], self._link)

    def send(self, command: Command) -> None:
        if isinstance(command, Engage | Release):
            self._engaged = isinstance(command, Engage)
        if isinstance(command, TakeOff | Land):  # the reply's `success` is never set
            self._has_moved = False
            self._clients[type(command)](Fields(wait_on_last_task=False))
        elif isinstance(command, Velocity | Hold | Release):
            wanted = command if isinstance(command, Velocity) else Velocity((0.0, 0.0, 0.0))
            self._ordered = math.hypot(*wanted.velocity, wanted.yaw_rate)
            north, east, down = (NED @ np.array(wanted.velocity, float)).tolist()  # in every fork
            linear, angular = Fields(x=north, y=east, z=down), Fields(z=-float(wanted.yaw_rate))
            self._publish(lambda: Fields(twist=Fields(linear=linear, angular=angular)))

    def close(self) -> None:
        self._bus.close()

    def _feed(self, name: str, kind: str, read: Callable[[Any], T | None]) -> Feed[T]:
        if name not in self.feeds:
            self.feeds[name] = Feed(self._bus, f"{self._prefix}/{name}", kind, read, creep=CREEP)
        return self.feeds[name]

    def _follow(self, now: float) -> tuple[Feed[Any], Place]:
        odometry = self._feed(self._profile.odometry, "nav_msgs/msg/Odometry", read_odometry)
        gps = self._feed("global_gps", "sensor_msgs/msg/NavSatFix", read_fix)
        self._now, (world, body) = now, self._profile[4:6]
        # Until it has moved once it may be spinning up on the ground, whatever it is told.
        speed = max(math.hypot(*self._velocity), self._ordered * self._has_moved)
        known = odometry.stamp > -math.inf
        self._has_moved |= odometry.poll(now, speed > MOVING) and known
        position, orientation, velocity = odometry.value
        position = world @ position
        if not self._spawn:  # odometry counts from each vehicle's own spawn point
            gps.poll(now)
            home = to_earth(tuple(-position), gps.value)
            self._spawn = to_world(home, self._link.origin, EARTH_RADIUS)
        self._velocity = tuple((world @ velocity).tolist())
        rotation = world @ matrix_of(*orientation) @ body
        camera = camera_rotation(rotation, math.radians(self._link.camera_pitch))
        place = Place(position + self._spawn, rotation, camera)
        self._track.add(odometry.taken, place, self._velocity)
        return odometry, place

    def _pictures(self, now: float, kind: str) -> Feed[Any]:
        names = {"camera": self._link.camera, "kind": kind}
        feed = self._feed(self._profile.image.format(**names), "sensor_msgs/msg/Image", read_image)
        name = self._profile.info.format(camera=self._link.camera, kind="Scene")
        self._fov = self._feed(name, "sensor_msgs/msg/CameraInfo", _read_fov)
        self._follow(now)
        self._fov.poll(now)
        feed.poll(now, viewpoint=self._track.viewpoint)
        return feed

    def _shot(self, feed: Feed[Any], image: Any) -> tuple[Pose, Shot]:
        place = self._track.at(feed.taken)
        return place.pose, Shot(image, place.pose.position, place.camera, self._fov.value)


def _read_fov(info: Any) -> float | None:
    return math.degrees(2 * math.atan(info.width / 2 / info.k[0])) if info.k[0] > 0 else None
