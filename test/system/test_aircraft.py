"""`vehicle:=dji` as a lab would run it, against a mock wrapper in the flight domain, over DDS."""

import json
import math
import signal
import subprocess
import uuid
from contextlib import closing, contextmanager

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from helpers import (
    DOMAIN,
    ENVIRONMENT,
    HIL,
    VLN,
    error_of,
    gone,
    launched,
    soon,
    vln,
    vln_json,
)
from lightvln_node.graph import Hil
from vln_ros.client import MissionClient
from vln_sim.stand_ins.stand_in import Fault
from vln_tools.rehearsal import standing_in
from vln_vehicle.wrappers import psdk

SITE = {
    "origin": "52,4,40",
    "fence": "51.998,3.997;52.002,3.997;52.002,4.003;51.998,4.003",
    "camera_fov": 100,
    "checkpoint": "nano",
    "device": "cpu",
}
CLIMB = "Climb, then fly to the orange factory."


@contextmanager
def aircraft(**changes):
    """The mock, and the arguments that reach it."""
    arguments = {"vehicle": "dji", "wrapper": f"w{uuid.uuid4().hex}", **SITE} | changes
    with standing_in(Hil.embedded(arguments).graph(), DOMAIN) as rehearsal:
        [mock] = rehearsal.world.stand_ins.values()
        yield mock, [f"{name}:={value}" for name, value in arguments.items()]


def calls(mock):
    return {what for _, what in mock.heard} - {psdk.STREAMING}


def speed(mock):
    return math.hypot(*mock.drone.own)


def fly(*options):
    command = [*VLN, "fly", CLIMB, "--json", *options]
    return subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True)


def ending(flight):
    return json.loads(flight.communicate(timeout=60)[0])["ending"]


def test_from_shadow_to_take_off_takeover_stop_and_ctrl_c():
    with (
        aircraft(grounded=True) as (mock, arguments),
        launched(*arguments, f"instruction:={CLIMB}") as (launcher, nodes, namespace),
    ):
        where = "--aircraft", "--namespace", namespace
        assert any(line.split()[:1] == ["1"] for line in launcher.stderr)  # a decision is shown
        for name in "driver", "supervisor":  # nothing that another node could freeze holds them up
            assert not [each for each in nodes[name].memory_maps() if "/shm/fast" in each.path]
            assert {each.laddr.ip for each in nodes[name].net_connections()} == {"127.0.0.1"}
        assert any("/shm/fast" in each.path for each in nodes["video"].memory_maps())
        # On a busy computer the mock can stall, and it is then refused for that instead.
        assert soon(lambda: "on the ground" in error_of(vln("fly", CLIMB, "--enable", *where)))
        assert (calls(mock), mock.drone.landed) == (set(), True)

        with fly("--enable", "--take-off", *where) as flight:
            assert soon(lambda: mock.drone.pose.z > 3 and speed(mock) > 1)
            mock.sticks = [0.0, 4000.0, 0.0, 0.0]
            assert ending(flight) == "halted"
        assert soon(lambda: not mock.authority and speed(mock) < 0.1)
        mock.sticks = [0.0] * 4
        assert "latched: the pilot moved a stick" in error_of(vln("fly", CLIMB, "--enable", *where))

        assert list(vln_json("resume", *where)["supervisors"].values()) == ["idle"]
        with fly("--enable", *where) as flight:
            assert soon(lambda: speed(mock) > 1)
            stopped = vln_json("stop", "--namespace", namespace)
            assert list(stopped["supervisors"].values()) == ["latched"]
            assert ending(flight) == "halted"
        with closing(MissionClient(namespace, DOMAIN)) as client:
            levels = {}
            client.node.create_subscription(
                DiagnosticArray,
                "diagnostics",
                lambda m: levels.update({s.name: s.level for s in m.status}),
                20,
            )
            assert client.wait(lambda: levels.keys() == nodes.keys(), 10)
            assert {name for name, level in levels.items() if level != b"\0"} == {"supervisor"}

        vln_json("resume", *where)
        with fly("--enable", *where) as flight:
            assert soon(lambda: speed(mock) > 1)
            launcher.send_signal(signal.SIGINT)
            assert gone(nodes)
        assert not mock.authority
        assert soon(lambda: speed(mock) < 0.1, 3)
        assert mock.drone.contacts == 0


