"""The baselines and controls that a model's score is published beside."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from vln_core.actions import OPENFLY, STOP, Action
from vln_core.policy import Decision, Policy
from vln_core.view import Pixels
from vln_sim.expert import Expert
from vln_sim.vehicle import SimVehicle

STRAIGHT = 99.0  # metres: the length that scores best in training towns


def script(name: str, instruction: str, actions: Sequence[Action]) -> Iterator[Action]:
    """The random, forward and stop baselines, which read neither frames nor words."""
    if name == "random":
        random = Random(instruction)
        return (random.choice(actions) for _ in itertools.count())
    longest = max(actions, key=lambda action: action.forward)
    return itertools.repeat(longest, round(STRAIGHT / longest.forward) * (name == "forward"))


class Scripted:
    def __init__(self, name: str) -> None:
        self._name = name

    def reset(self, instructions: Sequence[str]) -> None:
        self._scripts = [script(self._name, instruction, OPENFLY) for instruction in instructions]

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        return [Decision(next(each, STOP)) for each in self._scripts]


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
