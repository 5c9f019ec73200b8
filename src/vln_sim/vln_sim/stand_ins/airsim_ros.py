"""airsim_ros_pkgs, upstream's or Cosys's, for one vehicle."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from vln_core.bus import Bus, Fields
from vln_core.frames import angles_of, quaternion_of, rotation_of, swap_ned
from vln_core.mission import Command, Velocity
from vln_sim.multirotor import SimMultirotor
from vln_sim.stand_ins.stand_in import (
    Moment,
    StandIn,
    cloud,
    fix,
    header,
    image,
    quaternion,
    vector,
)
from vln_vehicle.geodesy import to_earth
from vln_vehicle.link import Link
from vln_vehicle.wrappers.airsim_ros import (
    EARTH_RADIUS,
    PROFILES,
    SERVICES,
    VEL_CMD,
    VELOCITY,
    camera_rotation,
)

COMMAND_LIFE = 0.05 + 0.06  # the wrapper's, and then SimpleFlight's own before it hovers
SCAN_RATE = 10  # of new scans; the wrapper also sends each again, up to ten times


class AirSimStandIn(StandIn):
    rate = 100.0

    def __init__(
        self, drone: SimMultirotor, link: Link, bus: Bus, clock: Callable[[], float], epoch: float
    ) -> None:
        super().__init__(drone, link, bus, clock, epoch)
        self._cosys, profile = link.profile == "cosys", PROFILES[link.profile]
        prefix, names = f"{link.wrapper}/{link.vehicle_name}", {"camera": link.camera}
        lidar = profile.lidar.format(name=link.lidar)
        topics = {
            "odometry": (profile.odometry, "nav_msgs/msg/Odometry", 100, self._odometry),
            "gps": ("global_gps", "sensor_msgs/msg/NavSatFix", 100, self._gps),
            "video": (
                profile.image.format(**names, kind="Scene"),
                "sensor_msgs/msg/Image",
                20,
                self._scene,
            ),
            "depth": (
                profile.image.format(**names, kind="DepthPlanar"),
                "sensor_msgs/msg/Image",
                20,
                self._depth,
            ),
            "info": (
                profile.info.format(**names, kind="Scene"),
                "sensor_msgs/msg/CameraInfo",
                20,
                self._info,
            ),
            "lidar": (lidar, "sensor_msgs/msg/PointCloud2", SCAN_RATE, self._lidar),
        }
        for name, (topic, kind, rate, make) in topics.items():
            self.offer(name, f"{prefix}/{topic}", kind, rate, make)
        self._commands = bus.subscribe(f"{prefix}/{VELOCITY}", VEL_CMD)
        for command, (name, kind) in SERVICES.items():
            bus.serve(f"{prefix}/{name}", kind, partial(self._answer, command()))

    def steer(self, now: float) -> tuple[float, float]:
        for command in self._commands():  # NED, even in Cosys
            linear, clockwise = command.twist.linear, command.twist.angular.z
            self.drone.send(Velocity((linear.y, linear.x, -linear.z), -clockwise), COMMAND_LIFE)
        return angles_of(camera_rotation(rotation_of(self.drone.pose.yaw), self.drone.pitch))

    def _answer(self, command: Command, _: object) -> Fields:
        self.drone.send(command)
        return Fields(success=False)  # the wrapper never sets it

    def _odometry(self, moment: Moment) -> Fields:
        local = swap_ned(moment.pose.shifted(*(-value for value in self.drone.origin)))
        east, north, up = moment.velocity
        signs = np.array([1, -1, -1] if self._cosys else [1, 1, 1])
        w, *axis = quaternion_of(local.yaw)
        pose = Fields(
            position=vector(signs * local.position),
            orientation=quaternion(w, *(signs * axis).tolist()),
        )
        return Fields(
            header=header(self.link.vehicle_name),
            child_frame_id=f"{self.link.vehicle_name}/{PROFILES[self.link.profile].odometry}",
            pose=Fields(pose=pose),
            twist=Fields(twist=Fields(linear=vector(signs * (north, east, -up)))),
        )

    def _gps(self, moment: Moment) -> Fields:
        home = to_earth(self.drone.origin, self.link.origin, EARTH_RADIUS)
        return fix(to_earth(tuple(np.subtract(moment.pose.position, self.drone.origin)), home))

    def _scene(self, moment: Moment) -> Fields:
        rgb, frame = self.picture(moment).rgb, f"{self.link.camera}_optical"
        return image(rgb, "rgb8", frame) if self._cosys else image(rgb[..., ::-1], "bgr8", frame)

    def _depth(self, moment: Moment) -> Fields:
        return image(self.picture(moment).depth, "32FC1", f"{self.link.camera}_optical")

    def _info(self, _: Moment) -> Fields:
        width, height = self.drone.view.width, self.drone.view.height
        focal = width / 2 / math.tan(math.radians(self.drone.view.fov) / 2)
        k = [focal, 0.0, width / 2, 0.0, focal, height / 2, 0.0, 0.0, 1.0]
        return Fields(header=header(f"{self.link.camera}_optical"), width=width, height=height, k=k)

    def _lidar(self, moment: Moment) -> Fields:
        points = self.returns(moment) * ((1, 1, 1) if self._cosys else (1, -1, -1))
        return cloud(points, f"{self.link.vehicle_name}/{self.link.lidar}")
