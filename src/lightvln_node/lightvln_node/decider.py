"""The policy's component: a frame in, a proposal for the supervisor out."""

import math
import time
from typing import TYPE_CHECKING, Literal

from lightvln_node.checkpoint import LightVLNCheckpoint
from vln_core.actions import STOP
from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.messages import Abort, Frame, Message, Proposal
from vln_core.mission import Ending, Mission, MoveTo
from vln_core.policy import Policy

if TYPE_CHECKING:
    from lightvln_node.policy import LightVLNPolicy


class PolicySettings(Config):
    checkpoint: str = "nano"
    """A checkpoint's folder, hf:OWNER/NAME for the Hugging Face Hub, or the shipped nano."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the model runs; auto takes a GPU if there is one."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """auto takes bfloat16 where it is faster."""

    def load(self) -> "LightVLNPolicy":
        checkpoint = LightVLNCheckpoint.for_flight(self.checkpoint)
        # torch takes a second to import, which launch files and bad input need not wait for.
        from lightvln_node.policy import LightVLNPolicy

        policy = LightVLNPolicy(
            checkpoint.model(), checkpoint.tokenizer, self.device, self.precision
        )
        policy.provenance["weights"] = checkpoint.digest
        policy.warm_up()
        return policy


class Decider(Component):
    Settings = PolicySettings
    inputs, outputs = (Frame,), (Proposal,)

    def __init__(self, settings: PolicySettings, given: Policy | None = None) -> None:
        self._policy = given or settings.load()
        self.provenance = getattr(self._policy, "provenance", {})

    def reset(self, mission: Mission) -> None:
        self._policy.reset([mission.instruction])

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if not (frame := inputs.get(Frame)):
            return []
        began = time.perf_counter()
        [decision] = self._policy.act([frame.image])
        seconds = time.perf_counter() - began
        if not math.isfinite(sum(decision.probabilities)):
            return [Abort(frame.mission, Ending.FAULT, "the model's output is not finite")]
        command = None if decision.action == STOP else MoveTo(decision.action.apply(frame.pose))
        return [Proposal(frame.mission, frame.step, decision, command, seconds)]
