from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message

from vln_core import messages as m
from vln_core import safety_messages as f
from vln_core import search_messages as s
from vln_core.actions import LEFT, STOP
from vln_core.frames import Pose
from vln_core.mission import Ending, Engage, Hold, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.policy import Decision
from vln_core.rasters import Raster
from vln_core.view import Shot
from vln_ros.classes import from_ros, to_ros
from vln_ros.convert import decode, encode

POSE = Pose(1 / 3, -2.0, 3.0, 0.1)


def over_the_wire(message):
    """By way of rclpy, which reads what we write and writes what we read."""
    theirs = to_ros(message)
    assert len(encode(message)) == len(serialize_message(theirs))
    return from_ros(type(message), theirs)


@pytest.mark.parametrize(
    "message",
    [
        m.Start(1, "Vole à l’église"),
        m.State(1, 3, POSE, True),
        m.Order(1, 3, MoveTo(POSE)),
        m.Order(1, 3, Hold()),
        m.Progress(1, 3, POSE, "up", 0.5, "too high", 0.25),
        m.Wish(1, 3, Velocity((1.0, -2.0, 0.5), 0.25)),
        m.Motion(1, POSE, (1.0, 2.0, 3.0), False),
        s.Request(1, 3, 2, 1, (1.0, 2.0, 3.0)),
        s.Waypoints(1, 3, [(1.5, 2.0, 6.0)]),
        s.Goal(1, (1.0, 2.0, 3.0), 0.5),
        s.Detection(1, 3, 0.9, [0.1, 0.2, 0.3, 0.4], (1.0, 2.0, 0.0)),
        m.Start(1, "go", 2**62),
        m.Motion(1, POSE, (0, 0, 0), False, 1.5, "rc", False, True, 0.5, "stick", "no fix", 2.5),
        *(f.Setpoint(1, kind(), 1.5) for kind in (TakeOff, Land, Engage, Release)),
        f.Pulse(1, "the video", 0.25),
        f.Operate(0, "enable", 7, "go", True),
        f.Status(1, f.Mode.LATCHED, "why", 7, "no"),
        m.Abort(1, Ending.FAULT, "why"),
        m.Outcome(1, Ending.STOPPED, "", [9, 0], [(0.1, 0.2, 0.3)], 2),
    ],
)
def test_a_message_arrives_unchanged(message):
    assert over_the_wire(message) == message


@pytest.mark.parametrize(("action", "command"), [(LEFT, MoveTo(POSE)), (STOP, None)])
def test_a_proposal_keeps_its_command_and_scores(action, command):
    arrived = over_the_wire(
        m.Proposal(1, 1, Decision(action, [0.25, 0.75], [1.0], [0.5]), command, 0.5)
    )
    assert (arrived.command, arrived.decision.action[:2]) == (command, action[:2])
    assert list(arrived.decision.probabilities) == [0.25, 0.75]


def test_a_frame_holds_a_standard_rgb8_image_even_from_a_strided_view():
    pixels = np.arange(36, dtype=np.uint8).reshape(3, 4, 3)[..., ::-1]
    image = to_ros(m.Frame(1, 0, POSE, pixels)).image
    assert (image.encoding, image.step, list(image.data[:3])) == ("rgb8", 12, [2, 1, 0])
    assert (over_the_wire(m.Frame(1, 0, POSE, pixels)).image == pixels).all()


def test_viewers_get_a_standard_grid_and_path():
    grid = to_ros(s.Occupancy(1, Raster(np.array([[-1, 0, 100]], np.int8), 5, -7, 0.5)))
    assert (list(grid.data), grid.info.width, grid.info.resolution) == ([-1, 0, 100], 3, 0.5)
    assert (grid.info.origin.position.x, grid.info.origin.position.y) == (5, -7)
    path = to_ros(s.Plan(1, [(1, 2, 6), (3, 4, 6)]))
    assert (path.header.frame_id, path.poses[1].pose.position.y) == ("map", 4)


texts = st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=9)
numbers = st.floats(allow_nan=False)


@given(texts, st.lists(st.integers(-5, 9), max_size=5), st.lists(st.tuples(*[numbers] * 3)))
def test_fields_stay_aligned_after_texts_and_lists_of_any_length(detail, actions, path):
    outcome = m.Outcome(2**63, Ending.LOST, detail, actions, path, 7, 0.1)
    theirs = to_ros(outcome)
    assert (theirs.detail, list(theirs.actions), theirs.seconds) == (detail, actions, 0.1)
    assert [(point.x, point.y, point.z) for point in theirs.path] == path
    assert over_the_wire(outcome) == outcome


@pytest.mark.parametrize("count", [0, 5])
@pytest.mark.parametrize("depth", [None, np.float32([[1, np.inf, 3]])])
def test_arrays_arrive_whole_and_writable(count, depth):
    points = np.arange(3 * count, dtype=np.float32).reshape(3, count).T
    sectors = [f.Sector(0.1, 0.2, 0.3, 0.4, 0.5)] * count
    obstacles = over_the_wire(f.Obstacles(1, 2.5, points, sectors))
    assert obstacles.sectors == sectors and to_ros(obstacles).points.width == count
    assert [each.lowest for each in to_ros(obstacles).sectors] == [0.3] * count
    np.testing.assert_array_equal(obstacles.points, points, strict=True)
    pixels = np.arange(9, dtype=np.uint8).reshape(1, 3, 3)
    shot = Shot(pixels, (1, 2, 3), np.arange(9.0).reshape(3, 3).T, 90, depth)
    arrived = over_the_wire(m.Photo(1, 2, shot)).shot
    np.testing.assert_equal(arrived, shot)
    assert arrived.image.flags.writeable and obstacles.points.flags.writeable


def test_more_waypoints_than_the_link_allows_are_not_sent():
    with pytest.raises(ValueError, match="only 32"):
        encode(s.Waypoints(1, 1, [(0, 0, 0)] * 33))


@pytest.mark.parametrize(
    "message",
    [
        m.Proposal(1, 1, Decision(LEFT, [0.25, 0.75], [1.0], [0.5]), MoveTo(POSE), 0.5),
        m.Frame(1, 0, POSE, np.ones((2, 2, 3), np.uint8)),
        m.Outcome(1, Ending.STOPPED, "why", [9, 0], [(0.1, 0.2, 0.3)], 2),
    ],
)
def test_damaged_bytes_raise_only_a_value_error(message):
    data = encode(message)
    for at in range(len(data)):
        with pytest.raises(ValueError):
            decode(type(message), data[:at])
        with suppress(ValueError):
            decode(type(message), data[:at] + b"\xff" + data[at + 1 :])
