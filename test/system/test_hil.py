"""The whole graph, as real processes over real DDS."""

import json
import signal
import subprocess
import threading
import time
import uuid
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from PIL import Image
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

from helpers import (
    ENVIRONMENT,
    HIL,
    SIMULATION_DOMAIN,
    VLN,
    error_of,
    gone,
    launched,
    serving,
    soon,
    vln,
    vln_json,
)
from lightvln_node.graph import Hil
from vln_core.errors import InputError
from vln_core.messages import Frame, Order, Proposal, Start, State
from vln_core.mission import Ending
from vln_core.view import View
from vln_ros.client import MissionClient
from vln_ros.names import topic
from vln_sim.routes import route
from vln_sim.town import FIRST_UNSEEN, town
from vln_sim.vehicle import SimVehicle
from vln_tools.bench.loop import overheads
from vln_tools.evaluate import route as evaluation
from vln_tools.evaluate import trial
from vln_tools.private_graph import private_graph
from vln_vehicle.airsim.wire import COSYS

SCENE = town(FIRST_UNSEEN)
EPISODES = [route(SCENE, number) for number in range(8)]
LOOP = {"camera": State, "policy": Frame, "supervisor": Proposal, "teleporter": Order}  # who hears


@pytest.fixture(scope="module")
def local():
    flights = trial.fly(evaluation.build, trial.Trial(arguments={"device": "cpu"}), EPISODES)
    return [replace(flight, actions=flight.actions.tolist()) for flight in flights]


@pytest.fixture(scope="module")
def rig():
    """A graph that flies our own simulator, whose drone tests can put anywhere and slow down."""
    vehicle = SimVehicle(SCENE, EPISODES[0].start)
    vehicle.delay = 0
    vehicle.picture()  # compile now, and not within the graph's deadline

    def slowly(answer):
        return lambda *arguments: time.sleep(vehicle.delay) or answer(*arguments)

    with (
        serving(vehicle, COSYS, simSetVehiclePose=slowly) as port,
        private_graph(Hil(vehicle="airsim", port=port, device="cpu", timeout=2)) as client,
    ):
        yield vehicle, client


def fly(rig, episode, report=id, delay=0):
    vehicle, client = rig
    vehicle.place(SCENE, episode.start)
    vehicle.delay = delay
    return client.fly(episode.instruction, report)


def test_the_graph_takes_the_same_actions_as_evaluation_mission_after_mission(rig, local):
    for episode, expected in zip(EPISODES, local, strict=True):
        outcome = fly(rig, episode)
        assert (outcome.actions, outcome.ending) == (expected.actions, expected.ending)
        assert outcome.path[-1] == pytest.approx(expected.path[-1])


def test_the_last_step_is_reported_though_it_comes_together_with_the_outcome(rig, local):
    [mission] = [
        child
        for child in psutil.Process().children()
        if {"vln_ros.nodes.mission", f"__ns:=/{rig[1].namespace}"} <= set(child.cmdline())
    ]
    steps, count = [], len(local[0].actions)

    def report(progress):
        steps.append(progress.step)
        rig[0].delay = 0.1 * (len(steps) >= count - 4)  # so that the freeze is in time
        if len(steps) == count - 1:
            mission.suspend()
            threading.Timer(0.6, mission.resume).start()

    fly(rig, EPISODES[0], report)
    assert steps == list(range(count))


def test_a_node_tells_its_parameters_and_refuses_to_change_them(rig):
    client = rig[1]

    def call(kind, service, **fields):
        line = client.node.create_client(kind, f"camera/{service}_parameters")
        assert client.wait(line.service_is_ready, 10)
        reply = line.call_async(kind.Request(**fields))
        assert client.wait(reply.done, 10)
        return reply.result()

    assert call(GetParameters, "get", names=["view.width"]).values[0].integer_value == 192
    wider = Parameter("view.width", value=200).to_parameter_msg()
    [result] = call(SetParameters, "set", parameters=[wider]).results
    assert (result.successful, result.reason) == (False, "parameters are fixed at launch")


def test_nodes_that_share_a_process_are_still_seen_and_heard_from_outside(rig):
    client = rig[1]
    with closing(MissionClient(client.namespace, client.domain)) as outsider:
        heard = {kind: [] for kind in LOOP.values()}
        for kind, messages in heard.items():
            outsider.listen(kind, messages.append)
        outcome = fly(rig, EPISODES[0].model_copy(update={"instruction": "go to the red dome"}))
        last = len(outcome.actions) - 1

        def flown(kind):
            return {m.step: m for m in heard[kind] if m.mission == outcome.mission}

        assert outsider.wait(lambda: all(last - 1 in flown(kind) for kind in heard), 10)
        assert flown(Frame)[last - 1].pose == flown(State)[last - 1].pose
        assert flown(Proposal)[last - 1].decision.action.id == outcome.actions[-2]
    for name, kind in LOOP.items():
        topics = client.node.get_subscriber_names_and_types_by_node(name, f"/{client.namespace}")
        assert f"/{client.namespace}/{topic(kind)}" in dict(topics)


