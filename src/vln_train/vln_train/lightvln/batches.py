"""Labelled flights, and how chosen steps of them become a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lightvln_node.presets import ModelConfig
from vln_core import language
from vln_core.episode import Episode
from vln_train.lightvln.labels import Sight

Array = NDArray[Any]


class Step(NamedTuple):
    leg: int
    advised: int  # classes of the action space
    taken: int


@dataclass(eq=False)
class Trajectory:
    episode: Episode
    steps: list[Step] = field(default_factory=list)
    sights: Any = field(default_factory=list)  # gives each step's `Sight`
    summaries: Array | None = None  # the history cache: steps × d_r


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
    encodings = [config.encode(tokenizer, flight.episode.instruction) for flight in flights]
    tokens, valid = language.pad(encodings, 8)
    own = [(flights.index(flight), step) for flight, step in samples]

    cached = [flight.summaries for flight in flights if flight.summaries is not None]
    earlier: set[tuple[int, int]] = set()
    if config.memory and not cached:
        for flight, step in own:
            first = 0 if config.additions.recurrence else max(0, step - config.history)
            earlier.update((flight, before) for before in range(first, step))
    places = own + sorted(earlier.difference(own))
    sights = [flights[flight].sights[step] for flight, step in places]

    leg_words = np.zeros((len(own), tokens.shape[1]), bool)
    for row, (flight, step) in zip(leg_words, own, strict=True):
        if legs := flights[flight].episode.legs:
            row[tokens_within(encodings[flight], *legs[flights[flight].steps[step].leg].words)] = (
                True
            )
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


def tokens_within(encoding: language.Tokens, start: int, end: int) -> list[int]:
    return [i for i, (first, last) in enumerate(encoding.offsets) if first < end and last > start]


def _stack_padded(rows: list[Array]) -> Array:
    stacked = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), rows[0].dtype)
    for slot, row in zip(stacked, rows, strict=True):
        slot[: len(row)] = row
    return stacked