def test_a_demo_and_a_rehearsal_are_not_heard_in_the_flight_domain():
    with aircraft(wrapper="wrapper") as (mock, _):
        node, others = mock.bus.node, set()

        def look():
            others.update(node.get_node_names())
            return demo.poll() is not None

        with subprocess.Popen([*VLN, "demo"], env=ENVIRONMENT) as demo:
            assert soon(look, 200) and demo.returncode == 0
        command = [*VLN, *HIL, "vehicle:=dji", "rehearsal:=true", "max_steps:=1", "device:=cpu"]
        with subprocess.Popen(command, env=ENVIRONMENT) as rehearsal:
            try:
                result = vln_json("fly", CLIMB, "--enable", "--wait", 100)
                look()
            finally:
                rehearsal.terminate()
        assert result["path"][-1][2] - result["path"][0][2] > 2
        assert (mock.heard, others) == ([], {"sim_link"})


def test_the_bench_has_no_way_to_command_and_stops_when_the_aircraft_arms():
    with aircraft(vehicle="bench", origin="", fence="") as (mock, arguments):
        mock.faults["gps_position_fused"] = Fault("empty", 0)  # indoors
        with subprocess.Popen(
            [*VLN, "sim", "--port", "0", "--json"], stdout=subprocess.PIPE
        ) as sim:
            try:
                served = json.loads(sim.stdout.readline())
                with launched(*arguments, f"port:={served['port']}") as (
                    launcher,
                    nodes,
                    namespace,
                ):
                    flown = vln_json("fly", served["instruction"], "--namespace", namespace)
                    assert flown["ending"] == "stopped"
                    node, prefix = mock.bus.node, mock.link.wrapper
                    assert node.count_subscribers(f"{prefix}/flight_status") == 1
                    assert (node.count_publishers(f"{prefix}/{psdk.SETPOINT}"), mock.heard) == (
                        0,
                        [],
                    )
                    mock.armed = True
                    assert launcher.wait(20) == 1
                    assert gone(nodes)
                    assert "the aircraft has armed" in launcher.stderr.read()
            finally:
                sim.terminate()


def doctor(*arguments):
    done = vln("doctor", "--json", *(word for each in arguments for word in ("--set", each)))
    result = json.loads(done.stdout)
    assert done.returncode == (not result["ok"])
    return {check["name"]: check["detail"] for check in result["checks"] if not check["ok"]}


def test_the_doctor_says_what_to_set_and_moves_nothing():
    with aircraft(grounded=True) as (mock, arguments):
        failures = doctor(*arguments[:2], "timeout:=20")
        assert "needs origin" in failures["launch arguments"]
        origin = failures["vehicle"].rpartition("origin:=")[2].split(",")
        assert list(map(float, origin[:2])) == pytest.approx([52, 4], abs=1e-5)
        assert calls(mock) == set()


def test_the_doctor_passes_a_plain_install_and_names_a_missing_wrapper():
    assert doctor() == {}
    failures = doctor("vehicle:=airsim_ros", "profile:=cosys", "timeout:=0.3", "wrapper:=nobody")
    assert "/nobody/drone/odom_local; start airsim_ros_pkgs" in failures["vehicle"]


def test_an_aircraft_refuses_a_simulations_domain(monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "ROS_DOMAIN_ID", "220")
    assert "kept for simulation" in error_of(vln(*HIL, "vehicle:=dji", "origin:=52,4,0"))


def test_the_short_fault_campaign_finds_no_violation_except_without_the_supervisor():
    headline, *reactions = vln_json("bench", "faults", "--flights", 20, "--jobs", 1, timeout=600)[
        "rows"
    ]
    assert headline["ours"] == 0, headline["fields"]
    assert headline["peer"] > 10
    assert headline["fields"]["flown"]["nodes struck"] == 8
    assert len(reactions) == 2
