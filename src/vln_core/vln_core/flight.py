"""A flown episode."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vln_core.episode import Episode
from vln_core.frames import Matrix
from vln_core.messages import Outcome
from vln_core.mission import Ending


@dataclass(slots=True)
class Flight:
    episode: Episode
    path: Matrix
    ending: Ending
    actions: NDArray[np.int64]  # the dataset's own ids
    seconds: float = 0.0
    vetoes: int = 0
    checked: bool = True  # for collisions, which takes a scene
    contact: int | None = None  # the point after which it flew through something
    detections: Sequence[tuple[int, float]] | None = None  # each one's point, and its time
    story: dict[str, Any] | None = None  # as the report shows it

    @classmethod
    def of(cls, episode: Episode, outcome: Outcome) -> "Flight":
        path = np.array(outcome.path or [episode.start.position], float)
        actions = np.array(outcome.actions, np.int64)
        return cls(episode, path, outcome.ending, actions, outcome.seconds, outcome.vetoes)
