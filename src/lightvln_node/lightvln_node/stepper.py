"""LightVLN as a `Policy`: all that does not depend on the runtime."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from lightvln_node.presets import ModelConfig
from vln_core import language
from vln_core.actions import ACTION_SPACES
from vln_core.policy import Decision
from vln_core.view import Pixels

OWN = -1  # in place of an action to remember: the one that the policy chooses


class Stepper:
    provenance: dict[str, str]

    def __init__(self, config: ModelConfig, tokenizer: Tokenizer) -> None:
        self.config, self.view, self._tokenizer = config, config.view, tokenizer
        self._actions = ACTION_SPACES[config.action_space]
        self._history: Sequence[Any] = ()

    def reset(self, instructions: Sequence[str], going_on: Sequence[int | None] = ()) -> None:
        """`going_on` gives each flight that is under way already its place in the last batch."""
        encodings = [self.config.encode(self._tokenizer, text) for text in instructions]
        self._words = list(map(language.word_numbers, instructions, encodings))
        self._begin(*language.pad(encodings, self._padded(max(map(len, encodings)))), going_on)

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        return self._decide(frames, [OWN] * len(frames))

    def follow(self, frame: Pixels, taken: int) -> Decision:
        """Decide for one flight, but remember the action whose id is `taken`."""
        ids = [action.id for action in self._actions]
        return self._decide([frame], [ids.index(taken) if taken in ids else OWN])[0]

    def warm_up(self) -> None:
        """Pay for first calls before any mission does."""
        self.reset(["stop"])
        self.act([np.zeros((self.view.height, self.view.width, 3), np.uint8)])

    def _padded(self, tokens: int) -> int:
        """The length to which this runtime needs an instruction padded."""
        raise NotImplementedError

    def _begin(self, tokens: NDArray[Any], valid: NDArray[Any], going_on: Sequence[Any]) -> None:
        raise NotImplementedError

    def _step(self, frames: Pixels, taken: NDArray[np.int64]) -> NDArray[np.float32]:
        """A row of `model.flat.Step`'s results for each flight."""
        raise NotImplementedError

    def _carried(self, empty: Sequence[Any], going_on: Sequence[int | None]) -> Sequence[Any]:
        """The empty history, with those flights' own put back in."""
        for row, before in enumerate(going_on):
            for part, old in zip(empty, self._history, strict=True) if before is not None else ():
                part[row] = old[before]
        return empty

    def _decide(self, frames: Sequence[Pixels], taken: list[int]) -> list[Decision]:
        rows = self._step(np.stack(frames), np.array(taken, np.int64))
        patches = 1 + len(self._actions)
        tokens = patches + math.prod(self.config.grid)
        return [
            Decision(
                self._actions[int(row[0])], row[1:patches].tolist(), row[patches:tokens].tolist(),
                np.bincount(words, row[tokens:][: len(words)]).astype(np.float32).tolist(),
                1.0 if row[0] else float(row[-1]),
            )
            for row, words in zip(rows, self._words, strict=True)
        ]  # fmt: skip
