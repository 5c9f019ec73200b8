"""Both systems on each wrapper's stand-in, in the local runner, and the roles over real DDS."""

import math
import uuid
from contextlib import ExitStack, closing

import pytest

from aeroduo.graph import Dual
from helpers import SIMULATION_DOMAIN, launched, vln_json
from lightvln_node.graph import Hil
from vln_core import protocols
from vln_core.errors import InputError, VehicleError
from vln_core.messages import Frame, State
from vln_core.mission import Ending
from vln_core.safety_messages import Mode, Status
from vln_ros.client import MissionClient
from vln_ros.domains import discovery
from vln_sim import world
from vln_sim.render import render
from vln_sim.routes import route
from vln_sim.searches import search
from vln_sim.stand_ins.dji import DjiStandIn
from vln_sim.town import FIRST_UNSEEN, search_town, town
from vln_tools.evaluate import route as routes
from vln_tools.evaluate import search as searches
from vln_tools.evaluate.agents import Scripted
from vln_tools.evaluate.hangar import Hangar
from vln_tools.evaluate.trial import Trial, fly
from vln_vehicle.embedded import free_port
from vln_vehicle.wrappers import psdk

ROUTE, SEARCH = route(town(FIRST_UNSEEN), 1), search(search_town(FIRST_UNSEEN), 0)
VEHICLES = [
    {"vehicle": "dji"},
    {"vehicle": "airsim_ros"},
    {"vehicle": "airsim_ros", "profile": "cosys"},
]


@pytest.mark.parametrize("arguments", VEHICLES[:2])
def test_lightvln_flies_a_route(arguments):
    [flight] = fly(routes.build, Trial(arguments=arguments), [route(town(FIRST_UNSEEN), 2)])
    assert protocols.strict(flight)["success"]


def test_aeroduo_finds_its_target_with_an_aircraft_above_and_cosys_below():
    arguments = VEHICLES[2] | {"high_vehicle": "dji"}
    [flight] = fly(searches.build, Trial(arguments=arguments), [SEARCH])
    assert protocols.strict(flight)["success"]


def forward(**arguments):
    hangar = Hangar(Hil.embedded({"vehicle": "dji"} | arguments), {"policy": Scripted("forward")})
    hangar.place(ROUTE)
    return hangar, hangar.world.stand_ins["drone"]


def test_each_move_is_measured_and_its_picture_is_from_after_it_despite_wind_and_delay():
    hangar, mock = forward(max_steps=3, video_delay=1)
    arrived, step = {}, ROUTE.start
    for _, message in hangar.messages("go"):
        if isinstance(message, State):
            arrived[message.step] = hangar.runner.clock.now
            step = message.pose if not message.step else step.moved(forward=9)
            assert mock.drone.pose.near(step, 0.7, 0.03)
        elif isinstance(message, Frame):
            assert hangar.runner.clock.now - arrived[message.step] > 1.2
            view = hangar.system.policy().view()
            assert message.image.shape == (view.height, view.width, 3)  # shrunk before it travels
            assert (
                abs(message.image - render(mock.drone.scene, step, view).rgb.astype(int)).mean()
                < 15
            )
    assert (message.ending, len(arrived)) == (Ending.STEP_LIMIT, 4)
    assert hangar.runner.clock.now > 4 + 10  # the aircraft's own height was re-zeroed on the way


def test_it_lands_when_told_and_confirms_the_last_metre():
    hangar, mock = forward(max_steps=1, grounded=True)
    hangar.fly("go")
    list(hangar.runner.run(1))
    hangar.tell("land")
    *_, status = [each for _, each in hangar.runner.run(15) if isinstance(each, Status)]
    assert (status.mode, status.reason) == (Mode.IDLE, "landed")
    assert (mock.drone.landed, mock.authority, mock.drone.contacts) == (True, False, 0)


def test_refused_authority_is_explained_and_no_velocity_is_sent():
    hangar, mock = forward()
    mock.switch = 0
    list(hangar.runner.run(1))
    outcome = hangar.fly("go")
    assert (outcome.ending, "refused obtain" in outcome.detail) == (Ending.HALTED, True)
    assert [what for _, what in mock.heard].count(psdk.OBTAIN) == 1
    assert "setpoint" not in dict(mock.heard).values()


