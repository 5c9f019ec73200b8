"""Bags that the real graphs recorded: replayed, changed, damaged, and read by others' readers."""

import json
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
import uuid
from collections import Counter
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from rosbags.highlevel import AnyReader
from rosbags.image import message_to_cvimage
from rosbags.rosbag2 import Writer
from safetensors.torch import load_file, save_file

from helpers import (
    ENVIRONMENT,
    SIMULATION_DOMAIN,
    VLN,
    error_of,
    launched,
    serving,
    vln,
    vln_here,
    vln_json,
)
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.graph import Hil
from vln_core.frames import matrix_of
from vln_core.messages import Frame, Proposal
from vln_core.resources import share
from vln_ros.bags.recording import Recording
from vln_ros.classes import interface
from vln_ros.client import MissionClient
from vln_ros.names import MANIFESTS
from vln_sim.routes import route
from vln_sim.town import FIRST_UNSEEN, town
from vln_sim.vehicle import SimVehicle
from vln_tools.private_graph import private_graph
from vln_tools.replay import exact
from vln_tools.replay.log import Log, Said, Step

SCENE = town(FIRST_UNSEEN)
EPISODES = [route(SCENE, number) for number in range(20)]


def record_routes(folder, episodes):
    vehicle, outcomes = SimVehicle(SCENE, episodes[0].start), []
    vehicle.picture()
    with serving(vehicle) as port:
        with private_graph(
            Hil(vehicle="airsim", port=port, device="cpu", bags=str(folder))
        ) as client:
            for episode in episodes:
                vehicle.place(SCENE, episode.start)
                outcomes.append(client.fly(episode.instruction))
    [bag] = folder.iterdir()
    return bag, outcomes


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    return record_routes(tmp_path_factory.mktemp("routes"), EPISODES)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return record_routes(tmp_path_factory.mktemp("pair"), EPISODES[:2])


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    out = tmp_path_factory.mktemp("search") / "demo"
    return vln_json("demo", "aeroduo", "--out", out)


def replay(bag, changes=None, checkpoint=None, instruction=None):
    return exact.run(Log(Path(bag)), changes or {}, checkpoint, instruction)[0]


def test_twenty_flights_replay_exactly_with_no_ros(routes):
    bag, outcomes = routes
    blocked = "import sys; sys.modules.update(rclpy=None, vln_msgs=None); "
    blocked += "import vln_tools.cli as cli; cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", blocked, "replay", bag, "--json"],
        capture_output=True,
        env=ENVIRONMENT,
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["gaps"], result["divergence"]) == (0, [], None)
    assert result["nodes"]["policy"]["steps"] == sum(len(each.actions) + 1 for each in outcomes)
    assert all(each["exact"] for each in result["nodes"].values())


def test_the_search_demo_succeeds_and_every_one_of_its_nodes_replays(searched):
    assert (searched["success"], searched["ending"]) == (True, "stopped")
    assert all(Path(searched[name]).stat().st_size > 100_000 for name in ("search", "report"))
    result = replay(searched["bag"])
    assert result["ok"], result
    names = {name.rpartition("/")[2] for name, each in result["nodes"].items() if each["steps"] > 5}
    assert names == {
        "mapper",
        "pilot",
        "planner",
        "navigator",
        "detector",
        "searcher",
        "supervisor",
    }


@pytest.mark.parametrize(
    ("change", "node"),
    [
        ("threshold", "low/detector"),
        ("frame_spacing", "high/mapper"),
        ("low/supervisor.speed", "low/supervisor"),
    ],
)
def test_a_changed_parameter_is_caught_in_its_node(searched, change, node):
    result = replay(searched["bag"], {change: "1"})
    assert [name for name, each in result["nodes"].items() if each["divergences"]] == [node]


def test_a_changed_limit_is_caught_at_the_decision_that_it_first_forbids(pair):
    bag, [outcome, _] = pair
    done = vln("replay", bag, "--set", "longest_move:=7", "--json")
    first = json.loads(done.stdout)["divergence"]
    assert (done.returncode, first["node"], first["mission"]) == (1, "supervisor", 1)
    assert first["decision"] == outcome.actions.index(9) + 1
    assert first["difference"] == "order.command is Hold, and not MoveTo"
    assert "did you mean 'floor'" in error_of(vln("replay", bag, "--set", "flor:=7"))


