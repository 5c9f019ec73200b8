"""The searcher, on a drone that goes wherever it is told at 5 m/s."""

import math

import pytest

from aeroduo_low.searcher import Searcher, SearcherSettings
from vln_core.component import Host
from vln_core.frames import Pose, wrap
from vln_core.messages import Abort, Motion, Start
from vln_core.search_messages import Detection, Goal, Request, Waypoints

LEG = [(20, 0, 6), (20, 20, 6), (40, 20, 6)]


class Rig:
    def __init__(self):
        self.host, self.pose, self.now = Host(Searcher(SearcherSettings())), Pose(0, 0, 6, 0), 0.0
        self.request, self.stopped, self.turned = None, False, 0.0
        self.tell(Start(1, ""))

    def tell(self, message=None):
        self.host.step(self.now, Motion(1, self.pose, (0, 0, 0), False))
        outputs = self.host.step(self.now, message)
        self.stopped |= any(isinstance(each, Abort) for each in outputs)
        self.request = next((each for each in outputs if isinstance(each, Request)), self.request)
        return next((each for each in outputs if isinstance(each, Goal)), None)

    def fly(self, seconds, seeing=None):
        for _ in range(round(5 * seconds)):
            self.now += 0.2
            goal = self.tell(seeing and Detection(1, 0, 1, [], seeing))
            if self.stopped:
                break
            goal = goal or Goal(1, self.pose.position, self.pose.yaw)
            x, y, _ = goal.position
            turn = max(-0.3, min(0.3, wrap(goal.yaw - self.pose.yaw)))
            moved = self.pose.moved(turn=self.pose.bearing(x, y)).moved(
                min(1, self.pose.range(x, y))
            )
            self.pose, self.turned = (
                moved._replace(yaw=wrap(self.pose.yaw + turn)),
                self.turned + turn,
            )
        return self


@pytest.fixture
def rig():
    rig = Rig().fly(2)
    assert (rig.pose.position, rig.request.number, rig.request.held) == ((0, 0, 6), 1, 0)
    rig.tell(Waypoints(1, 1, LEG))
    return rig


def test_with_the_link_down_it_finishes_its_leg_looks_round_and_holds(rig):
    there = rig.fly(25).pose
    assert there.range(40, 20) < 4
    assert rig.turned > math.tau
    assert (rig.request.number, rig.request.held, rig.request.searches) == (2, 1, 1)
    assert rig.fly(60).pose.position == pytest.approx(there.position)
    assert not rig.stopped


def test_a_repeated_or_late_plan_is_ignored(rig):
    there = rig.fly(25).pose
    rig.tell(Waypoints(1, 1, LEG))
    assert rig.fly(5).pose.position == pytest.approx(there.position)
    rig.tell(Waypoints(1, 2, [(40, 60, 6)]))
    rig.tell(Waypoints(1, 1, LEG))
    assert rig.fly(10).pose.range(40, 60) < 4


def test_it_approaches_what_it_sees_near_the_plans_end_and_stops(rig):
    assert rig.fly(30, seeing=(55, 25, 0)).stopped
    assert 5 < rig.pose.range(55, 25) <= 8


def test_a_look_alike_far_from_the_plans_end_does_not_stop_it(rig):
    assert not rig.fly(30, seeing=(5, -5, 0)).stopped


def test_one_glimpse_does_not_stop_it(rig):
    rig.fly(9).fly(0.2, seeing=(42, 22, 0))
    assert not rig.fly(30).stopped
    assert rig.request.searches == 1
