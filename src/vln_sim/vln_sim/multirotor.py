"""A simulated drone that flies by velocity, on whatever clock it is given."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vln_core.frames import Floats, Point, Pose, wrap
from vln_core.messages import Motion
from vln_core.mission import Command, Engage, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.safety_messages import Obstacles
from vln_core.vehicle import Ranging
from vln_core.view import View
from vln_sim import dynamics
from vln_sim.scene import Scene
from vln_sim.vehicle import SimVehicle
from vln_vehicle import ranging
from vln_vehicle.airsim.multirotor import COMMAND_LIFE
from vln_vehicle.link import Link

STEP = 0.1  # the longest that the dynamics are stepped by
TAKE_OFF_HEIGHT = 1.5
CLIMBING, SINKING = Velocity((0.0, 0.0, 1.0)), Velocity((0.0, 0.0, -1.0))
_STILL = Velocity((0.0, 0.0, 0.0))


def beams(azimuths: np.ndarray, elevations: np.ndarray) -> Floats:
    """Unit vectors, as xyz × count, from degrees."""
    up, around = np.meshgrid(np.radians(elevations), np.radians(azimuths))
    axes = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    return np.stack(axes).reshape(3, -1).astype(np.float32)


class SimMultirotor(SimVehicle):
    """By default, AeroDuo's low drone."""

    name, pitch = "low", math.radians(15)
    VIEW = View(width=192, height=96)
    BEAMS, LIDAR_RANGE = beams(np.arange(0, 360, 2), np.arange(-30, 31, 10)), 20.0
    _LIDAR = Link()

    def __init__(self, scene: Scene, pose: Pose, clock: Callable[[], float]) -> None:
        self._clock, self._engaged = clock, False
        self.wind: Callable[[float], Point] | None = None  # the velocity that it adds in the air
        super().__init__(scene, pose, self.VIEW)
        self.origin = pose.position

    def place(self, scene: Scene, pose: Pose) -> None:
        super().place(scene, pose)
        self._now = self._expiry = self._clock()
        self.own = np.zeros(3)  # its velocity without the wind's
        self.command, self.contacts = _STILL, 0
        self.landed = scene.contact(pose.position, pose.moved(up=-0.1).position) is not None

    def catch_up(self) -> None:
        present = self._clock()
        while (dt := min(STEP, present - self._now)) > 1e-6:
            if self._now >= self._expiry:
                self.command = _STILL
            calm = self.landed or not self.wind
            if self.command is _STILL and calm and max(map(abs, self.velocity)) < 1e-3:
                self.velocity, self._now = _STILL.velocity, present
                break
            self._advance(
                dt if self.command is _STILL else max(min(dt, self._expiry - self._now), 1e-6)
            )

    def _advance(self, dt: float) -> None:
        command, self._now = self.command, self._now + dt
        self.own = dynamics.respond(self.own, np.array(command.velocity, float), dt)
        velocity = self.own + self.wind(self._now) if self.wind and not self.landed else self.own
        moved = self.pose.shifted(*((velocity + self.velocity) / 2 * dt).tolist())
        turn = min(max(command.yaw_rate, -dynamics.YAW_RATE), dynamics.YAW_RATE) * dt
        start, yaw = self.pose.position, wrap(moved.yaw + turn)
        # The test of open space is far quicker than the sweep, and good for a metre around.
        clear = math.dist(start, moved.position) < 0.5 and self.scene.is_open(start)
        if contact := None if clear else self.scene.contact(start, moved.position):
            self.pose, self.velocity, self.own = Pose(*contact, yaw), _STILL.velocity, np.zeros(3)
            if command is SINKING:
                self.landed, self.command = True, _STILL
            elif not self.landed:
                self.collided, self.contacts = True, self.contacts + 1
        else:
            self.pose, self.velocity = moved._replace(yaw=yaw), tuple(velocity.tolist())
            self.landed &= velocity[2] < 0.1

    def send(self, command: Command, seconds: float = COMMAND_LIFE) -> None:
        self.catch_up()
        if isinstance(command, Engage | Release):
            self._engaged = isinstance(command, Engage)
        if isinstance(command, MoveTo):
            super().send(command)
        elif isinstance(command, TakeOff):
            self.command, self._expiry = (
                CLIMBING,
                self._now + TAKE_OFF_HEIGHT / CLIMBING.velocity[2],
            )
        elif isinstance(command, Land):
            self.command, self._expiry = SINKING, math.inf
        else:
            self.command = command if isinstance(command, Velocity) else _STILL
            self._expiry = self._now + seconds

    def state(self, now: float = 0.0) -> Motion:
        motion = super().state(now)
        return replace(
            motion,
            airborne=motion.airborne and self.command is not CLIMBING,
            authority=self._engaged,
        )

    def watch(self, now: float) -> float:
        return now

    def scan(self, now: float, sensor: Ranging) -> Obstacles:
        if sensor == "depth":
            return ranging.from_depth(now, self.sense(depth=True)[1])
        self.catch_up()
        return ranging.from_lidar(
            now, self.returns(self.pose), self.pose.position, np.eye(3), self._LIDAR
        )

    def returns(self, pose: Pose) -> Floats:
        """The lidar's points from there, relative to it and on the world's axes."""
        ranges, _ = self.scene.rays.cast(np.array(pose.position)[:, None], self.BEAMS)
        hit = ranges < self.LIDAR_RANGE
        return np.ascontiguousarray((self.BEAMS[:, hit] * ranges[hit]).T)


class HighMultirotor(SimMultirotor):
    name, camera, pitch = "high", "bottom_center", math.pi / 2
    VIEW = View(width=352, height=352, fov=120)
    # Rings that fall evenly on level ground, out to the camera's corners.
    BEAMS = beams(
        np.arange(512) * 360 / 512, np.degrees(np.arctan(np.linspace(0.01, 2.4, 160))) - 90
    )
    LIDAR_RANGE = 400.0
