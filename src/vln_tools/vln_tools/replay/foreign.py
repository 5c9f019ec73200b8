"""Running the policy or the mapper over a bag that someone else recorded."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from lightvln_node.decider import PolicySettings
from vln_core.config import Config
from vln_core.errors import InputError, require_extra
from vln_core.files import atomic
from vln_core.view import Pixels, Shot, pixel_rays
from vln_ros.bags.reader import Bag
from vln_tools import predict
from vln_tools.output import Result, table
from vln_tools.replay.topics import DEPTH, IN_STEP, Topics, picture, pixels, place


class Survey(Config):
    camera_fov: float = Field(default=0.0, ge=0, lt=180)
    camera_pitch: float = Field(default=90.0, gt=0, le=90)
    cell: float = Field(default=1.0, ge=0.1, le=10)
    frame_spacing: float = Field(default=30.0, gt=0)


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
                yield f"{time:.2f} s", picture(bag.decode(entry))

    result, text = predict.over(frames(), instruction, PolicySettings.parse(settings, "--set"))
    return _with_damage(bag, result | {"topic": topic}, text)


def survey(bag: Bag, named: Sequence[str], settings: Mapping[str, str], out: Path) -> Result:
    """Poses are the body's, in ENU above the ground. Without depth, the ground is level."""
    require_extra("aeroduo")
    from aeroduo_high.mapper import Atlas, MapperSettings

    topics, camera = Topics(bag, named), Survey.parse(settings, "--set")
    pictures, poses = topics.find("pictures"), topics.find("poses")
    others = filter(None, [poses, topics.find("depth", needed=False)])
    if not (fov := camera.camera_fov or topics.fov()):
        raise InputError("the bag has no CameraInfo; pass --set camera_fov:=DEGREES")
    atlas, maps = Atlas(MapperSettings(cell=camera.cell)), list[dict[str, Any]]()
    last, used = None, None
    for image, pose, *depths in topics.in_step(*others):
        at = None if image is used else place(bag.decode(pose), camera.camera_pitch)
        if not at or at[0][2] < 1 or (last and math.dist(last, at[0]) < camera.frame_spacing):
            continue
        shot, last, used = Shot(picture(bag.decode(image)), *at, fov), at[0], image
        depth = _depth(bag.decode(depths[0]), shot) if depths else _level_ground(shot)
        found = atlas.add(shot._replace(depth=depth))
        file, (colours, west, south, cell) = out / f"map-{found.number}.png", found.orthophoto
        with atomic(file) as draft:
            Image.fromarray(colours[::-1]).save(draft)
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


def _depth(image: Any, shot: Shot) -> NDArray[np.float32]:
    metres = pixels(image, None).astype(np.float32) * DEPTH[image.encoding]
    size = shot.image.shape[1], shot.image.shape[0]
    resized = np.asarray(Image.fromarray(metres).resize(size, Image.Resampling.NEAREST))
    return np.where(resized > 0, resized, np.inf).astype(np.float32)


def _level_ground(shot: Shot) -> NDArray[np.float32]:
    descent = -pixel_rays(len(shot.image), shot.image.shape[1], shot.fov) @ shot.rotation[2]
    return (shot.position[2] / descent.clip(1e-6)).astype(np.float32)
