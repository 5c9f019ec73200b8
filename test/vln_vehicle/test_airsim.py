"""The ways in which real simulators misbehave, played by our server."""

import json
import math
import socket
import threading
import time
from contextlib import closing

import pytest

from helpers import SMALL_VIEW, serving, walls
from lightvln_node.graph import Hil
from vln_core.component import Host
from vln_core.errors import InputError, VehicleError
from vln_core.frames import Pose
from vln_core.messages import Abort, Order, Outcome, Start, State
from vln_core.mission import Ending, MoveTo
from vln_core.view import View
from vln_sim.server import Server
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.vehicle import AirSimVehicle
from vln_vehicle.camera import Camera, CameraSettings, check_camera
from vln_vehicle.embedded import free_port, listen
from vln_vehicle.link import Link, Linked
from vln_vehicle.teleporter import Teleporter

START = Pose(1, 2, 10, 0)
AHEAD = START.moved(forward=9)


@pytest.fixture
def simulated():
    vehicle = SimVehicle(walls(), START, SMALL_VIEW)
    vehicle.picture()
    return vehicle


def connect(port, **settings):
    return closing(AirSimVehicle(Link(port=port, **settings)))


def started(component):
    host = Host(component)
    host.step(0, Start(1, "go"))
    return host


def test_each_fork_has_its_own_wire_form():
    request = {"camera_name": "c", "image_type": 5, "pixels_as_float": False, "compress": True}
    assert wire.AIRSIM.pack("ImageRequest", request) == request
    assert wire.COLOSSEUM.pack("ImageRequest", request) == ["c", 5, False, True]
    assert wire.COSYS.pack("ImageRequest", request) == request | {"annotation_name": ""}
    north = wire.to_ned(Pose(1, 2, 3, math.pi / 2))
    assert wire.COLOSSEUM.pack("Pose", north) == [[2, 1, -3], [1, 0, 0, 0]]


def test_nothing_listening_is_named_with_its_address():
    port = free_port()
    with pytest.raises(VehicleError, match=f"cannot reach a simulator at 127.0.0.1:{port}"):
        connect(port)


def test_a_server_that_only_answers_ping_is_not_airsim():
    with closing(Server(listen(0), {"ping": (0, lambda: True)})) as server:
        with pytest.raises(VehicleError, match="does not seem to be AirSim"):
            connect(server.port)


def test_a_web_server_is_not_airsim():
    def answer():
        client, _ = listener.accept()
        with client:
            client.recv(100)
            client.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer).start()
        with pytest.raises(VehicleError, match="another protocol"):
            connect(listener.getsockname()[1])


def test_a_hung_call_has_a_deadline_and_its_late_reply_is_not_taken_for_the_next(simulated):
    release = threading.Event()

    def hang(answer):
        return lambda *arguments: release.wait(30) and answer(*arguments)

    with serving(simulated, simGetImages=hang) as port, connect(port, timeout=1) as vehicle:
        with pytest.raises(VehicleError, match=r"\(airsim dialect\) did not answer simGetImages"):
            vehicle.sense()
        release.set()
        assert vehicle.state(0).pose == pytest.approx(START)


@pytest.mark.parametrize("empty", [2, 99])
def test_empty_pictures_are_retried_and_never_passed_on(simulated, empty):
    faults = iter(range(empty, -99, -1))

    def spoil(answer):
        def images(*arguments):
            [image] = answer(*arguments)
            return [image | {"image_data_uint8": b""} if next(faults) > 0 else image]

        return images

    with serving(simulated, simGetImages=spoil) as port, connect(port) as vehicle:
        if empty == 2:
            assert (vehicle.sense()[1].image == simulated.picture().rgb).all()
        else:
            with pytest.raises(VehicleError, match="5 empty or partial pictures"):
                vehicle.sense()


