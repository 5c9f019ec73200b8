"""What every teleporting vehicle must do, in process and over each dialect."""

import math
from contextlib import closing

import pytest

from helpers import SMALL_VIEW, serving, walls
from vln_core.frames import Pose
from vln_core.mission import Hold, MoveTo
from vln_sim.render import render
from vln_sim.shapes import box
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.airsim.wire import DIALECTS
from vln_vehicle.link import Link

SCENE = walls(box(10, 2, 0, 15, x=5, y=21))
START = Pose(5, 0, 10, math.pi / 2)


@pytest.fixture(params=["in process", *DIALECTS])
def vehicle(request):
    simulated = SimVehicle(SCENE, START, SMALL_VIEW)
    if request.param == "in process":
        yield simulated
        return
    with (
        serving(simulated, DIALECTS[request.param]) as port,
        closing(AirSimVehicle(Link(port=port, timeout=30))) as client,
    ):
        assert client.dialect.name == request.param
        yield client


def test_it_moves_along_every_axis_and_turns_both_ways(vehicle):
    for target in Pose(-3, 0, 10, 0.5), Pose(-3, -7, 10, -2.5), Pose(-3, -7, 4, 3):
        vehicle.send(MoveTo(target))
        assert vehicle.state(0).pose == pytest.approx(target)
    vehicle.send(Hold())
    assert vehicle.state(0).pose == pytest.approx(target)


def test_a_picture_is_rgb_upright_and_carries_its_pose(vehicle):
    pose, shot = vehicle.sense()
    assert pose == pytest.approx(START)
    assert (shot.image == render(SCENE, START, SMALL_VIEW).rgb).all()
    assert shot.fov == 90


def test_a_wall_stops_it_and_the_contact_is_reported_once(vehicle):
    vehicle.send(MoveTo(START.moved(forward=30)))
    motion = vehicle.state(0)
    assert motion.collided
    assert 19 < motion.pose.y < 20
    assert not vehicle.state(0).collided
