"""The ground's part in a mission: it starts every drone, and ends them together."""

from collections.abc import Sequence

from vln_core.messages import Abort, Message, Outcome, Start
from vln_core.mission import Ending, Mission

Addressed = list[tuple[str, Message]]


class Dispatch:
    """The first drone's outcome is the mission's."""

    def __init__(self, mission: Mission, drones: Sequence[str]) -> None:
        self.mission, self._drones = mission, drones
        self._outcomes: dict[str, Outcome] = {}

    @property
    def outcome(self) -> Outcome | None:
        """Known once every drone holds."""
        return self._outcomes[self._drones[0]] if len(self._outcomes) == len(self._drones) else None

    def start(self) -> Addressed:
        start = Start(self.mission.id, self.mission.instruction, self.mission.permit)
        return [(drone, start) for drone in self._drones]

    def abort(self, ending: Ending, detail: str = "") -> Addressed:
        # To those that have ended too: a drone that restarts is sent the old Start again.
        return [(drone, Abort(self.mission.id, ending, detail)) for drone in self._drones]

    def ended(self, drone: str, outcome: Outcome) -> Addressed:
        self._outcomes.setdefault(drone, outcome)
        return self.abort(outcome.ending, outcome.detail)
