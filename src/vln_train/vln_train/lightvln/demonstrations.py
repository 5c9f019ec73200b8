"""The paper's data: every demonstrated step, once in each epoch."""

import math
import zlib
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from lightvln_node.presets import ModelConfig
from vln_train.lightvln.batches import Array, Batch, collate
from vln_train.lightvln.library import Library
from vln_train.recipe import Stage
from vln_train.team import Team, Update


@dataclass(eq=False)
class Demonstrations:
    library: Library
    config: ModelConfig
    tokenizer: Tokenizer
    stage: Stage
    seed: int
    team: Team

    @property
    def per_epoch(self) -> int:
        return math.ceil(self.library.starts[-1] / self.stage.batch)

    def updates(self, steps: range) -> Generator[Update, None, None]:
        return self.team.updates(steps, self._samples, self.stage.micro_batch, self._collate)

    def _samples(self, step: int) -> list[int]:
        epoch, number = divmod(step, self.per_epoch)
        return self._epoch(epoch)[number * self.stage.batch :][: self.stage.batch].tolist()

    def _collate(self, samples: Sequence[int]) -> Batch:
        starts = self.library.starts
        numbers = (starts.searchsorted(samples, "right") - 1).tolist()
        flights = {number: self.library.trajectory(number) for number in set(numbers)}
        pairs = [(flights[n], at - int(starts[n])) for n, at in zip(numbers, samples, strict=True)]
        return collate(pairs, self.config, self.tokenizer)

    @lru_cache(maxsize=2)  # noqa: B019
    def _epoch(self, number: int) -> Array:
        random = np.random.default_rng([self.seed, zlib.crc32(self.stage.name.encode()), number])
        starts = self.library.starts.astype(np.int32)
        order = np.arange(starts[-1], dtype=np.int32)
        if not self.config.memory or self.library.history:
            random.shuffle(order)
            return order
        # Each sample's past frames must be encoded too, and neighbouring steps share them.
        episodes = random.permutation(len(self.library))
        lengths = np.diff(starts)[episodes]
        return order + np.repeat(
            starts[episodes] - lengths.cumsum(dtype=np.int32) + lengths, lengths
        )
