"""A DJI M350 RTK, through psdk_ros2. No call waits for the wrapper, whose services can hang."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from vln_core.bus import Bus, Fields
from vln_core.frames import Pose, rotation_of, wrap
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Hold, Land, Release, TakeOff, Velocity
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Ranging
from vln_core.view import Shot
from vln_vehicle import ranging
from vln_vehicle.link import Link
from vln_vehicle.wrappers import psdk
from vln_vehicle.wrappers.cones import DJI_CONES, DJI_RANGE, Cones
from vln_vehicle.wrappers.dji_telemetry import DjiTelemetry
from vln_vehicle.wrappers.feed import Feed
from vln_vehicle.wrappers.sensors import Place, Track, read_cloud, read_image, read_vector

ASK_AGAIN = 2.0  # seconds between requests for video, or to confirm a landing
NORTH = math.pi / 2
GIMBAL_PERIOD, GIMBAL_TOLERANCE = 0.25, math.radians(1)


class Dji(DjiTelemetry):
    needs_fix = True

    def __init__(self, link: Link, bus: Bus, commands: bool = True) -> None:
        """Without `commands`, it can ask for video and for nothing else."""
        super().__init__(link, bus)
        services = psdk.SERVICES if commands else [psdk.STREAMING]
        self._clients = {n: bus.client(f"{link.wrapper}/{n}", psdk.SERVICES[n]) for n in services}
        self._publishers = {
            name: bus.publisher(f"{link.wrapper}/{name}", psdk.TOPICS[name][0])
            for name in ([psdk.SETPOINT, "gimbal_rotation"] if commands else [])
        }
        self._replies: dict[str, Any] = {}
        self._asked: dict[str, float] = {}
        self._track, self._cones = Track(), Cones()
        self._command: Command = Release()

    def state(self, now: float) -> Motion:
        motion = super().state(now)
        if self._command != Release() and motion.authority:
            self._aim(now, motion.pose.yaw)
        if self._command == Land() and self._landing:
            height = self.feed("height_above_ground", lambda message: message.data)
            height.poll(now)
            low = any(value < psdk.CONFIRMATION_HEIGHT + 0.3 for value in height.news)
            if low and self._due(now, "start_confirm_landing", ASK_AGAIN):
                self._call("start_confirm_landing")
        for name in psdk.OBTAIN, "takeoff", "land":
            if (reply := self._reply(name)) and not reply.success:
                self._takeover = f"the aircraft refused {name}; is the mode switch at N?", now
        return motion

    def watch(self, now: float) -> float:
        video = self.feed(psdk.VIDEO, read_image)
        self._follow(now)
        video.poll(now, viewpoint=self._track.viewpoint)
        self._reply(psdk.STREAMING)
        if now - video.stamp > ASK_AGAIN and self._due(now, psdk.STREAMING, ASK_AGAIN):
            wanted = {"camera_source": 0, "start_stop": True, "decoded_output": True}
            self._call(psdk.STREAMING, payload_index=psdk.MAIN_PAYLOAD, **wanted)
        return min(video.stamp, self._gimbal.stamp)

    def sense(self, depth: bool = False) -> tuple[Pose, Shot]:
        video = self.feed(psdk.VIDEO, read_image)
        image, place = video.value, self._track.at(video.taken - self._link.video_delay)
        return place.pose, Shot(image, place.pose.position, place.camera, self._link.camera_fov)

    def scan(self, now: float, sensor: Ranging) -> Obstacles:
        pose = self._follow(now)
        if sensor == "lidar":
            self._lidar.poll(now, viewpoint=self._track.viewpoint)
            points, place = self._lidar.value, self._track.at(self._lidar.taken)
            return ranging.from_lidar(self._lidar.stamp, points, *place[:2], self._link)
        distances = self.feed("relative_obstacle_info", _read_distances)
        far = distances.stamp > -math.inf and min(distances.value.values()) >= DJI_RANGE
        distances.poll(now, viewpoint=None if far else self._track.viewpoint)
        return self._cones.read(distances.stamp, pose, distances.value)

    def send(self, command: Command) -> None:
        if self._command == Land() and command != Land():
            self._call("cancel_landing")
        self._command = command
        if isinstance(command, Velocity | Hold | Release):
            axes = (
                [*command.velocity, command.yaw_rate] if isinstance(command, Velocity) else [0] * 4
            )
            self._publishers[psdk.SETPOINT](lambda: Fields(axes=list(map(float, axes))))
        services = {Engage: psdk.OBTAIN, Release: psdk.RELEASE, TakeOff: "takeoff", Land: "land"}
        if type(command) in services:
            self._call(services[type(command)])

    @cached_property
    def _gimbal(self) -> Feed[tuple[float, ...]]:
        """Roll, pitch and yaw in the world."""
        return self.feed("gimbal_angles", lambda message: read_vector(message.vector))

    @cached_property
    def _lidar(self) -> Feed[Any]:
        """The user's own. On an aircraft, an empty scan is a failure and not an open sky."""

        def read(message: Any) -> Any:
            return points if (points := read_cloud(message)) is not None and len(points) else None

        kind = "sensor_msgs/msg/PointCloud2"
        self.feeds["lidar"] = Feed(self._bus, self._link.lidar, kind, read, reliable=False)
        return self.feeds["lidar"]

    def _follow(self, now: float) -> Pose:
        self._gimbal.poll(now)
        pose, velocity, _ = self._locate(now)
        known = self._gimbal.stamp > -math.inf
        camera = rotation_of(*self._gimbal.value[::-1]) if known else self._rotation
        self._track.add(
            self._time, Place(np.array(pose.position), self._rotation, camera), velocity
        )
        return pose

    def _aim(self, now: float, yaw: float) -> None:
        """The wrapper frees the gimbal from the body with every command, so we turn it along."""
        self._gimbal.poll(now)
        pitch = math.radians(self._link.camera_pitch)
        yaw = NORTH if pitch >= math.pi / 2 else yaw  # the pilot knows maps with north up
        for _, theirs, facing in self._gimbal.news:
            astray = max(abs(theirs - pitch), abs(wrap(facing - yaw))) > GIMBAL_TOLERANCE
            if astray and self._due(now, "gimbal", GIMBAL_PERIOD):
                self._publishers["gimbal_rotation"](
                    lambda: Fields(
                        payload_index=psdk.MAIN_PAYLOAD, rotation_mode=psdk.ABSOLUTE,
                        pitch=pitch, roll=0.0, yaw=yaw, time=GIMBAL_PERIOD,
                    )
                )  # fmt: skip

    def _due(self, now: float, what: str, period: float) -> bool:
        if due := now - self._asked.get(what, -math.inf) >= period:
            self._asked[what] = now
        return due

    def _call(self, service: str, **fields: object) -> None:
        self._replies[service] = self._clients[service](Fields(**fields))

    def _reply(self, service: str) -> Any:
        """The answer to the last call, once, if it has come."""
        if service not in self._replies:
            return None
        self._bus.poll()
        return self._replies.pop(service).result() if self._replies[service].done() else None


def _read_distances(message: Any) -> dict[str, float] | None:
    readings = {side: getattr(message, side) for side in DJI_CONES}
    working = [
        side for side in readings if getattr(message, f"{side}_health") and readings[side] >= 0
    ]
    return {side: readings[side] for side in working} or None
