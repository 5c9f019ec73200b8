"""AeroDuo's whole graph: in process with a faulty link, and as real processes over real DDS."""

import time
from collections import defaultdict

import pytest

from aeroduo.graph import Dual
from vln_core import metrics, protocols
from vln_core.flight import Flight
from vln_core.messages import Motion
from vln_core.mission import Ending, Engage, Hold, Release
from vln_core.safety_messages import Setpoint
from vln_core.search_messages import Request, Waypoints
from vln_msgs import msg
from vln_ros.convert import encode
from vln_sim.searches import searches
from vln_sim.town import FIRST_UNSEEN
from vln_tools.evaluate import search
from vln_tools.evaluate.hangar import Hangar
from vln_tools.evaluate.trial import Trial, fly
from vln_tools.private_graph import private_graph

EPISODES = list(searches(range(FIRST_UNSEEN, FIRST_UNSEEN + 4), 8))
NUMBERS = {"uint32", "uint64", "float", "double"}


def success_rate(trial):
    return metrics.report(fly(search.build, trial, EPISODES))["summary"]["sr"]


def test_missions_succeed_even_with_loss_and_delay_on_the_link():
    assert success_rate(Trial(link_loss=0.3, link_delay=0.5)) >= 0.6


def test_elevation_may_come_from_lidar():
    [flight] = fly(search.build, Trial(arguments={"elevation": "lidar"}), EPISODES[:1])
    assert protocols.strict(flight)["success"]


def test_with_the_link_cut_the_low_drone_finishes_its_leg_and_holds():
    hangar, plans, speeds = Hangar(Dual(time_limit=90, threshold=1)), [], []
    hangar.runner.radio = lambda: [] if plans else [0.0, 0.3]  # it also repeats itself at first
    hangar.place(EPISODES[0])
    for drone, message in hangar.messages(EPISODES[0].instruction):
        if isinstance(message, Waypoints):
            plans.append(message)
        elif isinstance(message, Motion) and drone == "low":
            speeds.append(max(map(abs, message.velocity)))
    assert message.ending is Ending.TIME_LIMIT
    assert hangar.world.drones["low"].pose.range(*plans[0].waypoints[-1][:2]) < 6
    assert max(speeds[-50:]) < 0.3


def grounded(instruction):
    hangar = Hangar(Dual(grounded=True))
    hangar.place(EPISODES[0])
    return list(hangar.messages(instruction))


def test_both_drones_can_start_from_the_ground():
    _, outcome = grounded(EPISODES[0].instruction)[-1]
    assert outcome.path[0][2] < 1
    assert protocols.strict(Flight.of(EPISODES[0], outcome))["success"]


@pytest.mark.parametrize("instruction", ["find the red bus", "find the mauve zeppelin, bearing 10"])
def test_a_mission_that_either_drone_refuses_moves_neither(instruction):
    messages = [message for _, message in grounded(instruction)]
    assert messages[-1].ending is Ending.REFUSED
    assert {each.command for each in messages if isinstance(each, Setpoint)} <= {
        Engage(),
        Hold(),
        Release(),
    }


def only_numbers(kind):
    """Whether a ROS type holds nothing but numbers, in lists of bounded length."""
    for field in kind.get_fields_and_field_types().values():
        if field.startswith("sequence<"):
            if "," not in field:
                return False
            field = field.removeprefix("sequence<").partition(",")[0]
        if field not in NUMBERS | {"geometry_msgs/Point", "geometry_msgs/Point32"}:
            return False
    return True


def test_only_coordinates_cross_between_the_drones_and_slowly():
    assert not any(map(only_numbers, [msg.Map, msg.Start, msg.Detection]))
    sizes, orders = [], []
    with private_graph(Dual(time_limit=10)) as client:
        for kind in Request, Waypoints:
            client.listen(kind, lambda message: sizes.append(len(encode(message))))
        client.listen(Setpoint, lambda _: orders.append(time.monotonic()), "low")
        outcome = client.fly(EPISODES[0].instruction)

        observer, sent, heard = client.node, defaultdict(set), defaultdict(set)
        for topic, [kind] in observer.get_topic_names_and_types():
            for ends, found in (
                (sent, observer.get_publishers_info_by_topic),
                (heard, observer.get_subscriptions_info_by_topic),
            ):
                for end in found(topic):
                    ends[end.node_namespace.removeprefix(observer.get_namespace())].add(
                        (topic, kind)
                    )
        crossing = (sent["/high"] & heard["/low"]) | (sent["/low"] & heard["/high"])
        names = {topic.removeprefix(observer.get_namespace()) for topic, _ in crossing}
        assert names == {"/link/request", "/link/waypoints"}
        assert all(only_numbers(getattr(msg, kind.rpartition("/")[2])) for _, kind in crossing)
        assert {"nav_msgs/msg/OccupancyGrid", "nav_msgs/msg/Path"} <= {
            kind for _, kind in sent["/high"]
        }
    assert orders
    assert 0 < sum(sizes) / outcome.seconds < 2000
    longest = Waypoints(1, 1, [(0, 0, 0)] * 32)  # even if every request had to be answered again
    assert 2 * (len(encode(longest)) + min(sizes)) < 2000
