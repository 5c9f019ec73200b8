"""Episodes, which only evaluation and training may know, and the file that holds them."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from vln_core.config import Config
from vln_core.files import write_text
from vln_core.frames import Matrix, Point, Pose
from vln_core.sites import SiteName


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
    site: SiteName | None = None
    """If `scene` is not a town. A file keeps it once, for all its episodes."""

    @cached_property
    def course(self) -> Matrix:
        return np.array(self.reference, float)

    @property
    def kind(self) -> str:
        """What its results are grouped by, besides its scene."""
        return ("held_out" if self.search.held_out else "trained") if self.search else ""


class Episodes(Config):
    version: Literal[1]
    site: SiteName | None = None
    episodes: list[Episode] = Field(min_length=1)

    @field_validator("episodes")
    @classmethod
    def _ids_differ(cls, episodes: list[Episode]) -> list[Episode]:
        [(name, count)] = Counter(episode.id for episode in episodes).most_common(1)
        if count > 1:
            raise ValueError(f"{count} episodes have the id '{name}'")
        return episodes


def fingerprint(episodes: Sequence[Episode]) -> str:
    """The same wherever their files are moved, and whatever optional fields a release adds."""
    places: Any = {"folder": True, "site": {"folder"}}
    texts = (each.model_dump_json(exclude=places, exclude_defaults=True) for each in episodes)
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def read_episodes(path: Path) -> list[Episode]:
    file = Episodes.read(path)
    if not file.site:
        return file.episodes
    folder = (path.resolve().parent / file.site.folder).resolve()
    site = file.site.model_copy(update={"folder": str(folder)})
    return [episode.model_copy(update={"site": site}) for episode in file.episodes]


def write_episodes(path: Path, episodes: Sequence[Episode]) -> None:
    lines = ",\n".join(e.model_dump_json(exclude={"site"}, exclude_defaults=True) for e in episodes)
    heading = ""
    if site := episodes[0].site:
        moved = {"folder": os.path.relpath(site.folder, path.resolve().parent)}
        heading = (
            f'"site": {site.model_copy(update=moved).model_dump_json(exclude_defaults=True)},\n'
        )
    write_text(path, f'{{"version": 1, {heading}"episodes": [\n{lines}\n]}}\n')
