"""Fresh training data from a second process, which makes the next round during this one."""

import copy
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import torch
from tokenizers import Tokenizer
from torch import nn

from vln_core.episode import Episode
from vln_core.processes import worker_pool
from vln_sim.scenes import scene_of
from vln_sim.town import town
from vln_sim.townscape import Town
from vln_train.loop import changing
from vln_train.team import Update

TOWNS_AT_ONCE = 24  # each round replaces one


@dataclass
class Collector:
    ROUND: ClassVar[int]  # updates that are made together, with one copy of the weights

    config: Any  # the model's
    tokenizer: Tokenizer
    stage: Any
    towns: int
    episodes: Sequence[Episode]  # if there are none, they are generated
    seed: str
    size: int  # this process's share of the stage's batch
    policy: Any = None  # a model that helps to make the data, kept up to date
    trained: bool = False  # whether it can fly already

    def collect(self, steps: range, random: Random) -> list[Update]:
        raise NotImplementedError

    @cached_property
    def episodes_by_scene(self) -> dict[str, list[Episode]]:
        groups: dict[str, list[Episode]] = {}
        for episode in self.episodes:
            groups.setdefault(episode.scene, []).append(episode)
        return groups

    def micro_batches(self) -> list[int]:
        micro = self.stage.micro_batch
        return [min(micro, self.size - start) for start in range(0, self.size, micro)]

    def scene(self, steps: range, random: Random, build: Callable[[int], Town] = town) -> Any:
        place = steps.start // self.ROUND + random.randrange(TOWNS_AT_ONCE)
        if self.episodes:
            scenes = list(self.episodes_by_scene.values())
            return scene_of(scenes[place % len(scenes)][0])
        return build((Random(self.seed).randrange(self.towns) + place) % self.towns)


class Feeder:
    """One process serves all of a run's stages, since it takes seconds to start."""

    def __init__(self) -> None:
        self._pool = worker_pool(1)

    def begin(self, collector: Collector, threads: int) -> None:
        self._model, self._round = collector.policy or nn.Module(), collector.ROUND
        device = next(self._model.parameters(), torch.empty(0)).device
        twin = replace(collector, policy=copy.deepcopy(self._model).cpu().eval())
        self._pool.submit(_install, twin, device, threads).result()

    def updates(self, steps: range) -> Generator[Update, None, None]:
        rounds = [steps[start : start + self._round] for start in range(0, len(steps), self._round)]
        coming = self._start(rounds[0])
        for following in rounds[1:]:
            current, coming = coming, self._start(following)
            yield from current.result()
        yield from coming.result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _start(self, steps: range) -> Future[list[Update]]:
        weights = {name: t.cpu().numpy().copy() for name, t in changing(self._model).items()}
        return self._pool.submit(_collect, weights, steps)


_collector: Collector  # in the second process


def _install(collector: Collector, device: torch.device, threads: int) -> None:
    global _collector
    torch.set_num_threads(threads)
    collector.policy.to(device)
    _collector = collector


def _collect(weights: dict[str, Any], steps: range) -> list[Update]:
    _collector.policy.load_state_dict({n: torch.from_numpy(w) for n, w in weights.items()}, False)
    return _collector.collect(steps, Random(f"{_collector.seed}/{steps.start}"))