def test_a_changed_weight_is_caught_at_the_first_decision_that_uses_it(pair):
    bag, [outcome, _] = pair
    shutil.copytree(LightVLNCheckpoint.NANO, "changed")
    weights = load_file("changed/model.safetensors")
    weights["memory.projector.action.weight"][7, 0] += 0.01  # read only after a 9 m step
    save_file(weights, "changed/model.safetensors")
    result = replay(bag, checkpoint="changed")
    assert (result["divergence"]["node"], result["nodes"]["policy"]["same_weights"]) == (
        "policy",
        False,
    )
    assert result["divergence"]["decision"] == outcome.actions.index(9) + 2


def test_it_answers_what_another_instruction_would_have_done(pair):
    [first, *_] = replay(pair[0], instruction="Turn left and fly to the red dome.")["decisions"]
    assert (first["decision"], first["recorded"], first["replayed"]) == (1, "up", "turn left")
    assert "zeppelin" in error_of(vln("replay", pair[0], "--instruction", "fly to the zeppelin"))


def test_in_another_precision_a_tolerance_applies_and_near_ties_are_no_divergences(routes):
    policy = replay(routes[0], {"precision": "bfloat16"})["nodes"]["policy"]
    assert (policy["exact"], policy["divergences"]) == (False, 0)
    assert policy["near_ties"] > 0


def copy_to_sqlite(bag, keep=lambda topic, number: True):
    counts = Counter()
    with AnyReader([bag]) as reader, Writer("copy", version=9) as writer:
        new = {
            c.id: writer.add_connection(c.topic, c.msgtype, typestore=reader.typestore)
            for c in reader.connections
        }
        for connection, when, data in reader.messages():
            counts[connection.topic] += 1
            if keep(connection.topic, counts[connection.topic]):
                writer.write(new[connection.id], when, data)
    return "copy"


def test_a_converted_bag_replays_and_a_missing_frame_is_a_gap_in_its_mission_alone(pair):
    bag, outcomes = pair
    assert replay(copy_to_sqlite(bag))["ok"]
    shutil.rmtree("copy")
    result = replay(
        copy_to_sqlite(bag, lambda topic, number: (topic, number) != ("/recorded/frame", 5))
    )
    assert (result["ok"], result["divergence"]) == (False, None)
    assert "policy lacks a message on /recorded/frame" in " ".join(result["gaps"])
    assert result["nodes"]["policy"]["steps"] == 1 + 4 + 1 + len(outcomes[1].actions)


@pytest.mark.parametrize("harm", ["truncated", "corrupt"])
def test_a_damaged_bag_gives_what_can_be_read_and_says_what_cannot(routes, harm):
    [file] = routes[0].glob("*.mcap")
    data = file.read_bytes()
    chunks = make_reader(BytesIO(data)).get_summary().chunk_indexes  # an index holds no messages
    central = [each for each in chunks if 0.35 < each.chunk_start_offset / len(data) < 0.65]
    chunk = max(central, key=lambda each: each.chunk_length)  # a short one may hold no decision
    middle = chunk.chunk_start_offset + chunk.chunk_length // 2
    Path("bad.mcap").write_bytes(
        data[:middle] + (b"\xff" * 9 + data[middle + 9 :]) * (harm == "corrupt")
    )
    result, whole = replay("bad.mcap"), sum(len(each.actions) for each in routes[1])
    assert (result["ok"], result["divergence"]) == (False, None)
    assert "corrupt" in result["gaps"][0]
    assert (0.6 if harm == "corrupt" else 0.2) * whole < result["nodes"]["policy"]["steps"] < whole
    assert Path(vln_here("report", "bad.mcap")["report"]).exists()


