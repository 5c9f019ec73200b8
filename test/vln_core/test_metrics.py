import pytest

from vln_core import metrics, protocols
from vln_core.episode import Episode, Leg
from vln_core.flight import Flight
from vln_core.frames import Pose
from vln_core.messages import Outcome
from vln_core.mission import Ending

START, GOAL = (0, 0, 10), (100, 0, 10)


def flight(*path, ending=Ending.STOPPED, scene="a", vetoes=0):
    legs = [Leg(landmark=0, altitude=10, words=(0, 1))]
    episode = Episode(
        id=scene, instruction="x", scene=scene, start=Pose(*START, 0), goal=GOAL,
        reference=[START, GOAL], legs=legs,
    )  # fmt: skip
    actions = [9] * len(path) + [0]
    return Flight.of(episode, Outcome(1, ending, "", actions, [START, *path], vetoes))


@pytest.mark.parametrize(
    ("flown", "success", "oracle", "spl", "ne"),
    [
        (flight((100, 0, 10)), True, True, 1, 0),
        (flight((80, 0, 10)), True, True, 1, 20),  # a short cut earns no more than 1
        (flight((0, 75, 10), (100, 0, 10)), True, True, 100 / 200, 0),
        (flight((88, 0, 27)), False, False, 0, 433**0.5),  # height counts
        (flight((100, 0, 10), (130, 0, 10)), False, True, 0, 30),
        (flight((100, 0, 10), ending=Ending.COLLISION), False, True, 0, 0),
        (flight((100, 0, 10), ending=Ending.STEP_LIMIT), False, True, 0, 0),
    ],
)
def test_the_strict_protocol(flown, success, oracle, spl, ne):
    score = protocols.strict(flown)
    assert (score["success"], score["oracle_success"]) == (success, oracle)
    assert (score["spl"], score["ne"]) == pytest.approx((spl, ne))


def test_a_report_sums_up_by_scene_and_keeps_the_order():
    crash = flight((50, 0, 10), ending=Ending.COLLISION, scene="b", vetoes=2)
    report = metrics.report([crash, flight(GOAL), flight(scene="b"), flight(GOAL)])
    summary = report["summary"]
    assert (summary["sr"], summary["collision_rate"], summary["ne"]) == (0.5, 0.25, 37.5)
    assert (summary["vetoes"], summary["immediate_stops"]) == (2, 1)
    assert {name: scene["sr"] for name, scene in report["scenes"].items()} == {"a": 1, "b": 0}
    assert [row["episode"] for row in report["flights"]] == ["b", "a", "b", "a"]


def test_wilsons_interval():
    assert metrics.wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert metrics.wilson(0, 300) == pytest.approx((0, 0.0126), abs=1e-4)
