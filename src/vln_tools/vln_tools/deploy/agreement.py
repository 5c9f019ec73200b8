"""Whether another runtime takes the actions that float32 takes, on the same flights."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lightvln_node.checkpoint import LightVLNCheckpoint, Verification
from lightvln_node.policy import LightVLNPolicy
from lightvln_node.stepper import Stepper
from vln_core.errors import InputError
from vln_core.frames import Matrix
from vln_core.policy import NEAR_TIE
from vln_core.runtime import is_weights_only
from vln_sim.routes import routes
from vln_tools.output import track
from vln_train.datasets.dataset import Dataset
from vln_train.lightvln.expert_flights import Entry, demonstrate, labelled
from vln_train.lightvln.library import Library
from vln_train.team import Team

TOWNS = range(8)  # where the steps come from, if the user names no episodes


@dataclass
class Trial:
    """Labelled flights. Each runtime remembers the labels, so that one slip does not spread."""

    checkpoint: LightVLNCheckpoint
    dataset: Dataset | None
    steps: int
    device: str

    def __post_init__(self) -> None:
        dataset, config = self.dataset, self.checkpoint.config
        if dataset:
            dataset.require("route")
        if (space := dataset.layout.action_space if dataset else "openfly") != config.action_space:
            raise InputError(f"the checkpoint lacks {space}'s actions; name its own --episodes")
        foreign = dataset if dataset and dataset.layout.protocol else None
        episodes = dataset.episodes() if dataset else routes(TOWNS, self.steps // 4 + 1)
        entries = labelled(foreign) if foreign else map(demonstrate, episodes)
        self._scratch = tempfile.TemporaryDirectory()
        self._library = Library(Path(self._scratch.name), self._enough(entries), foreign, Team())
        self._library.cache_frames(config)

    def reference(self, model: Any) -> LightVLNPolicy:
        return LightVLNPolicy(model, self.checkpoint.tokenizer, self.device, "float32")

    def fly(self, policy: Stepper, name: str) -> Matrix:
        """Each step's probabilities."""
        return np.array(list(track(self._probabilities(policy), name, self.steps)))

    def verification(self, precision: Any) -> Verification:
        data = self.dataset.path.name if self.dataset else f"towns 0-{TOWNS[-1]}"
        weights = self.checkpoint.digest
        return Verification(
            version=1, weights=weights, precision=precision, data=data, steps=self.steps,
            weights_only=is_weights_only(precision),
        )  # fmt: skip

    def _enough(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        count = 0
        for entry in entries:
            try:
                self.checkpoint.encode(entry.episode.instruction)
            except InputError as error:
                raise InputError(f"episode {entry.episode.id}: {error}") from None
            yield entry
            if (count := count + len(entry.episode.actions)) >= self.steps:
                return
        raise InputError(f"the episodes hold {count} steps, and the check takes {self.steps}")

    def _probabilities(self, policy: Stepper) -> Iterator[Any]:
        for number in range(len(self._library)):
            flight, left = (
                self._library.trajectory(number),
                self.steps - self._library.starts[number],
            )
            policy.reset([flight.episode.instruction])
            for step, taken in enumerate(self._library.entry(number).episode.actions[:left]):
                yield policy.follow(flight.sights[step].frame, taken).probabilities


def compare(reference: Matrix, other: Matrix) -> tuple[dict[str, Any], str]:
    second, first = np.sort(reference, axis=1)[:, -2:].T
    shortfall = first - np.take_along_axis(reference, other.argmax(axis=1)[:, None], 1)[:, 0]
    # For a model that is seldom sure, every step would otherwise be a near-tie.
    tie = min(NEAR_TIE, np.median(first - second))
    # A near-tie excuses only the actions that are in it.
    changed = (shortfall > tie) | ~np.isfinite(other).all(axis=1)
    clear = (first - second > tie) | changed
    swapped = reference.argmax(axis=1) != other.argmax(axis=1)
    result = {
        "ok": not changed.any(),
        "steps": len(reference),
        "changed": int(changed.sum()),
        "near_ties": int((~clear).sum()),
        "changed_near_ties": int((swapped & ~clear).sum()),
        "largest_difference": float(np.nan_to_num(abs(reference - other), nan=1).max()),
    }
    text = (
        "{changed} of {clear} clear choices changed, and {changed_near_ties} of {near_ties} "
        "near-ties; no probability moved by more than {largest_difference:.2g}"
    )
    return result, text.format(clear=clear.sum(), **result)
