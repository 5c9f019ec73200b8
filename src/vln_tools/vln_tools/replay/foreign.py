"""Running the policy or the mapper over a bag that someone else recorded."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from lightvln_node.decider import PolicySettings
from vln_core.config import Config
from vln_core.errors import InputError, require_extra, unknown
from vln_core.files import atomic
from vln_core.frames import Matrix, matrix_of, rotation_of
from vln_core.images import read_image
from vln_core.view import Pixels, Shot
from vln_ros.bags.reader import Bag, Entry
from vln_tools import predict
from vln_tools.output import Result, table, track
from vln_vehicle.wrappers.sensors import read_quaternion, read_vector

DEPTH = {"32FC1": 1.0, "16UC1": 0.001}  # metres in each unit
POSES = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseStamped"
IN_STEP = 0.2  # seconds by which a pose or a depth image may precede its picture


class Survey(Config):
    camera_fov: float = Field(default=0.0, ge=0, lt=180)
    camera_pitch: float = Field(default=90.0, gt=0, le=90)
    cell: float = Field(default=1.0, ge=0.1, le=10)
    frame_spacing: float = Field(default=30.0, gt=0)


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


def decide(
    bag: Bag, topics: Sequence[str], instruction: str, every: float, settings: Mapping[str, str]
) -> Result:
    """Open loop: the policy is shown a picture every so often, as if it had chosen the way."""
    topic = Topics(bag, topics).find("pictures")

    def frames() -> Iterator[tuple[str, Pixels]]:
        began, due = 0, -math.inf
        for entry in bag:
            began = began or entry.time
            if entry.topic == topic and (time := (entry.time - began) / 1e9) >= due - 1e-3:
                due = time + every
                yield f"{time:.2f} s", _picture(bag.decode(entry))

    result, text = predict.over(frames(), instruction, PolicySettings.parse(settings, "--set"))
    return _with_damage(bag, result | {"topic": topic}, text)


def survey(bag: Bag, named: Sequence[str], settings: Mapping[str, str], out: Path) -> Result:
    """Poses are the body's, in ENU above the ground. Without depth, the ground is level."""
    require_extra("aeroduo")
    from aeroduo_high.mapper import Atlas, MapperSettings

    topics, camera = Topics(bag, named), Survey.parse(settings, "--set")
    pictures, poses, depths = (
        topics.find("pictures"),
        topics.find("poses"),
        topics.find("depth", False),
    )
    fov = camera.camera_fov or _fov(bag, topics.find("calibration", needed=False))
    atlas, maps = Atlas(MapperSettings(cell=camera.cell)), list[dict[str, Any]]()
    newest: dict[str, Entry] = {}
    last, used = None, None
    for entry in track(bag, "messages"):
        newest[entry.topic] = entry
        parts = [newest.get(topic) for topic in (pictures, poses, depths) if topic]
        times = [part.time / 1e9 for part in parts if part]
        if len(times) < len(parts) or max(times) - min(times) > IN_STEP or parts[0] is used:
            continue
        place = _place(bag.decode(newest[poses]), camera.camera_pitch)
        if (
            not place
            or place[0][2] < 1
            or (last and math.dist(last, place[0]) < camera.frame_spacing)
        ):
            continue
        shot, last, used = (
            Shot(_picture(bag.decode(newest[pictures])), *place, fov),
            place[0],
            parts[0],
        )
        depth = _depth(bag.decode(newest[depths]), shot) if depths else _level_ground(shot)
        found = atlas.add(shot._replace(depth=depth))
        file, (pixels, west, south, cell) = out / f"map-{found.number}.png", found.orthophoto
        with atomic(file) as draft:
            Image.fromarray(pixels[::-1]).save(draft)
        with atomic(file.with_suffix(".tif")) as draft:
            Image.fromarray(found.elevation.values[::-1]).save(draft)
        maps.append(
            {
                "orthophoto": str(file),
                "elevation": str(file.with_suffix(".tif")),
                "west": west,
                "south": south,
                "cell": cell,
            }
        )
    if not maps:
        raise InputError(
            f"no picture on {pictures} came within {IN_STEP:g} s of a pose above the ground"
        )
    rows = [
        ["", "west", "south"],
        *([m["orthophoto"], f"{m['west']:g}", f"{m['south']:g}"] for m in maps),
    ]
    return _with_damage(bag, {"maps": maps}, table(rows))


def _with_damage(bag: Bag, result: dict[str, Any], text: str) -> Result:
    gaps = [f"gap: {each}" for each in bag.damage]
    return result | {"ok": not gaps, "gaps": bag.damage}, "\n".join([text, *gaps])


def _role(bag: Bag, entry: Entry) -> str:
    if entry.kind == "sensor_msgs/msg/Image":
        return "depth" if bag.decode(entry).encoding in DEPTH else "pictures"
    if entry.kind == "sensor_msgs/msg/CompressedImage":
        return "" if "compressedDepth" in bag.decode(entry).format else "pictures"
    return "poses" if entry.kind in POSES else "calibration" * entry.kind.endswith("/CameraInfo")


def _picture(message: Any) -> Pixels:
    if hasattr(message, "format"):
        return read_image(io.BytesIO(message.data), f"a {message.format} message")
    return np.ascontiguousarray(_pixels(message, "rgb8"), np.uint8)


def _pixels(image: Any, encoding: str | None) -> NDArray[Any]:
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


def _depth(image: Any, shot: Shot) -> NDArray[np.float32]:
    metres = _pixels(image, None).astype(np.float32) * DEPTH[image.encoding]
    size = shot.image.shape[1], shot.image.shape[0]
    resized = np.asarray(Image.fromarray(metres).resize(size, Image.Resampling.NEAREST))
    return np.where(resized > 0, resized, np.inf).astype(np.float32)


def _level_ground(shot: Shot) -> NDArray[np.float32]:
    rows, columns = shot.image.shape[:2]
    up, left = np.ogrid[(rows - 1) / 2 : -rows / 2 : -1, (columns - 1) / 2 : -columns / 2 : -1]
    forward, leftward, upward = shot.rotation[2]
    descent = -(forward + (leftward * left + upward * up) / shot.focal)
    return (shot.position[2] / descent.clip(1e-6)).astype(np.float32)


def _place(message: Any, pitch: float) -> tuple[Any, Matrix] | None:
    pose = getattr(message.pose, "pose", message.pose)
    position, turn = read_vector(pose.position), read_quaternion(pose.orientation)
    return (
        (position, matrix_of(*turn) @ rotation_of(0, math.radians(pitch)))
        if position and turn
        else None
    )


def _fov(bag: Bag, topic: str) -> float:
    info: Any = topic and bag.decode(next(entry for entry in bag if entry.topic == topic))
    focal = (info.k if hasattr(info, "k") else info.K)[0] if info else 0  # ROS 1 has capitals
    if not focal > 0:
        raise InputError("the bag has no CameraInfo; pass --set camera_fov:=DEGREES")
    return math.degrees(2 * math.atan(info.width / 2 / focal))