def test_the_spawn_point_is_added_to_every_pose(simulated):
    settings = json.dumps({"Vehicles": {"b": {"X": 9}, "a": {"X": 100, "Y": 20, "Z": -15}}})
    with serving(simulated, getSettingsString=lambda _: lambda: settings) as port:
        with connect(port) as vehicle:
            assert vehicle.state(0).pose == vehicle.sense()[0] == pytest.approx((21, 102, 25, 0))
            vehicle.send(MoveTo(Pose(20, 100, 20, 0)))
            assert vehicle.state(0).pose == pytest.approx((20, 100, 20, 0))
    assert simulated.pose == pytest.approx((0, 0, 5, 0))


def test_a_camera_mounted_off_centre_still_confirms_the_bodys_pose(simulated):
    def mounted(answer):
        def from_the_mount(*arguments):
            body = simulated.pose
            simulated.pose = body.moved(0.5, up=-1, turn=math.pi / 2).moved(0.2, turn=-1)
            reply, simulated.pose = answer(*arguments), body
            return reply

        return from_the_mount

    with serving(simulated, simGetImages=mounted, simGetCameraInfo=mounted) as port:
        with connect(port) as vehicle:
            vehicle.send(MoveTo(Pose(30, 40, 12, 2)))
            assert vehicle.sense()[0] == pytest.approx((30, 40, 12, 2))


def late(answer):
    return lambda *arguments: threading.Timer(0.1, answer, arguments).start()


def test_the_driver_waits_for_a_teleport_that_lands_late(simulated):
    with serving(simulated, simSetVehiclePose=late) as port, connect(port) as vehicle:
        [state] = started(Teleporter(Linked(), vehicle)).step(0, Order(1, 0, MoveTo(AHEAD)))
    assert (state.step, state.pose) == (1, pytest.approx(AHEAD))


def test_after_the_outcome_the_driver_neither_moves_nor_asks_for_a_frame(simulated):
    host = started(Teleporter(Linked(), simulated))
    assert host.step(0, Outcome(1, Ending.CANCELLED, "", [], [], 0)) == []
    assert host.step(0, Order(1, 0, MoveTo(AHEAD))) == []
    assert simulated.pose == START


def test_a_teleport_that_never_lands_ends_the_mission(simulated):
    with (
        serving(simulated, simSetVehiclePose=lambda _: lambda *_: None) as port,
        connect(port) as vehicle,
    ):
        host = started(Teleporter(Linked(link=Link(timeout=0.5)), vehicle))
        [abort] = host.step(0, Order(1, 0, MoveTo(AHEAD)))
    assert isinstance(abort, Abort)
    assert abort.ending is Ending.FAULT
    assert "no pose was confirmed at (10.0, 2.0, 10.0)" in abort.detail


def test_the_camera_uses_no_picture_from_before_the_move(simulated):
    with serving(simulated) as port, connect(port) as vehicle:
        host = started(Camera(CameraSettings(view=View(width=16, height=12)), vehicle))
        began = time.monotonic()
        late(simulated.send)(MoveTo(AHEAD))
        [frame] = host.step(0, State(1, 1, AHEAD, False))
    assert time.monotonic() - began >= 0.1
    assert (frame.step, frame.image.shape) == (1, (12, 16, 3))


def test_a_camera_that_cannot_give_the_checkpoints_view_is_refused(simulated):
    with pytest.raises(InputError, match="sees 90° and the checkpoint was trained on 100°"):
        check_camera(simulated, View(fov=100))
    with pytest.raises(InputError, match="straight ahead and 45° down"):
        check_camera(simulated, View(pitch=45))


def test_a_launch_needs_a_real_picture_before_any_node_starts(simulated):
    with serving(simulated, simGetImages=lambda _: lambda *_: []) as port:
        with pytest.raises(VehicleError, match=f"127.0.0.1:{port} .* empty or partial"):
            Hil(vehicle="airsim", port=port).graph()


def test_decoding_is_timed_apart_from_waiting(simulated):
    def slow(answer):
        return lambda *arguments: time.sleep(0.3) or answer(*arguments)

    with serving(simulated, simGetImages=slow) as port, connect(port) as vehicle:
        vehicle.sense()
        assert 0 < vehicle.rpc.decoding < 0.3
