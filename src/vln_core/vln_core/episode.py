"""Episodes, which only evaluation and training may know, and the file that holds them."""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.frames import Point, Pose


class Leg(Config):
    landmark: int = Field(ge=0)
    """Its index among the scene's landmarks."""
    altitude: float
    words: tuple[int, int]
    """The range of characters in the instruction that names the landmark."""


class Search(Config):
    """What a search episode knows besides."""

    target: str
    held_out: bool
    """No model was trained on the target's kind."""
    seconds: float = Field(gt=0)
    """The expert's flying time."""
    high: list[Point] = Field(min_length=1)
    """The high drone's expert path, point for point beside the reference."""


class Episode(Config):
    id: str
    instruction: str
    scene: str
    start: Pose
    goal: Point
    reference: list[Point] = Field(min_length=2)
    """The expert's path."""
    legs: list[Leg] = []
    search: Search | None = None


class Episodes(Config):
    version: Literal[1]
    episodes: list[Episode] = Field(min_length=1)

    @field_validator("episodes")
    @classmethod
    def _ids_differ(cls, episodes: list[Episode]) -> list[Episode]:
        [(name, count)] = Counter(episode.id for episode in episodes).most_common(1)
        if count > 1:
            raise ValueError(f"{count} episodes have the id '{name}'")
        return episodes


def read_episodes(path: Path, kind: Literal["route", "search"] = "route") -> list[Episode]:
    episodes = Episodes.read(path).episodes
    for episode in episodes:
        if not (episode.legs if kind == "route" else episode.search):
            raise InputError(f"{path}: {episode.id} is not from `vln episodes {kind}`")
    return episodes


def write_episodes(path: Path, episodes: list[Episode]) -> None:
    lines = ",\n".join(episode.model_dump_json(exclude_defaults=True) for episode in episodes)
    write_text(path, f'{{"version": 1, "episodes": [\n{lines}\n]}}\n')
