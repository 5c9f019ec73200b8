"""What every flying vehicle must do: in process, over RPC, and through each wrapper's stand-in.

The test sets the clock, even where the messages travel over real DDS.
"""

import json
import math
import time
import uuid
from contextlib import ExitStack, closing, suppress

import numpy as np
import pytest

from helpers import SIMULATION_DOMAIN, walls
from vln_core.bus import LocalBus
from vln_core.errors import VehicleError
from vln_core.frames import Pose, angles_of
from vln_core.local import Clock
from vln_core.mission import Engage, Hold, Land, Release, TakeOff, Velocity
from vln_core.resources import share
from vln_ros.bus import RosBus
from vln_sim.dynamics import respond
from vln_sim.multirotor import HighMultirotor, SimMultirotor
from vln_sim.multirotor_api import MultirotorApi
from vln_sim.server import Server
from vln_sim.shapes import box
from vln_sim.stand_ins.airsim_ros import AirSimStandIn
from vln_sim.stand_ins.dji import DjiStandIn
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.airsim.wire import DIALECTS
from vln_vehicle.embedded import listen
from vln_vehicle.link import Link
from vln_vehicle.wrappers.airsim_ros import AirSimRos
from vln_vehicle.wrappers.dji import Dji

SCENE = walls(box(10, 2, 0, 15, x=5, y=21))
LOW, HIGH = Pose(5, 10, 6, 2), Pose(-30, 40, 100, math.pi / 2)
WRAPPERS = {
    "upstream": (AirSimRos, AirSimStandIn, {"kind": "airsim_ros"}),
    "cosys": (AirSimRos, AirSimStandIn, {"kind": "airsim_ros", "profile": "cosys"}),
    "dji": (Dji, DjiStandIn, {"kind": "dji", "video_delay": 0.25}),
}
KINDS = ["in process", *(f"rpc {name}" for name in DIALECTS)] + [
    f"{bus} {name}" for bus in ("local", "dds") for name in WRAPPERS
]


class Rig:
    """`truth` is the simulator's drone, and `vehicle` what a node would hold."""

    def __init__(self, kind, stack, drone=SimMultirotor, pose=LOW):
        self.clock, self.stand_in, (self.way, _, name) = Clock(), None, kind.partition(" ")
        self.vehicle = self.truth = truth = drone(SCENE, pose, self.clock)
        own = {"vehicle_name": truth.name, "camera": truth.camera, "timeout": 30}
        if self.way == "rpc":
            calls = MultirotorApi([truth], DIALECTS[name]).calls()
            port = stack.enter_context(closing(Server(listen(0), calls))).port
            self.vehicle = stack.enter_context(closing(AirSimMultirotor(Link(port=port, **own))))
        elif self.way != "in":
            vehicle, stand_in, settings = WRAPPERS[name]
            root, optics = f"/t{uuid.uuid4().hex}", {"camera_pitch": math.degrees(truth.pitch)}
            optics |= {
                "camera_fov": truth.view.fov,
                "lidar": f"{root}/lidar" if name == "dji" else "lidar",
            }
            link, buses = Link(wrapper=root, **own, **settings, **optics), [LocalBus()] * 2
            if self.way == "dds":
                buses = [stack.enter_context(closing(RosBus(SIMULATION_DOMAIN, n))) for n in "ab"]
            self.stand_in = stand_in(truth, link, buses[0], self.clock, 1.8e9)
            self.vehicle = vehicle(link, buses[1])
            self.await_topics()
        self.fly(Engage(), 0.1, once=True)
        self.fly(Hold(), 1.5)

    def await_topics(self):
        for _ in range(2000):
            with suppress(VehicleError):
                self.wait()
                self.vehicle.sense()
                self.vehicle.scan(self.clock.now, "lidar")
                return
        pytest.fail("its topics never came")

    def wait(self):
        for _ in range(2):
            self.clock.now += 0.02
            if self.stand_in:
                self.stand_in.tick()
        time.sleep(0.004 * (self.way == "dds"))
        self.motion = self.vehicle.state(self.clock.now)
        self.live = self.vehicle.watch(self.clock.now)

    def fly(self, command, seconds, once=False):
        for step in range(round(seconds / 0.04)):
            if not (once and step):
                self.vehicle.send(command)
                self.vehicle.state(self.clock.now)  # RPC has then taken the command
            self.wait()
        return self.motion


