"""Finding and reading the pictures, depths and poses in anyone's bag."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vln_core.errors import InputError, require_extra, unknown
from vln_core.frames import Matrix, Pose, angles_of, matrix_of, rotation_of
from vln_core.images import read_image
from vln_core.view import Pixels
from vln_ros.bags.reader import Bag, Entry
from vln_tools.output import track
from vln_vehicle.wrappers.sensors import read_quaternion, read_vector

DEPTH = {"32FC1": 1.0, "16UC1": 0.001}  # metres in each unit
POSES = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseStamped"
IN_STEP = 0.2  # seconds by which a pose or a depth image may precede its picture
Later = Callable[[], Pixels]  # most pictures are never needed, and so are not decoded


class Topics:
    """Which of a bag's topics holds what."""

    def __init__(self, bag: Bag, named: Sequence[str]) -> None:
        firsts, self._bag = bag.firsts(), bag
        self._roles = {topic: _role(bag, entry) for topic, entry in firsts.items()}
        self._named = ["/" + name.lstrip("/") for name in named]
        for name in set(self._named) - {"/" + topic.lstrip("/") for topic in firsts}:
            raise unknown("topic", name, firsts)

    def find(self, role: str, needed: bool = True) -> str:
        candidates = sorted(topic for topic, its in self._roles.items() if its == role)
        chosen = [
            each for each in candidates if "/" + each.lstrip("/") in self._named
        ] or candidates
        if len(chosen) > 1:
            raise InputError(
                f"several topics hold {role}; choose with --topic: {', '.join(chosen)}"
            )
        if needed and not chosen:
            raise InputError(
                f"no topic in {self._bag.path} holds {role}; it has {', '.join(self._roles)}"
            )
        return chosen[0] if chosen else ""

    def in_step(self, *others: str) -> Iterator[list[Entry]]:
        """A picture and the newest on those other topics, whenever they are close in time."""
        topics, newest = [self.find("pictures"), *others], dict[str, Entry]()
        for entry in track(self._bag, "messages"):
            if entry.topic in topics:
                newest[entry.topic] = entry
                times = [each.time / 1e9 for each in newest.values()]
                if len(newest) == len(topics) and max(times) - min(times) <= IN_STEP:
                    yield [newest[topic] for topic in topics]

    def posed_pictures(self) -> Iterator[tuple[Pose, Later]]:
        decode = self._bag.decode
        for image, pose in self.in_step(self.find("poses")):
            if found := place(decode(pose), 0):
                (x, y, z), turn = found
                yield Pose(x, y, z, angles_of(turn)[0]), partial(self._picture, image)

    def _picture(self, entry: Entry) -> Pixels:
        return picture(self._bag.decode(entry))

    def fov(self) -> float:
        """By its CameraInfo, or 0."""
        topic, bag = self.find("calibration", needed=False), self._bag
        info: Any = topic and bag.decode(next(entry for entry in bag if entry.topic == topic))
        focal = (info.k if hasattr(info, "k") else info.K)[0] if info else 0  # ROS 1 has capitals
        return math.degrees(2 * math.atan(info.width / 2 / focal)) if focal > 0 else 0.0


def _role(bag: Bag, entry: Entry) -> str:
    if entry.kind == "sensor_msgs/msg/Image":
        return "depth" if bag.decode(entry).encoding in DEPTH else "pictures"
    if entry.kind == "sensor_msgs/msg/CompressedImage":
        return "" if "compressedDepth" in bag.decode(entry).format else "pictures"
    return "poses" if entry.kind in POSES else "calibration" * entry.kind.endswith("/CameraInfo")


def picture(message: Any) -> Pixels:
    if hasattr(message, "format"):
        return read_image(io.BytesIO(message.data), f"a {message.format} message")
    return np.ascontiguousarray(pixels(message, "rgb8"), np.uint8)


def pixels(image: Any, encoding: str | None) -> NDArray[Any]:
    require_extra("bags")
    from rosbags.image import image as library

    if image.encoding == "8UC3":  # OpenCV's own order
        image = replace(image, encoding="bgr8")
    try:
        bits, _, _, channels = library.to_cvtype(image.encoding)
        rows = image.data.reshape(image.height, -1)[:, : image.width * channels * bits // 8]
        return library.image_to_cvimage(replace(image, data=np.ascontiguousarray(rows)), encoding)
    except (ValueError, TypeError, library.ImageError) as error:
        raise InputError(
            f"cannot read a {image.width}x{image.height} {image.encoding} image: {error}"
        ) from None


def place(message: Any, pitch: float) -> tuple[Any, Matrix] | None:
    pose = getattr(message.pose, "pose", message.pose)
    position, turn = read_vector(pose.position), read_quaternion(pose.orientation)
    return (
        (position, matrix_of(*turn) @ rotation_of(0, math.radians(pitch)))
        if position and turn
        else None
    )
