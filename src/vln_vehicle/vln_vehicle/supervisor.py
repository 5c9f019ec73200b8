"""The supervisor: every command passes it, and it alone ends a mission."""

import math

from pydantic import Field, model_validator

from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.frames import Point, Pose
from vln_core.messages import Abort, Message, Order, Outcome, Progress, Proposal, State
from vln_core.mission import MAX_STEPS, Command, Ending, Hold, Mission, MoveTo


class Band(Config):
    floor: float = 2.0
    """No descent may end below this altitude, in metres above the world's origin."""
    ceiling: float = 120.0
    """No climb may end above this altitude."""

    @model_validator(mode="after")
    def _has_room(self) -> "Band":
        if self.floor >= self.ceiling:
            raise ValueError(f"floor ({self.floor:g}) must lie below ceiling ({self.ceiling:g})")
        return self


class SupervisorSettings(Band):
    max_steps: int = Field(default=MAX_STEPS, gt=0, le=100_000)
    """Decisions allowed in a mission."""
    longest_move: float = Field(default=10.0, gt=0)
    """Metres allowed in one step."""
    watchdog: float = Field(default=60.0, gt=0)
    """Seconds without progress after which the mission ends as a fault."""


class Supervisor(Component):
    Settings = SupervisorSettings
    inputs, outputs = (State, Proposal, Abort), (Order, Progress, Outcome)
    rate = 2.0

    def __init__(self, settings: SupervisorSettings, given: None = None) -> None:
        self._limits = settings

    def reset(self, mission: Mission) -> None:
        self._mission, self._flying = mission.id, True
        self._actions: list[int] = []
        self._path: list[Point] = []
        self._vetoes = 0
        self._last_order: float | None = None

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if not self._flying:
            return []
        if self._last_order is None:
            self._last_order = now
        step, state, proposal = len(self._actions), inputs.get(State), inputs.get(Proposal)
        if state and state.step != step:
            state = None  # the last order is still under way
        if state and len(self._path) == step:
            self._path.append(state.pose.position)

        if state and state.collided:
            return self._end(Ending.COLLISION)
        if abort := inputs.get(Abort):
            return self._end(abort.ending, abort.detail)
        if state and step == self._limits.max_steps:
            return self._end(Ending.STEP_LIMIT)
        if state and proposal and proposal.step == step:
            self._last_order = now
            return self._review(proposal, state.pose)
        if now - self._last_order > self._limits.watchdog:
            silent = "the camera or the policy" if state else "the vehicle"
            return self._end(Ending.FAULT, f"nothing from {silent} for {self._limits.watchdog:g} s")
        return []

    def _review(self, proposal: Proposal, pose: Pose) -> list[Message]:
        (action, probabilities, _), command = proposal.decision, proposal.command
        self._actions.append(action.id)
        veto = self._objection(command, pose) if command else ""
        self._vetoes += bool(veto)
        confidence = max(probabilities, default=1.0)
        progress = Progress(
            self._mission, proposal.step, pose, action.name, confidence, veto, proposal.seconds
        )
        if command is None:
            return [progress, *self._end(Ending.STOPPED)]
        return [Order(self._mission, proposal.step, Hold() if veto else command), progress]

    def _objection(self, command: Command, pose: Pose) -> str:
        if not isinstance(command, MoveTo):
            return ""
        target, limits = command.pose, self._limits
        if not all(map(math.isfinite, target)):
            return "not a finite pose"
        if math.dist(target.position, pose.position) > limits.longest_move:
            return f"longer than {limits.longest_move:g} m"
        # A vehicle that is already outside the band may still fly level, or back towards it.
        if target.z < min(limits.floor, pose.z):
            return f"below the floor of {limits.floor:g} m"
        if target.z > max(limits.ceiling, pose.z):
            return f"above the ceiling of {limits.ceiling:g} m"
        return ""

    def _end(self, ending: Ending, detail: str = "") -> list[Message]:
        self._flying = False
        return [Outcome(self._mission, ending, detail, self._actions, self._path, self._vetoes)]
