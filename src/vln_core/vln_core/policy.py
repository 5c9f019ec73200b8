"""The interface of anything that chooses actions from camera frames."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from vln_core.actions import Action
from vln_core.mission import Ending
from vln_core.view import Pixels

NEAR_TIE = 0.1  # rounding may swap two actions whose probabilities are this close


class Decision(NamedTuple):
    action: Action
    probabilities: Sequence[float] = ()  # in the action space's order
    attention: Sequence[float] = ()  # over the frame's patches, row by row
    words: Sequence[float] = ()  # over the instruction, split at white space
    arrival: float = 1.0  # for a stop: the chance that this is the goal

    @property
    def ending(self) -> Ending:
        """If it stops."""
        return Ending.LOST if self.arrival < 0.5 else Ending.STOPPED


class Policy(Protocol):
    def reset(self, instructions: Sequence[str]) -> None:
        """Forget everything, and start one flight per instruction."""

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        """Decide for each flight from its frame, which has the size of the policy's view."""
