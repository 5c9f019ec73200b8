"""Episodes of ours, written as each dataset lays out its own, quirks included."""

import io
import json
import math
import uuid
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from vln_core import actions
from vln_core.briefing import COMPASS, DESCRIBED
from vln_core.episode import Episode
from vln_core.frames import Pose, quaternion_of
from vln_core.view import Pixels, View
from vln_sim import search_wording
from vln_sim.multirotor import HighMultirotor
from vln_sim.render import render
from vln_sim.scene import Scene
from vln_sim.sites.window import Window
from vln_sim.town import seed_of
from vln_train.datasets import hal13k, openfly
from vln_train.datasets.layout import AERIALVLN, HAL13K, OPENFLY, ROUTES, Labelled
from vln_train.lightvln.expert_flights import demonstrate

OPENFLY_VIEW = View(width=400, height=225)
Record = dict[str, Any]


def scene_name(dataset: str, scene: str) -> str:
    forms = {"openfly": "env_airsim_town{}", "aerialvln": "{}", "hal13k": "Town{}"}
    return forms[dataset].format(seed_of(scene))


def write_openfly(scene: Scene, episode: Episode, root: Path, parquet: bool = False) -> Record:
    flight, name = demonstrate(episode).episode, episode.id.rpartition("/")[2]
    home = "env_airsim_site" if episode.site else scene_name("openfly", scene.name)
    pictures = (render(scene, pose, OPENFLY_VIEW).rgb for pose in _every_3_m(flight)[0])
    if isinstance(scene.window, Window):  # so that it can be flown in that simulator
        flight = flight.model_copy(update={"start": flight.start.shifted(*scene.window.origin)})
    folder = f"{home}/astar_data/medium_average/{name}"
    return write_openfly_steps(flight, pictures, root, folder, parquet)


def write_openfly_steps(
    flight: Labelled, images: Iterable[Pixels], root: Path, folder: str, parquet: bool = False
) -> Record:
    """It takes a picture for every 3 m, of which a merged label names the last."""
    (poses, labelled), pictures = _every_3_m(flight), list(map(_encoded, images))
    names = [f"20250101_000000_{number}" for number in range(len(poses))]
    places = list(map(OPENFLY.own, poses))
    if parquet:
        _write_parquet(root / "traj" / f"{folder}.parquet", names, pictures, places)
    else:
        for each, picture in zip(names, pictures, strict=True):
            _write(root / folder / f"{each}.jpg", picture)
    return {
        "image_path": folder,
        "gpt_instruction": flight.instruction,
        "action": flight.actions,
        "index_list": [names[number] for number in labelled],
        "pos": [places[number][0] for number in labelled],
        "yaw": [places[number][1] for number in labelled],
    }


def write_aerialvln(scene: Scene, episode: Episode, root: Path) -> Record | None:
    """None if the route touches something when flown in AerialVLN's steps."""
    flight = demonstrate(episode).episode
    flight = flight.model_copy(update={"actions": list(_finer(flight.actions))})
    poses = flight.poses(AERIALVLN)
    if scene.first_contact(np.array([pose.position for pose in poses])) is not None:
        return None
    (start, yaw), path = AERIALVLN.own(episode.start), [AERIALVLN.own(pose)[0] for pose in poses]
    name = episode.id.replace("/", "-")
    return {
        "episode_id": name,
        "trajectory_id": name,
        "scene_id": seed_of(scene.name),
        "instruction": {"instruction_text": episode.instruction},
        "start_position": start,
        "start_rotation": quaternion_of(yaw),
        "goals": [{"position": path[-1]}],
        "reference_path": path,
        "actions": flight.actions,
    }


