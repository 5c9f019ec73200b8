"""psdk_ros2 on an M350, at the rates of config/dji/psdk_params.yaml. It is unkind on purpose.

It keeps its last velocity for ever, meets gusts, lets `position_fused` drift and re-zero, and
sends video late and sometimes twice, under fresh stamps.
"""

import math
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import numpy as np

from vln_core.bus import Bus, Fields
from vln_core.frames import Point, quaternion_of, rotation_of, wrap
from vln_core.mission import Hold, Land, TakeOff, Velocity
from vln_sim.multirotor import CLIMBING, SINKING, SimMultirotor, beams
from vln_sim.scene import DRONE_RADIUS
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
from vln_vehicle.wrappers import psdk
from vln_vehicle.wrappers.cones import DJI_CONES, DJI_RANGE

GUSTS = 0.15  # metres a second, of each of two swells on each level axis; half that upwards
ODOMETRY_DRIFT = (0.05, -0.03, 0.01)  # metres a second
GOOD_GPS = 4.0  # seconds after which the height re-zeroes
ENDURANCE = 3300.0  # seconds
GIMBAL_SPEED = math.radians(90)
NORMAL = 8000  # the mode switch at N
VIDEO_RATE = 15

_CONES = [
    beams(np.degrees(yaw + np.linspace(-width, width, 17)), np.degrees(np.linspace(low, high, 13)))
    for yaw, width, low, high in DJI_CONES.values()
]


