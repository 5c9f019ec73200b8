"""The baselines and controls that a model's score is published beside."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from vln_core.actions import FORWARD_9, OPENFLY, STOP, Action
from vln_core.policy import Decision, Policy
from vln_core.view import Pixels
from vln_sim.expert import Expert
from vln_sim.vehicle import SimVehicle

FORWARD_STEPS = 11  # the length that scores best in training towns


class Scripted:
    """The random, forward and stop baselines, which read neither frames nor words."""

    def __init__(self, name: str) -> None:
        self._name = name

    def reset(self, instructions: Sequence[str]) -> None:
        self._scripts = [self._script(Random(instruction)) for instruction in instructions]

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        return [Decision(next(script, STOP)) for script in self._scripts]

    def _script(self, random: Random) -> Iterator[Action]:
        if self._name == "random":
            return (random.choice(OPENFLY) for _ in itertools.count())
        return itertools.repeat(FORWARD_9, FORWARD_STEPS if self._name == "forward" else 0)


class Oracle:
    """The expert as a policy. It reads the map and the goal, so it is only a ceiling."""

    expert: Expert
    vehicle: SimVehicle

    def reset(self, instructions: Sequence[str]) -> None:
        pass

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        action = self.expert.advise(self.vehicle.pose)
        self.expert.follow(self.vehicle.pose, action)
        return [Decision(action)]


class Blind:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def reset(self, instructions: Sequence[str]) -> None:
        self._policy.reset(instructions)

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        return self._policy.act([np.zeros_like(frame) for frame in frames])