def test_a_refused_instruction_moves_nothing_and_the_graph_goes_on(rig, local):
    outcome = fly(rig, EPISODES[0].model_copy(update={"instruction": "fly to the zeppelin"}))
    assert (outcome.ending, outcome.actions) == (Ending.REFUSED, [])
    assert "does not know 'zeppelin'" in outcome.detail
    assert rig[0].pose == EPISODES[0].start
    assert fly(rig, EPISODES[0]).actions == local[0].actions


def test_a_cancelled_mission_stops_moving(rig, local):
    vehicle, client = rig
    outcome = fly(rig, EPISODES[0], lambda step: step.step == 1 and client.cancel(), delay=0.2)
    assert outcome.ending is Ending.CANCELLED
    assert 2 <= len(outcome.actions) < len(local[0].actions)
    time.sleep(0.5)
    pose = vehicle.pose
    time.sleep(0.5)
    assert vehicle.pose == pose


def test_a_cancellation_is_answered_while_the_simulator_is_still_busy(rig):
    vehicle, client = rig
    outcome = fly(rig, EPISODES[0], lambda _: client.cancel(), delay=1.5)
    assert (outcome.ending, vehicle.pose) == (Ending.CANCELLED, EPISODES[0].start)
    assert soon(lambda: vehicle.pose != EPISODES[0].start)


def test_a_hung_simulator_ends_the_mission_and_not_the_graph(rig, local):
    outcome = fly(rig, EPISODES[0], delay=2.5)
    assert outcome.ending is Ending.FAULT
    assert "did not answer simGetVehiclePose within 2 s" in outcome.detail
    time.sleep(1)
    assert fly(rig, EPISODES[0]).actions == local[0].actions


def test_fly_sends_a_mission_and_ctrl_c_leaves_nothing_behind(local):
    with launched("device:=cpu") as (launcher, nodes, namespace):
        assert set(nodes) == {"sim", "mission", "recorder", "lockstep"}
        assert "is empty" in error_of(vln("fly", "", "--namespace", namespace))
        result = vln_json("fly", EPISODES[0].instruction, "--namespace", namespace)
        assert result["actions"] == local[0].actions
        launcher.send_signal(signal.SIGINT)
        assert launcher.wait(20) == 130
        assert gone(nodes)
        assert "Traceback" not in launcher.stderr.read()


@pytest.mark.parametrize(
    ("victim", "how"), [("policy", signal.SIGKILL), ("supervisor", signal.SIGINT)]
)
def test_a_nodes_death_ends_the_graph_with_a_failure(victim, how):
    with launched("compose:=false") as (launcher, nodes, _):
        nodes[victim].send_signal(how)
        assert launcher.wait(20) == 1
        assert gone(nodes)
        assert f"the {victim} node ended" in launcher.stderr.read()


def test_a_second_mission_is_turned_away_and_a_killed_launcher_leaves_nothing_behind(local):
    with (
        launched("compose:=false", "device:=cpu") as (launcher, nodes, namespace),
        closing(MissionClient(namespace, SIMULATION_DOMAIN)) as client,
    ):
        assert set(nodes) == {"sim", "mission", "recorder", *LOOP}
        client.connect(20)
        nodes["policy"].suspend()
        command = [*VLN, "fly", "go to the red dome", "--namespace", namespace]
        starts = []
        client.listen(Start, starts.append)
        with subprocess.Popen(command, env=ENVIRONMENT) as first:
            assert client.wait(lambda: starts, 20)
            with pytest.raises(InputError, match="flying another mission"):
                client.fly("go to the blue dome")
            first.send_signal(signal.SIGINT)  # which cancels it
        nodes["policy"].resume()
        assert client.fly(EPISODES[0].instruction).actions == local[0].actions
        launcher.kill()
        assert gone(nodes)


def test_an_instruction_is_flown_as_typed_and_then_the_graph_exits(local):
    text = f"""{EPISODES[0].instruction}: "'# {{[$(]}} \\ %"""
    done = vln(*HIL, f"instruction:={text}", f"namespace:=test_{uuid.uuid4().hex}", "device:=cpu")
    assert done.returncode == 0, done.stderr
    assert f"stopped after {len(local[0].actions)} steps" in done.stderr


def test_two_demos_at_once_reach_their_goals_and_leave_pictures():
    commands = [[*VLN, "demo", "--json", "--episode", route] for route in "01"]
    demos = [subprocess.Popen(c, stdout=subprocess.PIPE, env=ENVIRONMENT) for c in commands]
    for demo in demos:
        result = json.loads(demo.communicate(timeout=200)[0])
        assert (result["success"], result["ending"]) == (True, "stopped")
        assert Image.open(result["camera"]).n_frames == result["steps"]
        assert Image.open(result["route"]).width == 800
    assert len(list(Path("runs").iterdir())) == 2


def test_the_loop_benchmark_times_every_decision(local):
    seconds = overheads(View(), missions=2)
    assert len(seconds) > 0.8 * sum(len(outcome.actions) - 1 for outcome in local[:2])
    assert min(seconds) > 0
