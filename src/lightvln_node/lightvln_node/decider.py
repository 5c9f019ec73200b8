"""The policy's component: a frame in, a proposal for the supervisor out."""

import math
import time
from typing import Literal

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.stepper import Stepper
from vln_core.actions import STOP
from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.messages import Abort, Frame, Message, Proposal
from vln_core.mission import Ending, Mission, MoveTo
from vln_core.plugins import PLUGIN, plugin
from vln_core.policy import Decision, Policy
from vln_core.view import View


class PolicySettings(Config):
    checkpoint: str = "nano"
    """A checkpoint's or an export's folder, hf:OWNER/NAME for the Hub, or the shipped nano."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the model runs; auto takes a GPU if there is one."""
    precision: Literal["auto", "float32", "bfloat16", "int16", "int8", "float8"] = "auto"
    """auto takes bfloat16 or int16 where it is faster. The last two need `vln verify` first."""

    @property
    def is_plugin(self) -> bool:
        return self.checkpoint.startswith(PLUGIN)

    def opened(self) -> LightVLNCheckpoint | None:
        """A user's own policy has none."""
        return None if self.is_plugin else LightVLNCheckpoint.for_flight(self.checkpoint)

    def view(self) -> View:
        opened = self.opened()
        return opened.config.view if opened else plugin("policies", self.checkpoint).view

    def load(self) -> Policy:
        return plugin("policies", self.checkpoint)() if self.is_plugin else self.stepper()

    def stepper(self) -> Stepper:
        checkpoint = LightVLNCheckpoint.for_flight(self.checkpoint)
        policy = self._exported(checkpoint) if checkpoint.export else self._on_torch(checkpoint)
        policy.provenance["weights"] = checkpoint.digest
        policy.warm_up()
        return policy

    def _on_torch(self, checkpoint: LightVLNCheckpoint) -> Stepper:
        sizes = checkpoint.sizes(self.precision) if self.precision.endswith("8") else {}
        # torch takes a second to import, which launch files and bad input need not wait for.
        from lightvln_node.policy import LightVLNPolicy

        model = checkpoint.model()
        return LightVLNPolicy(model, checkpoint.tokenizer, self.device, self.precision, sizes)

    def _exported(self, checkpoint: LightVLNCheckpoint) -> Stepper:
        if self.precision != "auto":
            raise InputError("an export has the precision that it was made in; leave it at auto")
        from lightvln_node.onnx_policy import OnnxPolicy

        return OnnxPolicy(checkpoint, self.device)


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
        return [answer(frame, decision, time.perf_counter() - began)]


def answer(frame: Frame, decision: Decision, seconds: float) -> Proposal | Abort:
    if not math.isfinite(sum(decision.probabilities)):
        return Abort(frame.mission, Ending.FAULT, "the model's output is not finite")
    command = None if decision.action == STOP else MoveTo(decision.action.apply(frame.pose))
    return Proposal(frame.mission, frame.step, decision, command, seconds)