@pytest.mark.parametrize("name", ["empty.mcap", "notes.txt", "folder", "absent"])
def test_what_is_no_bag_is_named(name):
    Path("empty.mcap").touch()
    Path("notes.txt").write_text("hello")
    Path("folder").mkdir()
    assert name in error_of(vln("replay", name))


@pytest.mark.long
def test_ten_times_the_flights_replay_in_the_same_memory(pair, routes):
    def peak(bag):
        tracemalloc.start()
        replay(bag)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    replay(pair[0])
    assert (
        peak(routes[0])
        < peak(pair[0]) + 12 * 2**20
        < sum(len(o.actions) for o in routes[1]) * 2 * 55_296
    )


def test_other_readers_open_it_and_its_hashes_are_ross_own(searched):
    bag = Path(searched["bag"])
    with next(bag.glob("*.mcap")).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        counts = Counter(channel.topic for _, channel, _ in reader.iter_messages())
        assert reader.get_header().profile == "ros2"
    with AnyReader([bag]) as reader:
        assert {each.topic: each.msgcount for each in reader.connections} == counts
        for each in reader.connections:
            package, _, name = each.msgtype.split("/")
            described = json.loads(
                (Path(sys.prefix) / f"share/{package}/msg/{name}.json").read_text()
            )
            assert {"type_name": each.msgtype, "hash_string": each.digest} in described[
                "type_hashes"
            ]
            _, _, data = next(reader.messages([each]))
            deserialize_message(bytes(data), interface(each.msgtype))
            assert each.topic.startswith("/recorded/") == (package in ("vln_msgs", "std_msgs"))
    config = (share("vln_ros") / "config/dual.rviz").read_text()
    shown = {
        line.split("Value: ")[1].split(",")[0] for line in config.splitlines() if "Topic:" in line
    }
    assert len(shown) == 11 and {f"/{topic}" for topic in shown} | {"/tf"} <= counts.keys()


def test_a_viewer_can_place_the_pictures(pair):
    frame = next(
        item.message for _, item in Log(pair[0]) if isinstance(item, Said) and item.kind is Frame
    )
    with AnyReader([pair[0]]) as reader:
        seen = {}
        for connection, _, data in reader.messages():
            message = reader.deserialize(data, connection.msgtype)
            seen.setdefault(
                message.transforms[0].child_frame_id
                if connection.topic == "/tf"
                else connection.topic,
                message,
            )
    image, info, [optical] = (
        seen["/view/image"],
        seen["/view/camera_info"],
        seen["camera_optical"].transforms,
    )
    assert (message_to_cvimage(image, "rgb8") == frame.image).all()
    assert image.header == info.header and image.header.stamp == optical.header.stamp
    assert info.k[[0, 2, 5]] == pytest.approx([96, 95.5, 47.5])
    q, yaw = optical.transform.rotation, frame.pose.yaw
    _, down, forward = matrix_of(q.w, q.x, q.y, q.z).T
    assert [*forward, *down] == pytest.approx([np.cos(yaw), np.sin(yaw), 0, 0, 0, -1], abs=1e-6)


def test_a_killed_recorder_leaves_a_bag_that_opens_and_the_flight_goes_on():
    with launched("device:=cpu") as (launcher, nodes, namespace):
        with closing(MissionClient(namespace, SIMULATION_DOMAIN)) as client:
            poses = []
            client.node.create_subscription(Odometry, "view/odometry", poses.append, 100)
            client.connect(20)
            assert client.wait(lambda: client.node.count_publishers("view/odometry"), 10)
            flown = client.fly(EPISODES[0].instruction)
            assert client.wait(lambda: len(poses) >= len(flown.actions), 5)
            time.sleep(2)
            nodes["recorder"].send_signal(signal.SIGKILL)
            assert client.fly("Turn left and fly to the red dome.").actions
        assert launcher.poll() is None
    [bag] = Path("runs").iterdir()
    result = replay(bag)
    assert (result["ok"], result["finished"]) == (True, False)
    assert result["nodes"]["policy"]["steps"] == len(flown.actions) + 1
    with next(bag.glob("*.mcap")).open("rb") as file, AnyReader([bag]) as reader:
        assert (
            sum(1 for _ in make_reader(file).iter_messages())
            == sum(1 for _ in reader.messages())
            > 100
        )


