"""A simulated drone that flies by velocity, on whatever clock it is given, and AeroDuo's pair."""

import math
from collections.abc import Callable

import numpy as np

from vln_core.episode import Episode
from vln_core.frames import Floats, Point, Pose, rotation_of, wrap
from vln_core.mission import Command, Hold, MoveTo, Velocity
from vln_core.view import Shot, View
from vln_sim import dynamics
from vln_sim.scene import Scene
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim.multirotor import COMMAND_LIFE

STEP = 0.1  # the longest that the dynamics are stepped by
_STILL = Velocity((0.0, 0.0, 0.0))


def _beams(azimuths: int, elevations: np.ndarray) -> Floats:
    up, around = np.meshgrid(np.radians(elevations), np.arange(azimuths) * math.tau / azimuths)
    beams = np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)
    return np.stack(beams).reshape(3, -1).astype(np.float32)


class SimMultirotor(SimVehicle):
    """The low drone."""

    name, pitch = "low", math.radians(15)
    VIEW = View(width=192, height=96)
    BEAMS, LIDAR_RANGE = _beams(180, np.arange(-30, 31, 10)), 20.0

    def __init__(self, scene: Scene, pose: Pose, clock: Callable[[], float]) -> None:
        self._clock = clock
        super().__init__(scene, pose, self.VIEW)
        self.origin = pose.position

    def place(self, scene: Scene, pose: Pose) -> None:
        super().place(scene, pose)
        self._now = self._expiry = self._clock()
        self._command = _STILL

    def catch_up(self) -> None:
        present = self._clock()
        while (dt := min(STEP, present - self._now)) > 1e-6:
            command = self._command if self._now < self._expiry else _STILL
            if command is _STILL and max(map(abs, self.velocity)) < 1e-3:
                self.velocity, self._now = _STILL.velocity, present
                break
            dt = dt if command is _STILL else max(min(dt, self._expiry - self._now), 1e-6)
            velocity = dynamics.respond(
                np.array(self.velocity), np.array(command.velocity, float), dt
            )
            moved = self.pose.shifted(*((velocity + self.velocity) / 2 * dt).tolist())
            turn = min(max(command.yaw_rate, -dynamics.YAW_RATE), dynamics.YAW_RATE) * dt
            target = moved._replace(yaw=wrap(moved.yaw + turn))
            super().send(MoveTo(target))
            self.velocity = tuple(velocity.tolist()) if self.pose is target else _STILL.velocity
            self._now += dt

    def send(self, command: Command, seconds: float = COMMAND_LIFE) -> None:
        self.catch_up()
        if isinstance(command, MoveTo):
            super().send(command)
        else:
            self._command = _STILL if isinstance(command, Hold) else command
            self._expiry = self._now + seconds

    def motion(self) -> tuple[Pose, Point, bool]:
        self.catch_up()
        pose, collided = self.state()
        return pose, self.velocity, collided

    def shoot(self, depth: bool) -> Shot:
        self.catch_up()
        picture, rotation = self.picture(), rotation_of(self.pose.yaw, self.pitch)
        return Shot(
            picture.rgb, self.pose.position, rotation, self.fov, picture.depth if depth else None
        )

    def scan(self) -> Floats:
        self.catch_up()
        origin = np.array(self.pose.position, np.float32)[:, None]
        ranges, _ = self.scene.rays.cast(origin, self.BEAMS)
        hit = ranges < self.LIDAR_RANGE
        return np.ascontiguousarray((origin + self.BEAMS[:, hit] * ranges[hit]).T)


class HighMultirotor(SimMultirotor):
    name, camera, pitch = "high", "bottom_center", math.pi / 2
    VIEW = View(width=352, height=352, fov=120)
    # Rings that fall evenly on level ground, out to the camera's corners.
    BEAMS = _beams(512, np.degrees(np.arctan(np.linspace(0.01, 2.4, 160))) - 90)
    LIDAR_RANGE = 400.0


def pair(scene: Scene, episode: Episode, clock: Callable[[], float]) -> list[SimMultirotor]:
    """The low and the high drone at an episode's start. The high one faces north."""
    assert episode.search
    above = Pose(*episode.search.high[0], math.pi / 2)
    return [SimMultirotor(scene, episode.start, clock), HighMultirotor(scene, above, clock)]
