"""The navigator: for each lidar scan, a velocity towards the goal that touches nothing."""

import numpy as np
from pydantic import Field

from aeroduo_low import policies, rays
from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.frames import wrap
from vln_core.messages import Cloud, Motion, Wish
from vln_core.mission import Velocity
from vln_core.provenance import digest
from vln_core.search_messages import Goal

TURNING = 2.5  # radians a second, for each radian left to turn


class NavigatorArguments(Config):
    navigator: str = "nano"
    """The navigator's checkpoint: a folder, hf:OWNER/NAME, nano, or NavRL's .pt file."""
    speed: float = Field(default=5.0, gt=0, le=rays.TOP_SPEED)
    """The low drone's speed, in metres a second."""
    collision_free: bool = True
    """False flies straight at each waypoint, with no navigator and no shield: an ablation."""


class NavigatorSettings(NavigatorArguments):
    keep: float = rays.MARGIN
    """Metres that the supervisor keeps the drone's centre from everything."""


class Navigator(Component):
    Settings = NavigatorSettings
    inputs, triggers, outputs = (Cloud, Motion, Goal), (Cloud,), (Wish,)

    def __init__(self, settings: NavigatorSettings, given: None = None) -> None:
        self._settings, self._count = settings, 0
        careful = settings.collision_free
        self._policy = policies.load(settings.navigator) if careful else policies.straight
        self.provenance = {"weights": digest(policies.weights_of(settings.navigator))}
        self._fly(np.ones((1, 3), np.float32), np.ones(3), np.ones(3))  # compile before flying

    def step(self, now: float, inputs: Inputs) -> list[Wish]:
        cloud, motion, goal = inputs.get(Cloud), inputs.get(Motion), inputs.get(Goal)
        if not (cloud and motion and goal):
            return []
        here = np.array(motion.pose.position)
        points = cloud.points - here.astype(np.float32)
        # To a larger drone, everything is that much nearer than to the one that was trained.
        ranges = np.linalg.norm(points, axis=1, keepdims=True).clip(1e-3)
        points *= (ranges - max(self._settings.keep - rays.MARGIN, 0)).clip(0.1) / ranges
        x, y, z = self._fly(points, goal.position - here, np.array(motion.velocity)).tolist()
        self._count += 1
        turn = TURNING * wrap(goal.yaw - motion.pose.yaw)
        return [Wish(cloud.mission, self._count, Velocity((x, y, z), turn))]

    def _fly(self, points: np.ndarray, goal: np.ndarray, velocity: np.ndarray) -> np.ndarray:
        command = self._policy(points, goal, velocity, self._settings.speed)
        return rays.shield(command, points, velocity) if self._settings.collision_free else command
