import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SMALL_VIEW, serving, walls
from vln_core.errors import VehicleError
from vln_core.frames import Pose
from vln_sim.airsim_api import AirSimApi
from vln_sim.service import Service
from vln_sim.shapes import box
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim.rpc import Connection
from vln_vehicle.airsim.wire import AIRSIM
from vln_vehicle.embedded import SimSettings

VEHICLE = SimVehicle(walls(box(10, 2, 0, 15, x=5, y=21)), Pose(1, 2, 3, 0), SMALL_VIEW)
CALLS = AirSimApi([VEHICLE], AIRSIM).calls()


@pytest.fixture(scope="module")
def port():
    with serving(VEHICLE) as port:
        yield port


@pytest.fixture(scope="module")
def rpc(port):
    with closing(Connection("127.0.0.1", port, timeout=30)) as connection:
        yield connection


def seen_by(official_client, script, port):
    command = [sys.executable, Path(__file__).with_name(script), str(port)]
    environment = {**os.environ, "PYTHONPATH": str(official_client)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_official_client_flies_two_drones_by_velocity(official_client):
    with closing(Service(SimSettings(kind="search", port=0))) as service:
        assert seen_by(official_client, "official_client_pair.py", service.port) == {
            "finished": True,
            "north": pytest.approx(2.7, abs=0.4),
            "high": 0,  # from its own spawn point
            "ground": pytest.approx(6, abs=0.01),
            "depth": pytest.approx(100, abs=0.01),
            "pitch": pytest.approx(-1.571, abs=0.01),
        }


def test_the_official_client_teleports_and_takes_pictures(official_client, port):
    assert seen_by(official_client, "official_client.py", port) == {
        "control": True,
        "vehicles": ["drone"],
        "raw": pytest.approx([0, 0, 200], abs=1),
        "png": pytest.approx([200, 0, 0], abs=1),
        "mask": [0, 0, 2],
        "depth": pytest.approx(20),
        "fov": 90,
        "collided": [True, False],
        "north": pytest.approx(19.35),
        "reset": [2, 1, -3],
    }


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("takeoff", 20, ""), "has no call 'takeoff'"),
        (("simGetVehiclePose",), "takes 1 arguments, not 0"),
        (("simGetVehiclePose", "other"), "no vehicle is named 'other'"),
        (("simGetCameraInfo", "tail", "", False), "no camera is named 'tail'"),
        (("simSetVehiclePose", [1], True, ""), "malformed"),
    ],
)
def test_a_wrong_call_is_explained(rpc, call, message):
    with pytest.raises(VehicleError, match=message):
        rpc.call(*call)


values = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5) | st.floats() | st.just(""),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
)


@given(st.sampled_from(sorted(CALLS)), st.lists(values, min_size=3, max_size=3), st.binary())
def test_no_request_harms_it(port, rpc, method, arguments, noise):
    with socket.create_connection(("127.0.0.1", port)) as stranger:
        stranger.sendall(noise)
    try:
        rpc.call(method, *arguments[: CALLS[method][0]])
    except VehicleError as error:
        assert "refused" in str(error)
    assert rpc.call("ping") is True
