"""What both drones must do, in process and over each dialect, on a clock that the test sets."""

import json
import math
from contextlib import ExitStack, closing

import numpy as np
import pytest

from helpers import walls
from vln_core.errors import VehicleError
from vln_core.frames import Pose, rotation_of
from vln_core.local import Clock
from vln_core.mission import Hold, Velocity
from vln_core.resources import share
from vln_sim.dynamics import respond
from vln_sim.multirotor import HighMultirotor, SimMultirotor
from vln_sim.multirotor_api import MultirotorApi
from vln_sim.server import Server
from vln_sim.shapes import box
from vln_vehicle.airsim.embedded import listen
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.airsim.vehicle import AirSimSettings
from vln_vehicle.airsim.wire import DIALECTS

SCENE = walls(box(10, 2, 0, 15, x=5, y=21))
LOW, HIGH = Pose(5, 10, 6, 2), Pose(-30, 40, 100, math.pi / 2)


@pytest.fixture(params=["in process", *DIALECTS])
def rig(request):
    clock = Clock()
    drones = [SimMultirotor(SCENE, LOW, clock), HighMultirotor(SCENE, HIGH, clock)]
    with ExitStack() as stack:
        if request.param != "in process":
            calls = MultirotorApi(drones, DIALECTS[request.param]).calls()
            port = stack.enter_context(closing(Server(listen(0), calls))).port
            settings = [
                AirSimSettings(port=port, vehicle_name=d.name, camera=d.camera, timeout=30)
                for d in drones
            ]
            drones = [stack.enter_context(closing(AirSimMultirotor(each))) for each in settings]
        yield clock, *drones


def fly(clock, drone, command, seconds):
    touched = False
    for _ in range(round(10 * seconds)):
        drone.send(command)
        touched |= drone.motion()[2]
        clock.now += 0.1
    pose, velocity, last = drone.motion()
    return pose, velocity, touched or last


def test_the_response_has_a_lag_and_an_acceleration_limit():
    assert respond(np.zeros(3), np.array([1.0, 0, 0]), 0.3)[0] == pytest.approx(1 - 1 / math.e)
    assert respond(np.zeros(3), np.array([0, 12.0, -9]), 0.1) == pytest.approx([0, 0.4, -0.3])


def test_both_drones_share_one_world_frame(rig):
    _, low, high = rig
    assert (low.motion()[0], high.motion()[0]) == (pytest.approx(LOW), pytest.approx(HIGH))


def test_it_follows_a_velocity_on_every_axis_and_holds(rig):
    clock, low, high = rig
    pose, velocity, _ = fly(clock, low, Velocity((1, -2, 0.5), -0.25), 4)
    assert velocity == pytest.approx((1, -2, 0.5), abs=1e-3)
    assert pose == pytest.approx((5 + 3.7, 10 - 7.4, 6 + 1.85, 1), abs=0.15)
    assert fly(clock, low, Hold(), 3)[1] == pytest.approx((0, 0, 0), abs=1e-3)
    assert high.motion()[0] == pytest.approx(HIGH)


def test_a_command_expires_if_its_sender_dies(rig):
    clock, low, _ = rig
    pose, _, _ = fly(clock, low, Velocity((2, 0, 0)), 2)
    clock.now += 60
    assert low.motion()[0].x - pose.x < 1.6


def test_a_wall_stops_it(rig):
    clock, low, _ = rig
    pose, _, touched = fly(clock, low, Velocity((0, 5, 0)), 4)
    assert touched
    assert 19 < pose.y < 20


def test_lidar_points_are_in_the_world_frame(rig):
    clock, low, _ = rig
    fly(clock, low, Velocity((1, 1, 0), 0.5), 2)
    x, y, z = low.scan().T
    on_wall = z > 0.01
    assert on_wall.sum() > 50 < (~on_wall).sum()
    assert y[on_wall] == pytest.approx(20, abs=1e-3)
    assert (x[on_wall].min(), x[on_wall].max()) == pytest.approx((0, 10), abs=0.6)


def test_the_nadir_camera_gives_its_pose_and_depth(rig):
    shot = rig[2].shoot(depth=True)
    assert shot.position == pytest.approx(HIGH.position)
    assert shot.rotation == pytest.approx(np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]))
    assert (shot.depth[0, 0], shot.depth.min()) == pytest.approx((100, 85), abs=0.01)
    assert rig[1].shoot(depth=False).rotation == pytest.approx(rotation_of(2, math.radians(15)))


def test_a_refused_velocity_is_reported_by_the_next_call():
    calls = MultirotorApi([SimMultirotor(SCENE, LOW, Clock())], DIALECTS["airsim"]).calls()
    calls["enableApiControl"] = (2, lambda *_: None)
    with closing(Server(listen(0), calls)) as server:
        with closing(AirSimMultirotor(AirSimSettings(port=server.port))) as drone:
            drone.send(Velocity((1, 0, 0)))
            with pytest.raises(VehicleError, match=r"refused moveByVelocity: .* enableApiControl"):
                drone.motion()


def test_the_shipped_airsim_settings_have_the_sensors_that_the_models_know():
    vehicles = json.loads((share("aeroduo") / "config/airsim/dual.json").read_text())["Vehicles"]
    for drone in SimMultirotor, HighMultirotor:
        camera = vehicles[drone.name]["Cameras"][drone.camera]
        assert math.radians(-camera["Pitch"]) == drone.pitch
        assert {each["FOV_Degrees"] for each in camera["CaptureSettings"]} == {drone.VIEW.fov}
    assert vehicles["low"]["Sensors"]["lidar"]["DataFrame"] == "SensorLocalFrame"
