import math

import pytest

from vln_core.component import Host
from vln_core.frames import Pose
from vln_core.messages import Motion, Order, Start, Wish
from vln_core.mission import Ending, Hold, MoveTo, Velocity
from vln_vehicle.governor import Governor, GovernorSettings


def motion(z=6, collided=False):
    return Motion(1, Pose(0, 0, z, 0), (0, 0, 0), collided)


def governing(z=6, **limits):
    host = Host(Governor(GovernorSettings(**{"floor": 3, "ceiling": 16} | limits)))
    host.step(0, Start(1, ""))
    host.step(0, motion(z))
    return host


def orders(outputs):
    return [each.command for each in outputs if isinstance(each, Order)]


@pytest.mark.parametrize(
    ("z", "wish", "velocity"),
    [
        (6, Velocity((3, 0, 1)), (3, 0, 1)),
        (6, Velocity((30, -40, 0)), (3, -4, 0)),
        (4, Velocity((0, 0, -3)), (0, 0, -0.7)),
        (2, Velocity((1, 0, -3)), (1, 0, 0)),
        (17, Velocity((0, 0, 3)), (0, 0, 0)),
        (6, MoveTo(Pose(0, 2, 6, 0)), (0, 1.4, 0)),
        (6, MoveTo(Pose(100, 0, 6, 0)), (5, 0, 0)),
    ],
)
def test_speed_and_altitude_are_limited(z, wish, velocity):
    [order] = orders(governing(z).step(0, Wish(1, 1, wish)))
    assert order.velocity == pytest.approx(velocity)


def test_a_velocity_that_is_not_finite_is_vetoed_and_counted():
    host = governing(time_limit=0.3)
    assert orders(host.step(0, Wish(1, 1, Velocity((math.nan, 0, 0))))) == [Hold()]
    outcome = host.step(0.3)[-1]
    assert (outcome.ending, outcome.vetoes, outcome.seconds) == (Ending.TIME_LIMIT, 1, 0.3)


def test_it_holds_when_the_navigator_or_the_vehicle_falls_silent():
    host = governing()
    host.step(0, Wish(1, 1, Velocity((1, 0, 0))))
    host.step(0.6, motion())
    assert orders(host.step(0.6)) == [Hold()]
    assert orders(host.step(1.2, Wish(1, 2, Velocity((1, 0, 0))))) == [Hold()]
    assert host.step(11)[-1].ending is Ending.FAULT


def test_a_collision_ends_the_mission_with_a_hold():
    host = governing()
    host.step(0, motion(collided=True))
    order, outcome = host.step(0.1)
    assert (order.command, outcome.ending) == (Hold(), Ending.COLLISION)
    assert host.step(0.2, Wish(1, 1, Velocity((1, 0, 0)))) == []
