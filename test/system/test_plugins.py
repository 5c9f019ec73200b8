"""The example in docs/plugins.md: a user's own policy, and their own vehicle."""

import json
import math
import re
import threading
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from helpers import (
    ENVIRONMENT,
    HIL,
    SIMULATION_DOMAIN,
    error_of,
    launched,
    soon,
    vln,
    vln_json,
)
from vln_core.actions import LEFT
from vln_core.bus import Fields
from vln_core.episode import write_episodes
from vln_core.frames import Pose, quaternion_of
from vln_ros.bus import RosBus
from vln_ros.client import MissionClient
from vln_ros.domains import discovery
from vln_sim.routes import route
from vln_sim.town import FIRST_UNSEEN, town

EXAMPLE = Path(__file__).parents[2] / "examples/my_lab"
DOMAIN = 82  # a flight domain of its own: the aircraft's tests must find nobody in theirs
HANGING = """
import os, time, my_policy
def act(self, frames, act=my_policy.Colours.act):
    while os.path.exists("hang"):
        time.sleep(0.01)
    return act(self, frames)
my_policy.Colours.act = act
"""
CRASHING = """
import my_policy
def act(self, frames):
    raise RuntimeError("out of memory")
my_policy.Colours.act = act
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """As pip would leave it, but only for this test."""
    project = (EXAMPLE / "pyproject.toml").read_text()
    groups = re.findall(r'entry-points\."(.*)"\]\n(\w+) = "(.*)"', project)
    (info := tmp_path / "site/my_lab-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: my-lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("".join("[{}]\n{} = {}\n".format(*g) for g in groups))
    paths = [str(info.parent), str(EXAMPLE), ENVIRONMENT.get("PYTHONPATH")]
    monkeypatch.setitem(ENVIRONMENT, "PYTHONPATH", ":".join(filter(None, paths)))
    monkeypatch.setitem(ENVIRONMENT, "ROS_DOMAIN_ID", str(DOMAIN))
    for name, value in discovery().items():
        monkeypatch.setenv(name, value)


def test_a_policy_flies_replays_and_is_evaluated():
    own, text = ("--checkpoint", "plugin:colours"), "Fly to something blue."
    flight = vln_json("demo", "--episode", 1, *own, "--instruction", text)
    assert (flight["ending"], flight["nearest"].split()[0]) == ("stopped", "blue")
    assert flight["steps"] > 3
    assert vln_json("replay", flight["bag"])["ok"]
    episode = route(town(FIRST_UNSEEN), 1).model_copy(update={"instruction": text})
    write_episodes(Path("e.json"), [episode])
    vln_json("eval", "lightvln", "--episodes", "e.json", "--out", "run", *own)
    assert json.loads(Path("run/flights.jsonl").read_text())["actions"] == flight["actions"]
    assert "policies: colours" in error_of(vln(*HIL, "checkpoint:=plugin:color"))


def test_a_policy_that_hangs_is_given_up_and_moves_nothing_when_it_wakes(tmp_path):
    (tmp_path / "site/sitecustomize.py").write_text(HANGING)
    (hang := Path("hang")).touch()
    with (
        launched("checkpoint:=plugin:colours", "watchdog:=1") as (_, _, namespace),
        closing(MissionClient(namespace, SIMULATION_DOMAIN)) as client,
    ):
        client.connect(20)
        stuck = client.fly("Fly to something blue.")
        assert (stuck.actions, stuck.detail) == (
            [],
            "nothing from the camera or the policy for 1 s",
        )
        hang.unlink()
        flown = client.fly("Fly to something blue.")
        assert (flown.path[0], bool(flown.actions)) == (stuck.path[-1], True)


def test_a_policy_that_crashes_ends_the_graph_and_shows_why(tmp_path):
    (tmp_path / "site/sitecustomize.py").write_text(CRASHING)
    mission = "checkpoint:=plugin:colours", "instruction:=Fly to something blue."
    done = vln(*HIL, *mission, f"namespace:=test_{uuid.uuid4().hex}")
    assert (done.returncode, "RuntimeError: out of memory" in done.stderr) == (1, True)
    assert "the lockstep node ended with status 1" in done.stderr


class Hovering:
    """It follows `cmd_vel` at once, and its camera sees only blue sky."""

    def __init__(self, bus, root):
        self.pose, self.velocity, self.orders = Pose(0.0, 0.0, 10.0, 0.0), (0.0,) * 4, 0
        self._take = bus.subscribe(f"{root}/cmd_vel", "geometry_msgs/msg/Twist")
        self._odometry = bus.publisher(f"{root}/odom", "nav_msgs/msg/Odometry")
        self._image = bus.publisher(f"{root}/image", "sensor_msgs/msg/Image")

    def tick(self, seconds):
        for twist in self._take():
            self.velocity = twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z
            self.orders += 1
        pairs = zip(self.pose, self.velocity, strict=True)
        self.pose = x, y, z, yaw = Pose(*(place + speed * seconds for place, speed in pairs))
        turn = Fields(**dict(zip("wxyz", quaternion_of(yaw), strict=True)))
        pose = Fields(pose=Fields(position=Fields(x=x, y=y, z=z), orientation=turn))
        self._odometry(lambda: Fields(pose=pose))
        size = dict(width=64, height=64, step=192, encoding="rgb8")
        self._image(lambda: Fields(data=bytes([35, 85, 225]) * 64**2, **size))


@contextmanager
def hovering(root):
    with closing(RosBus(DOMAIN, "drone")) as bus:
        drone, over = Hovering(bus, root), threading.Event()

        def run():
            while not over.wait(0.025):
                drone.tick(0.025)

        (thread := threading.Thread(target=run)).start()
        try:
            yield drone
        finally:
            over.set()
            thread.join()


def test_a_vehicle_is_taken_for_an_aircraft():
    root = f"/d{uuid.uuid4().hex}"
    arguments = (
        "vehicle:=plugin:twist", f"wrapper:={root}", "checkpoint:=plugin:colours", "max_steps:=2",
        "ranging:=none", "fence:=-50,-50;50,-50;50,50;-50,50", "fence_clear:=true",
    )  # fmt: skip
    with hovering(root) as drone, launched(*arguments) as (_, _, namespace):
        fly = "fly", "--aircraft", "--namespace", namespace
        with closing(MissionClient(namespace, DOMAIN)) as client:
            client.connect(20)
            shadow = client.fly("Find the red one.", lambda _: client.cancel())
        assert shadow.actions == [LEFT.id]
        assert drone.orders == 0  # it only shadowed
        assert vln_json(*fly, "--enable", "Find the red one.")["ending"] == "step_limit"
        assert soon(lambda: not any(drone.velocity))
        assert math.degrees(drone.pose.yaw) == pytest.approx(60, abs=6)
    assert "has no stand-in" in error_of(vln("demo", "--set", arguments[0]))
