"""Bags as other programs write them."""

import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bag_writing import Writing
from helpers import error_of, vln, vln_here, walls
from lightvln_node.decider import PolicySettings
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.view import View
from vln_ros.bags.reader import Bag
from vln_sim.render import render
from vln_sim.routes import route
from vln_sim.shapes import box
from vln_sim.town import FIRST_UNSEEN, town
from vln_tools import predict
from vln_tools.replay import foreign, topics

EPISODE = route(SCENE := town(FIRST_UNSEEN), 0)
FRAMES = [
    render(SCENE, EPISODE.start.moved(up=3 * n), View(width=226, height=170)).rgb for n in range(3)
]


def opaque(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])


ENCODINGS = {
    "rgb8": lambda rgb: rgb,
    "bgr8": lambda rgb: rgb[..., ::-1],
    "rgba8": opaque,
    "bgra8": lambda rgb: opaque(rgb[..., ::-1]),
    "rgb16": lambda rgb: rgb.astype(np.uint16) * 257,
    "png": lambda rgb: rgb,
}


@pytest.fixture(scope="module")
def expected():
    frames = ((f"{n}.00 s", frame) for n, frame in enumerate(FRAMES))
    return predict.over(frames, EPISODE.instruction, PolicySettings())[0]["steps"]


@pytest.mark.parametrize(
    ("form", "encoding"),
    [("mcap", encoding) for encoding in ENCODINGS]
    + [("sqlite", "bgr8"), ("ros1", "bgr8"), ("ros1", "png")],
)
def test_the_policy_sees_the_same_pictures_however_they_were_stored(expected, form, encoding):
    bag = Writing(form)
    for tenth in range(30):
        pixels = FRAMES[tenth // 10] * np.uint8(
            tenth % 10 == 0
        )  # those in between are not to be used
        bag.image("/any/name", tenth / 10, ENCODINGS[encoding](pixels), encoding, padding=6)
        bag.image("/any/depth", tenth / 10, np.ones((4, 4), np.float32), "32FC1")
    result, _ = foreign.decide(bag.close(), [], EPISODE.instruction, 1.0, {})
    assert result["steps"] == expected


@pytest.mark.parametrize("encoding", ["mono8", "mono16", "bayer_rggb8", "yuv422", "jpeg"])
def test_lossy_encodings_are_read_too(encoding):
    grey = np.full((48, 64), 120, np.uint8)
    stored = {"mono16": grey.astype(np.uint16) * 257, "yuv422": np.dstack([0 * grey + 128, grey])}
    bag = Writing()
    bag.image("/camera", 0, stored.get(encoding, grey), encoding, padding=2)
    bag = bag.close()
    picture = topics.picture(bag.decode(next(iter(bag))))
    assert picture.shape == (48, 64, 3) and abs(picture - 120.0).max() <= 2


def test_an_ambiguous_topic_lists_the_candidates_and_a_bad_image_is_named(expected):
    bag = Writing()
    bag.image("/left/image", 0, FRAMES[0], "rgb8")
    bag.image("/right/image", 0, FRAMES[0], "h264")
    bag.close()
    assert "--instruction" in error_of(vln("replay", "theirs"))
    command = "replay", "theirs", "--instruction", EPISODE.instruction
    assert error_of(vln(*command)).endswith("--topic: /left/image, /right/image")
    assert "h264" in error_of(vln(*command, "--topic", "/right/image"))
    assert (
        vln_here(*command, "--topic", "left/image")["steps"][0]["action"] == expected[0]["action"]
    )
    with pytest.raises(InputError, match="did you mean '/left/image'"):
        foreign.decide(Bag(Path("theirs")), ["/left/imag"], "go", 1, {})


@pytest.mark.parametrize("depth", [True, False])
def test_the_mapper_puts_a_block_where_it_stands(depth):
    scene, bag = walls(box(20, 20, 0, 10 if depth else 0.1, x=60, y=-20)), Writing()
    for second, x in enumerate([0, 5, 40, 80]):
        picture = render(scene, Pose(x, 0, 60, 0.5), View(width=256, height=256), math.pi / 2)
        turn = bag.make("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(0.25), math.cos(0.25))
        pose = bag.make("geometry_msgs/Pose", bag.make("geometry_msgs/Point", x, 0, 60), turn)
        bag.write("/pose", second, "geometry_msgs/PoseStamped", pose)
        bag.image("/down", second, picture.rgb, "rgb8")
        if depth:
            bag.image("/range", second + 0.05, (1000 * picture.depth).astype(np.uint16), "16UC1")
    bag = bag.close()
    with pytest.raises(InputError, match="camera_fov"):
        foreign.survey(bag, [], {}, Path("out"))
    *others, last = foreign.survey(bag, [], {"camera_fov": "90"}, Path("out"))[0]["maps"]
    rows, columns = np.nonzero(np.asarray(Image.open(last["orthophoto"]))[::-1, :, 0] > 150)
    assert len(others) == 2
    assert (last["west"] + columns.mean(), last["south"] + rows.mean()) == pytest.approx(
        (59.5, -20.5), abs=1
    )
    assert np.nanmax(np.asarray(Image.open(last["elevation"]))) == pytest.approx(
        10 * depth, abs=0.2
    )
