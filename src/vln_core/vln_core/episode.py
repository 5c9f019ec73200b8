"""Episodes, which only evaluation and training may know, and the file that holds them."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from vln_core.config import Config
from vln_core.files import write_text
from vln_core.frames import Matrix, Point, Pose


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

    @cached_property
    def course(self) -> Matrix:
        return np.array(self.reference, float)

    @property
    def kind(self) -> str:
        """What its results are grouped by, besides its scene."""
        return ("held_out" if self.search.held_out else "trained") if self.search else ""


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


def write_episodes(path: Path, episodes: list[Episode]) -> None:
    lines = ",\n".join(episode.model_dump_json(exclude_defaults=True) for episode in episodes)
    write_text(path, f'{{"version": 1, "episodes": [\n{lines}\n]}}\n')