def test_a_video_service_that_hangs_is_asked_again_while_control_goes_on():
    hangar, mock = forward()
    answer = hangar.bus.services.pop(service := f"{mock.link.wrapper}/{psdk.STREAMING}")
    del mock._topics[psdk.VIDEO]
    mock.streaming = False
    assert sum(isinstance(each, Status) for _, each in hangar.runner.run(5)) >= 9
    with pytest.raises(InputError, match="nothing fresh from the video"):
        hangar.tell("enable", "go")
    hangar.bus.services[service] = answer
    list(hangar.runner.run(3))
    assert hangar.tell("enable", "go")


def test_it_does_not_start_on_the_wrappers_default_status_rate(monkeypatch):
    slow = type(
        "Slow", (DjiStandIn,), {"__init__": lambda *a: DjiStandIn.__init__(*a, status_rate=5)}
    )
    monkeypatch.setattr(world, "DjiStandIn", slow)
    with pytest.raises(VehicleError, match="control_mode comes below 10 Hz"):
        forward()


def test_the_wrong_fork_is_named_by_its_missing_topic():
    hangar = Hangar(Hil.embedded({"vehicle": "airsim_ros"}), {"policy": Scripted("stop")})
    link = hangar.settings.stand_ins["drone"]
    hangar.settings.stand_ins["drone"] = link.model_copy(update={"profile": "cosys"})
    with pytest.raises(VehicleError, match="/airsim_node/drone/odom_local_ned"):
        hangar.place(ROUTE)


def test_two_drones_have_disjoint_bands_and_their_own_wrappers():
    nodes = Dual(vehicle="dji", origin="52,4,40", camera_fov=90, high_altitude=36).nodes()
    low, high = (node.settings for node in nodes if node.name == "supervisor")
    assert low.limits.ceiling + 10 <= high.limits.floor
    assert (low.link.wrapper, high.link.wrapper) == (
        "/low_wrapper/psdk_ros2",
        "/high_wrapper/psdk_ros2",
    )
    with pytest.raises(InputError, match="share no world"):
        Dual(low_vehicle="dji").graph()
    with pytest.raises(InputError, match="needs origin"):
        Dual(vehicle="dji").graph()


def test_discovery_stays_on_loopback_unless_asked(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    assert [discovery(Hil().network), discovery("subnet")] == [
        {"ROS_LOCALHOST_ONLY": n} for n in "10"
    ]
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    assert discovery(Dual().network) == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def test_three_roles_fly_one_mission_and_the_stop_reaches_both_drones_without_the_ground():
    namespace, file = f"test_{uuid.uuid4().hex}", ("launch", "aeroduo", "dual.launch.py")
    shared = "low_vehicle:=airsim_ros", "rehearsal:=true", "device:=cpu", f"port:={free_port()}"
    with ExitStack() as stack:
        for role in "low", "high", "ground":
            awaited = "ready for missions" * (role == "ground")
            options = {"file": file, "namespace": namespace, "awaited": awaited}
            _, ground, _ = stack.enter_context(launched(*shared, f"role:={role}", **options))
        assert set(ground) == {"recorder", "sim", "mission"}
        client = stack.enter_context(closing(MissionClient(namespace, SIMULATION_DOMAIN)))
        client.connect(20)
        places, modes = [], {}

        def watch(progress):
            places.append(progress.pose.position)
            if math.dist(places[0], places[-1]) > 10 and not modes:
                ground["mission"].suspend()
                modes.update(vln_json("stop", "--namespace", namespace)["supervisors"])
                ground["mission"].resume()

        # On a busy computer the ground's silence may end the mission first. Only a stop latches.
        assert client.fly(SEARCH.instruction, watch).ending in (Ending.HALTED, Ending.FAULT)
        assert modes == {f"/{namespace}/{drone}/": "latched" for drone in ("low", "high")}
