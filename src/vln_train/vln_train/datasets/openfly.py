"""OpenFly: a JSON list of episodes, whose pictures are in folders or in parquet files."""

import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated

from pydantic import Field

from vln_core.actions import DOWN, FORWARD_3, FORWARD_6, FORWARD_9, STOP, UP
from vln_core.config import Record
from vln_core.errors import InputError
from vln_train.datasets.layout import OPENFLY, Labelled

TAKE_OFF, LAND = -1, -2
HIGH_PITCH = math.radians(45)
# These labels merge steps of 3 m, and keep the pose and the picture of the last of them.
MERGED = {FORWARD_6.id: 1, FORWARD_9.id: 2}
_CLASSES = {action: action for action in OPENFLY.actions} | {TAKE_OFF: UP.id, LAND: DOWN.id}
_SIDEWAYS = {6, 7}
_DIGITS = re.compile(r"\d+")


class Row(Record):
    image_path: str = Field(min_length=1)
    gpt_instruction: str = ""
    action: list[int] = []
    index_list: list[str] = []
    pos: list[Annotated[list[float], Field(min_length=3, max_length=4)]] = Field(min_length=1)
    yaw: list[float] = Field(min_length=1)


def episode(row: Row) -> Labelled:
    points, flaw = OPENFLY.points(row.pos), _flaw(row)
    # The stop may come before the landing. A landing's rows hold the pose after each descent, so
    # with the stop moved to the end, every row holds the pose before its action.
    actions = [] if flaw else [_CLASSES[action] for action in row.action if action] + [STOP.id]
    earlier = (MERGED.get(action, 0) for action in row.action)
    return Labelled(
        id=row.image_path,
        instruction=row.gpt_instruction.strip(),
        scene=row.image_path.partition("/")[0],
        start=OPENFLY.pose(row.pos[0], row.yaw[0]),
        goal=points[-1],
        reference=points * 2 if len(points) == 1 else points,
        actions=actions,
        folder=row.image_path,
        pictures=list(zip(row.index_list, earlier, strict=False)),
        pitch=HIGH_PITCH * ("high" in row.image_path),
        flaw=flaw,
    )


def stray(episode: Labelled) -> float:
    """The farthest that replaying its labels lands from a stored position, in metres."""
    ahead = [FORWARD_3.forward * earlier for _, earlier in episode.pictures]
    pose, errors = episode.start.moved(forward=-ahead[0]), []
    for action, metres, stored in zip(episode.actions, ahead, episode.reference, strict=False):
        errors.append(math.dist(pose.moved(forward=metres).position, stored))
        pose = OPENFLY.actions[action].apply(pose)
    return max(errors)


def pictures(episode: Labelled, roots: list[Path]) -> Iterator[tuple[Path | IO[bytes], object]]:
    """For each action, the file taken where it begins, and what to call that in an error."""
    for place in (root / part / episode.folder for root in roots for part in ("", "traj")):
        if place.is_dir():
            found = {p.stem: p for p in place.iterdir() if p.suffix.lower() in (".png", ".jpg")}
            for name in _chosen(episode, list(found), place):
                yield found[name], found[name]
            return
        if (table := place.with_name(f"{place.name}.parquet")).is_file():
            yield from _from_parquet(episode, table)
            return
    raise InputError(f"no folder or parquet file of its pictures is under {roots[0]}; see --root")


def _from_parquet(episode: Labelled, path: Path) -> Iterator[tuple[IO[bytes], object]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        images = ParquetFile(path).read(["image"], use_threads=False)["image"]
        images = images.combine_chunks()
        names = [Path(name).stem for name in images.field("path").to_pylist()]
        for name in _chosen(episode, names, path):
            data = images.field("bytes")[names.index(name)].as_py()
            yield io.BytesIO(data), f"{name} in {path}"
    except (pyarrow.ArrowException, OSError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or has no images: {error}") from None


def _chosen(episode: Labelled, names: list[str], source: Path) -> Iterator[str]:
    """A merged step's first picture, if the pictures between the labels were kept."""
    names = sorted(names, key=lambda name: [int(number) for number in _DIGITS.findall(name)])
    places, previous = {name: place for place, name in enumerate(names)}, -1
    for name, earlier in episode.pictures:
        if name not in places:
            raise InputError(f"{source} has no picture '{name}'")
        place = places[name]
        yield names[place - earlier] if place - earlier > previous else name
        previous = place


def _flaw(row: Row) -> str:
    if len({len(row.action), len(row.index_list), len(row.pos), len(row.yaw)}) > 1:
        return "action, index_list, pos and yaw differ in length"
    if strange := set(row.action) - (_CLASSES.keys() - _SIDEWAYS):
        return f"unknown action {min(strange)}"
    if row.action.count(STOP.id) != 1 or set(row.action[row.action.index(STOP.id) + 1 :]) - {LAND}:
        return "it should stop once, with only a landing after that"
    return ""