def test_a_frozen_recorder_stalls_nothing_and_loses_nothing():
    with launched("device:=cpu") as (_, nodes, namespace):
        nodes["recorder"].suspend()
        flown = vln_json("fly", EPISODES[0].instruction, "--namespace", namespace)
        nodes["recorder"].resume()
    assert replay("runs")["nodes"]["policy"]["steps"] == flown["steps"] + 1


def test_a_filling_disk_ends_the_recording_and_not_the_flight(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free=9)"
    )
    command = [
        *VLN,
        "launch",
        "lightvln_node",
        "hil.launch.py",
        f"namespace:=t{uuid.uuid4().hex}",
        f"instruction:={EPISODES[0].instruction}",
    ]
    done = subprocess.run(
        command, env=ENVIRONMENT | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert (done.returncode, "recording has stopped" in done.stderr) == (0, True)
    assert "stopped after" in done.stderr
    assert Log(Path("runs")).is_ours()
    assert "cannot record in" in error_of(vln(*command[3:6], "bags:=sitecustomize.py/bags"))


def heard_late(bag, node):
    """The bag as the recorder writes it when a node's journal is half a second behind."""

    def entry(said):
        return said and (said.entry.topic, said.entry.kind, said.entry.data)

    log, recording = Log(bag), Recording(Path("late"))
    for each in log.bag:
        if each.topic == MANIFESTS:
            recording.write(each.time, (each.topic, each.kind, each.data))
    steps = [(s.now + 0.5 * (s.node == node), s) for _, s in log if isinstance(s, Step)]
    for when, step in sorted(steps):
        told = step.node, step[1:4], entry(step.consumed), list(map(entry, step.produced))
        recording.add(log.began + int((when - steps[0][0] + 60) * 1e9), *told)
    recording.close()
    return "late"


def test_a_bag_plays_into_live_nodes_and_waits_where_it_is_paused(pair):
    bag, outcomes = heard_late(pair[0], "supervisor"), pair[1]
    file = "launch", "vln_tools", "replay.launch.py"
    with launched(f"bag:={bag}", "paused:=true", "rate:=4", file=file, awaited="paused") as (
        launcher,
        nodes,
        namespace,
    ):
        assert set(nodes) == {"recorder", "policy", "supervisor", "player"}
        with closing(MissionClient(namespace, SIMULATION_DOMAIN)) as client:
            client.listen(Proposal, (proposals := []).append)
            assert not client.wait(lambda: proposals, 1.5)
            assert vln_json("pause", "--namespace", namespace) == {"paused": False}
            assert client.wait(lambda: proposals, 10)
        log = launcher.stderr.read()
        assert launcher.wait() == 0
    assert [line for line in log.splitlines() if "after" in line] == list(map(str, outcomes))


def test_live_nodes_that_would_have_flown_on_are_not_given_the_recorded_ending(pair):
    far = "Climb, fly to the orange factory, turn left, pass the red dome, and go to the blue tank."
    file = "launch", "vln_tools", "replay.launch.py"
    done = vln(*file, f"bag:={pair[0]}", "rate:=20", f"instruction:={far}", "namespace:=far")
    assert "cancelled after 30 steps" in done.stderr  # by the player, or by the next mission


@pytest.mark.long
def test_a_search_plays_into_live_nodes_too(searched):
    file = "launch", "vln_tools", "replay.launch.py"
    done = vln(
        *file,
        f"bag:={searched['bag']}",
        "start:=12",
        "rate:=2",
        "record:=true",
        f"namespace:=t{uuid.uuid4().hex}",
    )
    assert done.returncode == 0, done.stderr
    kinds = Counter(item.kind.__name__ for _, item in Log(Path("runs")) if isinstance(item, Said))
    assert all(
        kinds[name] for name in ("Map", "Forecast", "Waypoints", "Wish", "Detection", "Setpoint")
    )