def write_hal13k(scene: Scene, episode: Episode, root: Path) -> str:
    assert episode.search
    town, random = scene_name("hal13k", scene.name), Random(episode.id)
    entry = f"data/HaL-13k/{town}/{uuid.UUID(int=random.getrandbits(128))}"
    folder, areas = root / entry.removeprefix("data/"), []
    for each in scene.objects:
        place = [each.y, each.x, -episode.goal[2]]
        corner = np.subtract(place, hal13k.AREA_CENTRE).tolist()
        areas.append([*corner, *place, 0, 0, 0, *place, *quaternion_of(0), each.name, 1])
    _write_json(root / hal13k.AREAS / f"{town}_test.json", {"areas": areas})

    thing = min(scene.objects, key=lambda each: math.dist((each.x, each.y), episode.goal[:2]))
    east, north, _ = np.subtract(episode.goal, episode.start.position)
    sides = "north" if north > 0 else "south", "east" if east > 0 else "west"
    bearing = f"{math.degrees(math.atan2(abs(east), abs(north))):.2f} degrees {' by '.join(sides)}"
    text = f"{COMPASS} The target location is {bearing} from the starting point. {DESCRIBED}. "
    waypoints = np.array(episode.reference)
    waypoints[0, 2] -= hal13k.LIFT
    files = {
        hal13k.MARK: {
            "object_name": thing.name,
            "target": {"position": [thing.y + 0.3, thing.x, -1]},
        },
        hal13k.WAYPOINTS: (waypoints @ HAL13K.to_world.T).tolist(),
        hal13k.TIME: {"gt_time": episode.search.seconds * HAL13K.second},
        hal13k.INSTRUCTION: [f"{text}The {search_wording.target(thing, random)}."],
    }
    for name, content in files.items():
        _write_json(folder / name, content)
    for second, (x, y, _) in list(enumerate(episode.search.high))[::5]:
        pose = Pose(x, y, hal13k.survey_of(town).altitude, math.pi / 2)
        picture, name = (
            render(scene, pose, HighMultirotor.VIEW, HighMultirotor.pitch),
            f"{second:06}",
        )
        depth = picture.depth.clip(0, 255).astype(np.uint8)
        _write(folder / hal13k.PICTURES / f"{name}.png", _encoded(picture.rgb, "PNG"))
        _write(folder / hal13k.DEPTHS / f"{name}.png", _encoded(depth, "PNG"))
        state = {"position": HAL13K.own(pose)[0]}
        _write_json(folder / hal13k.LOGS / f"{name}.json", {"sensors": {"state": state}})
    return entry


def _every_3_m(flight: Labelled) -> tuple[list[Pose], list[int]]:
    poses, labelled = list[Pose](), []
    for pose, action in zip(flight.poses(ROUTES), flight.actions, strict=True):
        poses += [pose.moved(forward=3 * n) for n in range(1 + openfly.MERGED.get(action, 0))]
        labelled.append(len(poses) - 1)
    return poses, labelled


def _finer(ids: list[int]) -> Iterator[int]:
    """Each run of OpenFly's moves, as the nearest number of AerialVLN's."""
    moves = (OPENFLY.actions[each] for each in ids)
    for kind, run in groupby(moves, lambda move: actions.FORWARD_3.id if move.forward else move.id):
        total, own = sum(sum(move[2:]) for move in run), sum(AERIALVLN.actions[kind][2:])
        yield from [kind] * (round(total / own) if own else 1)


def _write_parquet(path: Path, names: list[str], pictures: list[bytes], places: list[Any]) -> None:
    import pyarrow
    from pyarrow import parquet

    rows = [
        {
            "frame_index": number,
            "image": {"bytes": picture, "path": f"{name}.jpg"},
            "pos": position,
            "yaw": yaw,
        }
        for number, (name, picture, (position, yaw)) in enumerate(
            zip(names, pictures, places, strict=True)
        )
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pyarrow.Table.from_pylist(rows), path)


def _encoded(pixels: Pixels, form: str = "JPEG") -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, form, quality=95, subsampling=0, compress_level=1)
    return file.getvalue()


def _write_json(path: Path, content: object) -> None:
    _write(path, json.dumps(content).encode())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
