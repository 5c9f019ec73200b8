"""The paper's data: steps of the expert's own flights, in epochs, and their history cache."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from lightvln_node.model.network import LightVLN
from lightvln_node.presets import ModelConfig
from vln_core.actions import OPENFLY, STOP
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.mission import MAX_STEPS
from vln_sim.expert import Expert
from vln_sim.town import town_of
from vln_train.lightvln.batches import Step, Trajectory, collate
from vln_train.loop import Update
from vln_train.recipe import Stage

TOWNS_AT_ONCE = 16  # shuffling within so many keeps them all in memory


def demonstrate(episode: Episode) -> Trajectory:
    expert, pose = Expert.of(town_of(episode.scene), episode), episode.start
    flight = Trajectory(episode)
    for _ in range(MAX_STEPS):
        action = expert.advise(pose)
        flight.steps.append(Step(pose, expert.leg, OPENFLY.index(action), OPENFLY.index(action)))
        if action is STOP:
            return flight
        expert.follow(pose, action)
        pose = action.apply(pose)
    raise InputError(f"the expert does not finish episode {episode.id} in {MAX_STEPS} steps")


@torch.no_grad()
def cache_history(flights: Sequence[Trajectory], model: LightVLN, path: Path) -> None:
    """Give each flight its frames' summaries m̄, from a file on disk that is made if need be."""
    ends = np.cumsum([len(flight.steps) for flight in flights])
    if not path.exists():
        with atomic(path) as draft:
            shape = (int(ends[-1]), model.config.features)
            rows = np.lib.format.open_memmap(draft, "w+", np.float16, shape)
            for flight, part in zip(flights, np.split(rows, ends[:-1]), strict=True):
                frames = np.stack([flight.sight(i, model.config).frame for i in range(len(part))])
                features = model.encoder(torch.as_tensor(frames, device=model.act.device))
                part[:] = model.memory.tokenizer(features).float().cpu().numpy()
            rows.flush()
    for flight, part in zip(flights, np.split(np.load(path, "r"), ends[:-1]), strict=True):
        flight.summaries = part


@dataclass(eq=False)
class Demonstrations:
    flights: Sequence[Trajectory]
    config: ModelConfig
    tokenizer: Tokenizer
    stage: Stage
    seed: int
    rank: int = 0
    ranks: int = 1

    @property
    def per_epoch(self) -> int:
        return math.ceil(len(self._epoch(0)) / self.stage.batch)

    def updates(self, steps: range) -> Generator[Update, None, None]:
        size, micro, per_epoch = self.stage.batch, self.stage.micro_batch, self.per_epoch
        for step in steps:
            epoch, number = divmod(step, per_epoch)
            samples = self._epoch(epoch)[number * size : (number + 1) * size]
            first, last = (len(samples) * n // self.ranks for n in (self.rank, self.rank + 1))
            mine = samples[first : max(last, first + 1)]  # every process must have some
            yield [
                collate(mine[start : start + micro], self.config, self.tokenizer)
                for start in range(0, len(mine), micro)
            ]

    @lru_cache(maxsize=2)  # noqa: B019
    def _epoch(self, number: int) -> list[tuple[Trajectory, int]]:
        random = Random(f"{self.seed}/{self.stage.name}/{number}")
        by_scene: dict[str, list[Trajectory]] = {}
        for flight in self.flights:
            by_scene.setdefault(flight.episode.scene, []).append(flight)
        scenes = random.sample(list(by_scene.values()), len(by_scene))
        order = []
        for start in range(0, len(scenes), TOWNS_AT_ONCE):
            flights = [
                flight for scene in scenes[start : start + TOWNS_AT_ONCE] for flight in scene
            ]
            random.shuffle(flights)
            samples = [(flight, step) for flight in flights for step in range(len(flight.steps))]
            # Stage 1 encodes each sample's past frames too, which neighbouring steps share.
            if self.stage.name != "stage1":
                random.shuffle(samples)
            order += samples
        return order
