import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from vln_core import messages as m
from vln_core import safety_messages as f
from vln_core import search_messages as s
from vln_core.actions import LEFT, STOP
from vln_core.frames import Pose
from vln_core.mission import Ending, Engage, Hold, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.policy import Decision
from vln_core.rasters import Raster
from vln_ros.decode import from_ros
from vln_ros.encode import ros_type, to_ros

POSE = Pose(1 / 3, -2.0, 3.0, 0.1)


def over_the_wire(message):
    kind = type(message)
    return from_ros(kind, deserialize_message(serialize_message(to_ros(message)), ros_type(kind)))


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
