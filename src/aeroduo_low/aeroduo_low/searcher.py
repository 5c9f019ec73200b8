"""The searcher: the low drone's end of the link, and its judgement of when to stop.

It follows the waypoints, turns round once at their end, and asks for more if it saw nothing.
What it detects near their end, it approaches, and it stops once it is close and sure.
"""

import math
from dataclasses import dataclass

from pydantic import Field

from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.frames import Point, Pose, wrap
from vln_core.messages import Abort, Message, Motion, Outcome
from vln_core.mission import Ending, Mission
from vln_core.search_messages import Detection, Goal, Request, Waypoints

PASSED, ARRIVED = 6.0, 3.5  # metres from a waypoint, and from the last one
CLOSE = 8.0  # metres from the target at which it stops; nearer, the camera would lose it
SAME_THING = 8.0  # metres between two sightings of it
SIGHTINGS = 3  # before it stops
LOST = 5.0  # seconds without a sighting
STUCK = 6.0  # seconds without coming a metre closer
REFRESH = 12.0  # seconds after which it asks for a plan from the newer map
REQUEST_PERIOD = 0.5


class SearcherSettings(Config):
    low_altitude: float = Field(default=6.0, ge=2, le=100)
    """The low drone's cruising altitude, in metres above the world's origin."""
    trust: float = Field(default=30.0, gt=0)
    """Metres from the last waypoint within which a detection counts. Others are look-alikes."""


@dataclass
class _Track:
    position: Point
    sightings: int
    seen: float


class Searcher(Component):
    Settings = SearcherSettings
    inputs, triggers = (Motion, Waypoints, Detection, Outcome), (Waypoints, Detection)
    outputs = (Goal, Request)
    rate = 5.0

    def __init__(self, settings: SearcherSettings, given: None = None) -> None:
        self._settings = settings

    def reset(self, mission: Mission) -> None:
        self._wanted, self._held, self._searches = 1, 0, 0
        self._waypoints: list[Point] = []
        self._end: Point | None = None
        self._track: _Track | None = None
        self._home: Pose | None = None  # where it holds
        self._to_turn = self._planned = self._yaw = 0.0
        self._asked, self._nearest, self._gained = -math.inf, math.inf, 0.0

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if not (motion := inputs.get(Motion)) or inputs.get(Outcome):
            return []
        pose = motion.pose
        if (plan := inputs.take(Waypoints)) and self._held < plan.number and plan.waypoints:
            self._held, self._planned, self._end = plan.number, now, plan.waypoints[-1]
            self._waypoints, self._to_turn = list(plan.waypoints), math.tau
            self._nearest = math.inf
        if detection := inputs.take(Detection):
            self._sight(now, detection.position)
        if self._track and now - self._track.seen > LOST:
            self._track, self._nearest = None, math.inf

        track = self._track
        if track and track.sightings >= SIGHTINGS and pose.range(*track.position[:2]) <= CLOSE:
            return [Abort(motion.mission, Ending.STOPPED, "")]
        goal = self._approach(pose, track) if track else self._follow(now, pose)
        if goal:
            self._home = None
        else:
            self._home = self._home or pose
            goal = self._home._replace(yaw=self._look_round(pose))
        self._yaw = pose.yaw
        outputs: list[Message] = []
        if self._held:  # it does not take off before it has somewhere to go
            outputs.append(
                Goal(motion.mission, (goal.x, goal.y, self._settings.low_altitude), goal.yaw)
            )
        if now - self._asked >= REQUEST_PERIOD:
            self._asked, counts = now, (self._wanted, self._held, self._searches)
            outputs.append(Request(motion.mission, *counts, pose.position))
        return outputs

    def _sight(self, now: float, position: Point) -> None:
        if self._track and math.dist(position, self._track.position) < SAME_THING:
            self._track = _Track(position, self._track.sightings + 1, now)
        elif self._track and self._track.sightings > 1:
            return  # one glimpse of something else does not displace it
        elif self._end and math.dist(position[:2], self._end[:2]) <= self._settings.trust:
            self._track = _Track(position, 1, now)

    def _approach(self, pose: Pose, track: _Track) -> Pose:
        facing = pose.moved(turn=pose.bearing(*track.position[:2]))
        return facing.moved(forward=pose.range(*track.position[:2]) - CLOSE + 3)

    def _follow(self, now: float, pose: Pose) -> Pose | None:
        while self._waypoints:
            (x, y, z), last = self._waypoints[0], len(self._waypoints) == 1
            if pose.range(x, y) < self._nearest - 1:
                self._nearest, self._gained = pose.range(x, y), now
            stuck = now - self._gained > STUCK
            if pose.range(x, y) > (ARRIVED if last else PASSED) and not stuck:
                if now - self._planned > REFRESH and len(self._waypoints) > 2:
                    self._ask()
                return Pose(x, y, z, pose.yaw + pose.bearing(x, y))
            if stuck and not last:
                self._ask()
            del self._waypoints[0]
            self._nearest = math.inf
        return None

    def _look_round(self, pose: Pose) -> float:
        """The yaw to face while it holds. After one whole turn it asks for a new plan."""
        if self._to_turn <= 0:
            return pose.yaw
        self._to_turn -= max(wrap(pose.yaw - self._yaw), 0)
        if self._to_turn <= 0:
            self._searches += 1
            self._wanted += 1  # even if a plan is awaited: that one predates this search
        return pose.yaw + 1

    def _ask(self) -> None:
        self._wanted = max(self._wanted, self._held + 1)
