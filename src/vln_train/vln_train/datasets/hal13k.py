"""HaL-13k: a folder for each search, with the high drone's pictures, and lists of such folders."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter

from vln_core.config import Record, read_json
from vln_core.episode import Episode, Search
from vln_core.errors import InputError
from vln_core.frames import Point, Pose, rotation_of
from vln_core.images import read_depth, read_image
from vln_core.view import Shot
from vln_train.datasets.layout import HAL13K

MARK, WAYPOINTS, TIME = "mark.json", "gt_waypoints.json", "time.json"
INSTRUCTION = "object_description_with_help.json"
LOGS, PICTURES, DEPTHS = "log", "bevcamera", "bevcamera_depth"
AREAS = Path("config", "label_area")  # beside the folder of maps
FOV, NADIR = 120.0, rotation_of(math.pi / 2, math.pi / 2)  # north is at the top
HIGHEST_START, LIFT = 10.0, 5.0  # the low drone starts above its first waypoint
AREA_CENTRE = 1, 1, 0.5  # from an area's first corner
KINDS = {
    "ModularPark": "unseen_map",
    "NewYorkCity": "unseen_object",
    "Carla_Town05": "unseen_object",
}
_AREA_FILES = {"NYCEnvironmentMegapa": "NYC"}
Position = Annotated[list[float], Field(min_length=3)]


class Survey(NamedTuple):
    altitude: float
    cell: float


def survey_of(scene: str) -> Survey:
    """How the released evaluation maps it."""
    return Survey(150.0, 0.6) if scene == "NewYorkCity" else Survey(80.0, 0.3)


class Sought(Episode):
    folder: Path
    asset: str
    """What is spawned at the goal, with this quaternion (w first, in NED) and scale."""
    rotation: tuple[float, float, float, float]
    scale: float

    @property
    def kind(self) -> str:
        return KINDS.get(self.scene, "")


class _Place(Record):
    position: Position


class _Mark(Record):
    target: _Place


class _Time(Record):
    gt_time: float = Field(gt=0)


class _Sensors(Record):
    state: _Place


class _Log(Record):
    sensors: _Sensors


class _Areas(Record):
    areas: list[list[Any]]


_WAYPOINTS: TypeAdapter[Any] = TypeAdapter(Annotated[list[Position], Field(min_length=2)])
_TEXTS: TypeAdapter[Any] = TypeAdapter(Annotated[list[str], Field(min_length=1)])


def find(entry: str, roots: list[Path]) -> Path:
    """A list names its folders from the released code's root, which may be anywhere now."""
    parts = Path(entry).parts
    for folder in (root.joinpath(*parts[-kept:]) for root in roots for kept in (4, 3, 2)):
        if folder.is_dir():
            return folder
    raise InputError(f"its folder is not under {roots[0]}; see --root")


def episode(folder: Path) -> Sought:
    folder = folder.resolve()
    scene, mark = folder.parent.name, _Mark.read(folder / MARK)
    file = folder.parent.parent.parent / AREAS / f"{_AREA_FILES.get(scene, scene)}_test.json"
    _, area = snap(mark.target.position, file)
    reference = HAL13K.points(read_json(folder / WAYPOINTS, _WAYPOINTS))
    x, y, z = reference[0]
    seconds, high = _Time.read(folder / TIME).gt_time / HAL13K.second, survey_of(scene).altitude
    values = {
        "id": folder.name,
        "instruction": read_json(folder / INSTRUCTION, _TEXTS)[0],
        "scene": scene,
        "start": Pose(x, y, min(HIGHEST_START, z + LIFT), math.pi / 2),
        "goal": HAL13K.points([area[9:12]])[0],
        "reference": reference,
        "search": Search(
            target=str(area[16]), held_out=False, seconds=seconds, high=[(x, y, high)]
        ),
    }
    spawned = {"folder": folder, "asset": area[16], "rotation": area[12:16], "scale": area[17]}
    return Sought.parse(values | spawned, file)


def snap(position: list[float], file: Path) -> tuple[int, list[Any]]:
    """The area that the evaluator puts the target in, and its number."""
    areas, centres = _areas(file)
    number = int(np.linalg.norm(centres - position[:3], axis=1).argmin())
    return number, areas[number]


def moments(episode: Sought) -> list[str]:
    """The names of its pictures, in order."""
    if not (names := sorted(path.stem for path in (episode.folder / PICTURES).glob("*.png"))):
        raise InputError(f"{episode.folder / PICTURES} holds no pictures")
    return names


def high_position(episode: Sought, moment: str) -> Point:
    log = _Log.read(episode.folder / LOGS / f"{moment}.json")
    return HAL13K.points([log.sensors.state.position])[0]


def shot(episode: Sought, moment: str) -> Shot:
    image = read_image(episode.folder / PICTURES / f"{moment}.png")
    depth = read_depth(file := episode.folder / DEPTHS / f"{moment}.png")
    if depth.shape != image.shape[:2]:
        raise InputError(f"{file} is not of its picture's size")
    # Depth was cut down to whole metres, so half of one is the best guess at the rest.
    return Shot(image, high_position(episode, moment), NADIR, FOV, depth + np.float32(0.5))


@lru_cache(maxsize=32)
def _areas(file: Path) -> tuple[list[list[Any]], Any]:
    areas = _Areas.read(file).areas
    try:
        corners = [area[:3] if len(area) >= 18 else [np.inf] * 3 for area in areas]
        centres = np.array(corners, float).reshape(-1, 3) + AREA_CENTRE
        np.array([area[9:16] for area in areas if len(area) >= 18], float).max()
    except (ValueError, TypeError):
        raise InputError(f"{file} should hold areas of 16 numbers, an asset and a scale") from None
    return areas, centres
