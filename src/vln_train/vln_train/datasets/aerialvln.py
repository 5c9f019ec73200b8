"""AerialVLN: episodes with no pictures. `vln data render` takes those in the dataset's scenes."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from vln_core.actions import STOP
from vln_core.config import Record
from vln_core.errors import InputError
from vln_core.frames import yaw_of
from vln_train.datasets.layout import AERIALVLN, Labelled

PICTURES = "pictures"
# Its evaluator calls it a collision when this share of the depth image is this near.
CROWDED, NEAR = 0.1, 0.4
VISUALISED_DEPTH = ("1", "7")  # the scenes in which it reads DepthVis, in 255ths of 100 m
Position = Annotated[list[float], Field(min_length=3)]


class _Instruction(Record):
    instruction_text: str = ""


class _Goal(Record):
    position: Position


class Row(Record):
    episode_id: str
    trajectory_id: str = Field(default="", pattern=r"^[\w-]*$")
    scene_id: str = Field(default="unknown", pattern=r"^[\w-]+$")
    instruction: _Instruction = _Instruction()
    start_position: Position
    start_rotation: tuple[float, float, float, float]
    goals: list[_Goal] = Field(min_length=1)
    reference_path: list[Position] = Field(min_length=2)
    actions: list[int] = []


def episode(row: Row) -> Labelled:
    strange, flaw = set(row.actions) - AERIALVLN.actions.keys(), ""
    if strange:
        flaw = f"unknown action {min(strange)}"
    elif row.actions.count(STOP.id) != 1 or row.actions[-1] != STOP.id:
        flaw = "it should stop once, at its end"
    *reference, goal = AERIALVLN.points([*row.reference_path, row.goals[0].position])
    return Labelled(
        id=row.episode_id,
        instruction=row.instruction.instruction_text.strip(),
        scene=row.scene_id,
        start=AERIALVLN.pose(row.start_position, yaw_of(*row.start_rotation)),
        goal=goal,
        reference=reference,
        actions=[] if flaw else row.actions,
        folder=f"{PICTURES}/{row.scene_id}/{row.trajectory_id or _plain(row.episode_id)}",
        flaw=flaw,
    )


def stray(episode: Labelled) -> float:
    return math.dist(episode.poses(AERIALVLN)[-1].position, episode.goal)


def pictures(episode: Labelled, roots: list[Path]) -> Iterator[tuple[Path, object]]:
    if not (folder := roots[0] / episode.folder).is_dir():
        raise InputError(f"{folder} is missing; take its pictures with `vln data render`")
    for step in range(len(episode.actions)):
        yield folder / f"{step}.png", folder / f"{step}.png"


def _plain(name: str) -> str:
    return name if name.isalnum() else name.encode().hex()