class DjiStandIn(StandIn):
    rate = 50.0

    def __init__(
        self, drone: SimMultirotor, link: Link, bus: Bus, clock: Callable[[], float], epoch: float,
        status_rate: float = 50.0,
    ) -> None:  # fmt: skip
        super().__init__(drone, link, bus, clock, epoch)
        self.authority = self.armed = self.streaming = self.confirmed = self.landing = False
        self.sticks, self.switch, self.connected = [0.0] * 4, NORMAL, True
        self.healthy, self.rtk, self.battery = True, psdk.RTK_FIXED, 1.0
        self.gnss_error: Callable[[float], Point] = lambda _: (0.0, 0.0, 0.0)
        self.heard: list[tuple[float, str]] = []  # each service call and each unheeded setpoint
        self._began, self._gimbal = clock(), (drone.pose.yaw, 0.0)
        self._aim: tuple[float, float] | None = None  # until it is told, it follows the body
        self._frame: tuple[float, Any] = math.nan, None
        random = Random(str(drone.pose))
        self._swells = [
            [(random.uniform(0.7, 2), random.uniform(0, 7)) for _ in "ab"] for _ in "xyz"
        ]
        drone.wind = self._gust

        topics: dict[str, tuple[float, Callable[[Moment], Fields]]] = {
            "attitude": (50, self._attitude),
            "velocity_ground_fused": (50, self._velocity),
            "position_fused": (50, self._odometry),
            "gps_position_fused": (10, partial(self._fix, 0.4)),
            "rtk_position": (5, partial(self._fix, 0.02)),
            "rtk_position_info": (5, lambda _: Fields(data=self.rtk)),
            "battery": (5, lambda _: Fields(header=header(), percentage=self.battery)),
            "gimbal_angles": (50, self._gimbal_angles),
            "rc": (
                status_rate,
                lambda _: Fields(header=header(), axes=self.sticks[:], buttons=[self.switch, 0]),
            ),
            "rc_connection_status": (status_rate, self._radio),
            "flight_status": (status_rate, self._flight_status),
            "display_mode": (status_rate, self._display_mode),
            "control_mode": (status_rate, self._control_mode),
            "height_above_ground": (
                status_rate,
                lambda moment: Fields(data=self._height(moment.pose.position)),
            ),
            "relative_obstacle_info": (status_rate, self._obstacles),
        }
        for name, (rate, make) in topics.items():
            self.offer(name, f"{link.wrapper}/{name}", psdk.TOPICS[name][0], rate, make)
        lidar_rate = 10 if len(drone.BEAMS.T) < 10_000 else 1
        self.offer(
            "lidar",
            link.lidar,
            "sensor_msgs/msg/PointCloud2",
            lidar_rate,
            lambda m: cloud(self.returns(m), "lidar"),
        )
        self._setpoints, self._rotations = (
            bus.subscribe(f"{link.wrapper}/{name}", psdk.TOPICS[name][0], 10)
            for name in (psdk.SETPOINT, "gimbal_rotation")
        )
        for name, kind in psdk.SERVICES.items():
            bus.serve(f"{link.wrapper}/{name}", kind, partial(self._answer, name))

    def take_over(self, switch: int = -NORMAL) -> None:
        """As when the pilot moves the mode switch."""
        self.switch = switch
        self._return_to_pilot()

    def steer(self, now: float) -> tuple[float, float]:
        drone = self.drone
        for setpoint in self._setpoints():
            east, north, up, turn = setpoint.axes  # nothing is checked or clamped
            if self.authority and not (drone.landed or self.landing or drone.command is CLIMBING):
                drone.send(Velocity((east, north, up), turn), math.inf)
            elif any(setpoint.axes):
                self.heard.append((now, "setpoint"))
        if self.landing:
            waiting = (
                not self.confirmed and self._height(drone.pose.position) < psdk.CONFIRMATION_HEIGHT
            )
            drone.send(Hold() if waiting or drone.landed else Land())
            self.landing = self.armed = not drone.landed
        self.battery -= (not drone.landed) / ENDURANCE / self.rate
        for rotation in self._rotations():
            self._aim = rotation.yaw, rotation.pitch
        (yaw, pitch), (to_yaw, to_pitch) = self._gimbal, self._aim or (drone.pose.yaw, 0.0)
        most = GIMBAL_SPEED / self.rate
        turn, tilt = (
            min(max(change, -most), most) for change in (wrap(to_yaw - yaw), to_pitch - pitch)
        )
        self._gimbal = wrap(yaw + turn), pitch + tilt
        return self._gimbal

    def _answer(self, service: str, request: Any) -> Fields:
        self.heard.append((self.clock(), service))
        drone, success = self.drone, self.authority
        if service == psdk.STREAMING:
            if (
                success := request.start_stop
                and request.decoded_output
                and request.payload_index == 1
            ):
                self._start_video()
        elif service == psdk.OBTAIN:
            success = self.authority = self.switch == NORMAL and self.connected
        elif service == psdk.RELEASE:
            self._return_to_pilot()
        elif service == "takeoff" and (success := success and drone.landed):
            self.armed = True
            drone.send(TakeOff())
        elif service == "land" and success:
            self.landing, self.confirmed = True, False
        elif service == "start_confirm_landing":
            self.confirmed = True
        elif service == "cancel_landing" and self.landing:
            self.landing = False
            drone.send(Hold())
        return Fields(success=bool(success))

    def _return_to_pilot(self) -> None:
        if self.authority and self.drone.command not in (CLIMBING, SINKING):
            self.drone.send(Hold())
        self.authority = False

    def _start_video(self) -> None:
        if not self.streaming:
            self.streaming, (kind, reliable) = True, psdk.TOPICS[psdk.VIDEO]
            self.offer(
                psdk.VIDEO,
                f"{self.link.wrapper}/{psdk.VIDEO}",
                kind,
                VIDEO_RATE,
                self._video,
                reliable,
            )

    def _gust(self, time: float) -> Point:
        x, y, z = (
            sum(GUSTS * math.sin(pace * time + phase) for pace, phase in axis)
            for axis in self._swells
        )
        return x, y, z / 2

    def _video(self, moment: Moment) -> Fields:
        frame = int(moment.time * VIDEO_RATE + 1e-6)
        frame -= frame % 11 == 0
        if frame != self._frame[0]:
            taken = frame / VIDEO_RATE - self.link.video_delay * (1 + 0.2 * math.sin(frame / 20))
            self._frame = frame, self.picture(self.before(taken)).rgb
        return image(self._frame[1], "rgb8", "psdk_camera_optical_link")

    def _attitude(self, moment: Moment) -> Fields:
        turn = quaternion_of(*(_noise(moment, 2e-4) + (moment.pose.yaw, 0, 0)).tolist())
        return Fields(header=header("psdk_base_link"), quaternion=quaternion(*turn))

    def _velocity(self, moment: Moment) -> Fields:
        return Fields(
            header=header("psdk_map_enu"), vector=vector(moment.velocity + _noise(moment, 0.02))
        )

    def _odometry(self, moment: Moment) -> Fields:
        age = moment.time - self._began
        position = np.subtract(moment.pose.position, self.drone.origin) + np.multiply(
            ODOMETRY_DRIFT, age
        )
        position[2] += 40 * (age < GOOD_GPS)
        health = int(self.healthy)
        return Fields(
            header=header("psdk_map_enu"), position=vector(position),
            x_health=health, y_health=health, z_health=0,
        )  # fmt: skip

    def _fix(self, error: float, moment: Moment) -> Fields:
        wander = error * np.sin(moment.time * np.array([0.05, 0.07, 0.03]) + (1, 2, 3))
        position = (
            wander + _noise(moment, 0.01) + moment.pose.position + self.gnss_error(moment.time)
        )
        return fix(to_earth(tuple(position - self.anchor), self.link.origin))

    def _gimbal_angles(self, moment: Moment) -> Fields:
        return Fields(
            header=header("psdk_gimbal_base_link"), vector=vector((0, *moment.camera[::-1]))
        )

    def _radio(self, _: Moment) -> Fields:
        up = int(self.connected)
        return Fields(
            header=header(), air_connection=1, ground_connection=up, air_or_ground_disconnected=up
        )

    def _flight_status(self, _: Moment) -> Fields:
        grounded = psdk.GROUNDED if self.armed else psdk.STOPPED
        return Fields(
            header=header(), flight_status=grounded if self.drone.landed else psdk.AIRBORNE
        )

    def _display_mode(self, _: Moment) -> Fields:
        mode = psdk.LANDING if self.landing else psdk.SDK if self.authority else psdk.GPS
        return Fields(
            header=header(),
            display_mode=psdk.AUTO_TAKEOFF if self.drone.command is CLIMBING else mode,
        )

    def _control_mode(self, _: Moment) -> Fields:
        device = psdk.PSDK if self.authority else psdk.RC
        return Fields(header=header(), device_mode=device, control_auth=int(self.authority))

    def _height(self, position: Point) -> float:
        ranges, _ = self.drone.scene.rays.cast(
            np.array(position)[:, None], np.array([[0], [0], [-1]])
        )
        return float(ranges[0]) - DRONE_RADIUS

    def _obstacles(self, moment: Moment) -> Fields:
        rays = rotation_of(moment.pose.yaw).astype(np.float32) @ np.hstack(_CONES)
        ranges, _ = self.drone.scene.rays.cast(np.array(moment.pose.position)[:, None], rays)
        nearest = ranges.reshape(len(_CONES), -1).min(axis=1).clip(max=DJI_RANGE + 10).tolist()
        unstamped = Fields(stamp=Fields(sec=0, nanosec=0))  # the wrapper leaves this header empty
        healthy = {f"{side}_health": 1 for side in DJI_CONES}
        return Fields(header=unstamped, **dict(zip(DJI_CONES, nearest, strict=True)), **healthy)


def _noise(moment: Moment, size: float) -> np.ndarray:
    """The same for the same moment, so that a frozen sensor repeats itself exactly."""
    return size * np.sin(moment.time * np.array([1013.0, 2027.0, 3041.0]))
