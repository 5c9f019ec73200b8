"""Learning how likely a stop is to be at the goal, from flights that no expert corrects."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.model.arrival import evidence
from lightvln_node.model.memory import History
from lightvln_node.model.network import LightVLN, Output
from vln_core.actions import OPENFLY, STOP
from vln_core.protocols import SUCCESS_RADIUS
from vln_core.view import Pixels
from vln_sim.expert import NEARLY_THERE, Target
from vln_sim.routes import route
from vln_sim.scene import Scene
from vln_sim.wording import Describe, Stage
from vln_train.feeder import Collector
from vln_train.lightvln.batches import Array
from vln_train.lightvln.labels import look
from vln_train.lightvln.rollouts import LONGEST, fly_together, wording_for
from vln_train.team import Update

MISLED = 0.35  # the share of flights that are sent to landmarks which are somewhere else
TEMPTED = 0.1  # a step counts as a stop if the policy gives stopping this chance


@dataclass
class Stops:
    evidence: Array
    arrived: Array

    def __len__(self) -> int:
        return len(self.arrived)


class _Flight:
    def __init__(self, scene: Scene, describe: Describe, random: Random) -> None:
        self.scene, self.instead = scene, None

        def mislead(stages: list[Stage], random: Random) -> tuple[str, list[tuple[int, int]]]:
            for number in range(random.choice([0, len(stages) - 1]), len(stages)):
                self.instead = random.choice(scene.landmarks)
                stages[number] = stages[number]._replace(landmark=self.instead)
            return describe(stages, random)

        told = mislead if random.random() < MISLED else describe
        self.episode = route(scene, random.getrandbits(48), describe=told)
        self.pose, self.steps, self.done = self.episode.start, 0, False
        self.stops: list[tuple[Array, bool]] = []

    def look(self, model: LightVLN) -> Pixels:
        view = model.config.view
        return view.fit(look(self.scene, self.pose, view, True).rgb)

    def choose(self, chances: list[float], facts: Array) -> int:
        action = OPENFLY[choice := int(np.argmax(chances))]
        if chances[OPENFLY.index(STOP)] > TEMPTED:
            self.stops.append((facts, self._arrived()))
        start, self.pose, self.steps = self.pose, action.apply(self.pose), self.steps + 1
        touched = self.scene.contact(start.position, self.pose.position)
        self.done = action is STOP or bool(touched) or self.steps == LONGEST
        return choice

    def _arrived(self) -> bool:
        if self.instead:
            return Target(self.instead, self.pose.z).remaining(self.pose) < NEARLY_THERE
        return math.dist(self.pose.position, self.episode.goal) <= SUCCESS_RADIUS


class Stopper(Collector):
    ROUND = 8  # flights are dear and updates are not, so a round's stops serve all its updates

    def collect(self, steps: range, random: Random) -> list[Update]:
        flights = [
            _Flight(self.scene(steps, random), wording_for(self.stage, random), random)
            for _ in range(len(steps) * self.size)
        ]

        def choose(
            flying: list[_Flight], chances: Tensor, output: Output, past: History
        ) -> list[int]:
            facts = evidence(output.hidden, output.patch_scores, past).cpu().numpy()
            return list(map(_Flight.choose, flying, chances.tolist(), facts))

        fly_together(flights, self.policy, self.tokenizer, choose)
        if not (stops := [stop for flight in flights for stop in flight.stops]):
            return [[] for _ in steps]
        return [[Stops(*map(np.array, zip(*stops, strict=True)))]] * len(steps)


class ArrivalObjective(nn.Module):
    def __init__(self, model: LightVLN) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Stops) -> dict[str, Tensor]:
        assert self.model.arrival
        device = self.model.act.device
        arrived = torch.as_tensor(batch.arrived, device=device).float()
        logits = self.model.arrival(torch.as_tensor(batch.evidence, device=device))[:, 0].float()
        loss = F.binary_cross_entropy_with_logits(logits, arrived)
        return {"loss": loss, "arrived": arrived.mean(), "claimed": logits.sigmoid().mean()}
