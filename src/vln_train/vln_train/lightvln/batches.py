"""Labelled flights, and how chosen steps of them become a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from lightvln_node.presets import ModelConfig
from vln_core import language
from vln_core.episode import Episode
from vln_core.frames import Pose
from vln_sim.expert import Expert
from vln_sim.town import town_of
from vln_train.lightvln.labels import Sight, observe

Array = NDArray[Any]


class Step(NamedTuple):
    pose: Pose
    leg: int
    advised: int  # classes of the action space
    taken: int


@dataclass(eq=False)
class Trajectory:
    episode: Episode
    steps: list[Step] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)  # if not kept, they are rendered again
    summaries: Array | None = None  # the history cache: steps × d_r

    def sight(self, step: int, config: ModelConfig) -> Sight:
        if self.sights:
            return self.sights[step]
        scene, (pose, leg, *_) = town_of(self.episode.scene), self.steps[step]
        return observe(scene, pose, Expert.of(scene, self.episode).targets[leg], config, True)


@dataclass
class Batch:
    """Samples share their flights' instructions and frames, so that each is encoded once."""

    tokens: Array  # flights × tokens
    valid: Array
    taken: Array  # flights × steps
    summaries: Array | None  # flights × steps × d_r, from the cache
    places: Array  # each frame's flight and step; the samples' own frames come first
    sights: Sight  # one row per frame
    advised: Array  # one row per sample
    leg_words: Array  # samples × tokens: those that name the current landmark

    def __len__(self) -> int:
        return len(self.advised)


def collate(
    samples: Sequence[tuple[Trajectory, int]], config: ModelConfig, tokenizer: Tokenizer
) -> Batch:
    flights = list(dict.fromkeys(flight for flight, _ in samples))
    encodings = [
        language.encode(tokenizer, f.episode.instruction, config.max_tokens) for f in flights
    ]
    tokens, valid = language.pad(encodings, 8)
    own = [(flights.index(flight), step) for flight, step in samples]

    cached = [flight.summaries for flight in flights if flight.summaries is not None]
    earlier: set[tuple[int, int]] = set()
    if config.memory and not cached:
        for flight, step in own:
            first = 0 if config.additions.recurrence else max(0, step - config.history)
            earlier.update((flight, before) for before in range(first, step))
    places = own + sorted(earlier.difference(own))
    sights = [flights[flight].sight(step, config) for flight, step in places]

    leg_words = np.zeros((len(own), tokens.shape[1]), bool)
    for row, (flight, step) in zip(leg_words, own, strict=True):
        leg = flights[flight].episode.legs[flights[flight].steps[step].leg]
        row[tokens_within(encodings[flight], *leg.words)] = True
    return Batch(
        tokens,
        valid,
        _stack_padded([np.array([step.taken for step in flight.steps]) for flight in flights]),
        _stack_padded(cached) if cached else None,
        np.array(places),
        Sight(*map(np.stack, zip(*sights, strict=True))),
        np.array([flight.steps[step].advised for flight, step in samples]),
        leg_words,
    )


def tokens_within(encoding: Encoding, start: int, end: int) -> list[int]:
    return [i for i, (first, last) in enumerate(encoding.offsets) if first < end and last > start]


def _stack_padded(rows: list[Array]) -> Array:
    stacked = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), rows[0].dtype)
    for slot, row in zip(stacked, rows, strict=True):
        slot[: len(row)] = row
    return stacked
