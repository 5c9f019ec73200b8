"""One model deciding for several flights at once, as they come and go."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lightvln_node.stepper import Stepper
from vln_core.policy import Decision
from vln_core.view import Pixels


class Question(NamedTuple):
    flight: object  # the same for each step of one attempt
    instruction: str
    frame: Pixels


class Batch:
    def __init__(self, policy: Stepper, blind: bool) -> None:
        self.view, self._policy, self._blind = policy.view, policy, blind
        self._flights: list[object] = []

    def decide(self, asked: Sequence[Question]) -> list[tuple[Decision, float]]:
        """Each decision comes with the seconds that they all took."""
        if (flights := [each.flight for each in asked]) != self._flights:
            rows = [self._flights.index(f) if f in self._flights else None for f in flights]
            self._policy.reset([each.instruction for each in asked], rows)
            self._flights = flights
        frames = [np.zeros_like(each.frame) if self._blind else each.frame for each in asked]
        began = time.perf_counter()
        decisions = self._policy.act(frames)
        seconds = time.perf_counter() - began
        return [(decision, seconds) for decision in decisions]