@pytest.fixture(params=KINDS)
def build(request, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    with ExitStack() as stack:
        yield lambda **options: Rig(request.param, stack, **options)


def test_it_follows_a_velocity_on_every_axis_knows_where_it_is_and_holds(build):
    rig = build()
    start, motion = rig.truth.pose, rig.fly(Velocity((1, -2, 0.5), -0.25), 4)
    assert motion.authority
    assert rig.truth.own == pytest.approx((1, -2, 0.5), abs=1e-2)
    assert rig.truth.pose[:3] == pytest.approx(start.shifted(3.7, -7.4, 1.85)[:3], abs=0.8)
    assert rig.truth.pose.yaw == pytest.approx(1, abs=0.05)
    assert motion.pose == pytest.approx(rig.truth.pose, abs=0.2)
    assert motion.velocity == pytest.approx(rig.truth.velocity, abs=0.1)
    assert min(motion.stamp, rig.live) > rig.clock.now - 0.3
    rig.fly(Hold(), 2)
    assert rig.truth.own == pytest.approx((0, 0, 0), abs=0.02)

    rig.fly(Velocity((2, 0, 0)), 1)
    assert not rig.fly(Release(), 2, once=True).authority
    assert rig.truth.own == pytest.approx((0, 0, 0), abs=0.02)


def test_its_sensors_give_the_world_frame_and_true_colours(build):
    rig = build()
    rig.fly(Velocity((0.5, 0.5, 0), -0.3), 1.5)
    scan = rig.vehicle.scan(rig.clock.now, "lidar")
    x, y, z = scan.points.T
    on_wall = z > 0.2
    assert on_wall.sum() > 50 < (~on_wall).sum()
    assert y[on_wall] == pytest.approx(20, abs=0.2)
    assert (x[on_wall].min(), x[on_wall].max()) == pytest.approx((0, 10), abs=0.6)
    assert scan.sectors[0].reach == 20

    rig.fly(Hold(), 1.5)
    pose, shot = rig.vehicle.sense()
    assert pose == pytest.approx(rig.truth.pose, abs=0.3)
    assert angles_of(shot.rotation) == pytest.approx(
        (rig.truth.pose.yaw, math.radians(15)), abs=0.03
    )
    assert shot.fov == pytest.approx(90)
    assert shot.image[30, 96] == pytest.approx((200, 0, 0), abs=2)


def test_it_takes_off_and_lands_only_when_told(build):
    rig = build(pose=Pose(5, 10, 0.65, 0))
    assert not rig.motion.airborne
    assert rig.fly(TakeOff(), 3, once=True).airborne
    assert 1.5 < rig.truth.pose.z < 2.6
    assert not rig.fly(Land(), 5, once=True).airborne
    assert (rig.truth.landed, rig.truth.contacts) == (True, 0)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "dds" not in kind])
def test_a_second_drone_shares_the_frame_and_looks_straight_down(kind):
    with ExitStack() as stack:
        rig = Rig(kind, stack, HighMultirotor, HIGH)
        assert rig.motion.pose == pytest.approx(HIGH, abs=0.6)
        _, shot = rig.vehicle.sense()
        assert shot.rotation == pytest.approx(
            np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]), abs=0.02
        )
        if "dji" not in kind:
            with suppress(VehicleError):
                rig.vehicle.sense(depth=True)
            rig.fly(Hold(), 0.2)
            depth = rig.vehicle.sense(depth=True)[1].depth
            assert (depth[0, 0], depth.min()) == pytest.approx((100, 85), abs=0.01)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "dds" not in kind])
def test_only_the_aircraft_flies_on_when_its_commands_stop(kind):
    with ExitStack() as stack:
        rig = Rig(kind, stack)
        rig.fly(Velocity((-2, 0, 0)), 1)
        for _ in range(60):
            rig.wait()
        assert rig.truth.own[0] == pytest.approx(-2 * ("dji" in kind), abs=0.02)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_a_wall_stops_it_and_the_contact_is_reported(kind):
    with ExitStack() as stack:
        rig = Rig(kind, stack)
        rig.truth.send(Velocity((0, 5, 0)), 4)
        rig.clock.now += 4
        motion = rig.vehicle.state(4)
        assert motion.collided
        assert 19 < motion.pose.y < 20


def test_the_response_has_a_lag_and_an_acceleration_limit():
    assert respond(np.zeros(3), np.array([1.0, 0, 0]), 0.3)[0] == pytest.approx(1 - 1 / math.e)
    assert respond(np.zeros(3), np.array([0, 12.0, -9]), 0.1) == pytest.approx([0, 0.4, -0.3])


def test_a_refused_velocity_is_reported_by_the_next_call():
    calls = MultirotorApi([SimMultirotor(SCENE, LOW, Clock())], DIALECTS["airsim"]).calls()
    calls["enableApiControl"] = (2, lambda *_: None)
    with closing(Server(listen(0), calls)) as server:
        with closing(AirSimMultirotor(Link(port=server.port))) as drone:
            drone.send(Velocity((1, 0, 0)))
            with pytest.raises(VehicleError, match=r"refused moveByVelocity: .* enableApiControl"):
                drone.state(0)


def test_the_shipped_airsim_settings_have_the_sensors_that_the_models_know():
    vehicles = json.loads((share("aeroduo") / "config/airsim/dual.json").read_text())["Vehicles"]
    for drone in SimMultirotor, HighMultirotor:
        camera = vehicles[drone.name]["Cameras"][drone.camera]
        assert math.radians(-camera["Pitch"]) == drone.pitch
        assert {each["FOV_Degrees"] for each in camera["CaptureSettings"]} == {drone.VIEW.fov}
    assert vehicles["low"]["Sensors"]["lidar"]["DataFrame"] == "SensorLocalFrame"
