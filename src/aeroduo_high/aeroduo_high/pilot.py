"""The pilot: for each new map, where the target may be, and where the high drone flies next."""

import math
from contextlib import nullcontext
from functools import partial
from typing import Any, Literal

import numpy as np

from aeroduo_high.bearing import stated_yaw
from aeroduo_high.mapper import Altitudes
from aeroduo_high.presets import PilotCheckpoint
from aeroduo_high.sheet import STEP_SCALE, Sheet
from aeroduo_high.wording import wording
from vln_core import language
from vln_core.component import Component, Inputs
from vln_core.frames import Matrix, Pose
from vln_core.messages import Message, Motion, Wish
from vln_core.mission import Mission, MoveTo
from vln_core.rasters import Raster
from vln_core.search_messages import Forecast, Map

LONGEST_STEP = 100.0
GRACE = 1.0  # seconds on the ground, in which the low drone may still refuse the mission
PATH_TOKENS = 40  # of the model's limit are kept for the trajectory


class PilotSettings(Altitudes):
    pilot: str = "nano"
    """Pilot-LLM's checkpoint: a folder, hf:OWNER/NAME, or the shipped nano."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the models run; auto takes a GPU if there is one."""


def check_instruction(checkpoint: PilotCheckpoint, instruction: str) -> None:
    limit = checkpoint.config.max_tokens - PATH_TOKENS
    language.encode(checkpoint.tokenizer, wording(instruction, checkpoint.config), limit, False)
    stated_yaw(instruction)


class ModelGuide:
    def __init__(self, settings: PilotSettings) -> None:
        self._checkpoint = PilotCheckpoint.for_flight(settings.pilot)
        from vln_core import runtime

        self._model = self._checkpoint.model()
        self._device, dtype = self._model.tune(settings.device)
        self._stance: Any = nullcontext
        self.provenance = {
            "weights": self._checkpoint.digest,
            "runtime": runtime.describe(self._device, dtype),
        }
        blank = Raster(np.zeros((8, 8, 3), np.uint8), 0, 0, 1)
        level = blank._replace(values=np.zeros((8, 8), np.float32))
        self(Map(0, 0, blank, level, [(0, 0, 0)] * 2), "north")  # pay for the first call now
        if runtime.compiles_for(self._device):
            self._stance = partial(runtime.compiling, allowed=False)

    def check(self, instruction: str) -> None:
        check_instruction(self._checkpoint, instruction)

    def __call__(self, found: Map, instruction: str) -> tuple[Raster, Matrix]:
        """The probability map, and the high drone's step east and north."""
        import torch

        config = self._checkpoint.config
        sheet = Sheet(found, config)
        text = sheet.ask(instruction)
        yaw = stated_yaw(instruction)
        encoding = language.encode(
            self._checkpoint.tokenizer, text, config.max_tokens, strict=False
        )
        given = sheet.pixels, sheet.hints(yaw), sheet.offsets()
        arrays = *(np.array([each]) for each in given), np.zeros(1, int), np.array([encoding.ids])
        pixels, hints, offsets, *words = (torch.as_tensor(a, device=self._device) for a in arrays)
        with torch.inference_mode(), self._stance():
            guidance = self._model(self._model.see(pixels), *words, None, hints, offsets)
        probability = sheet.to_map(guidance.logits[0].sigmoid().cpu().numpy())
        if guidance.step is None:
            return probability, LONGEST_STEP / 2 * np.array([math.cos(yaw), math.sin(yaw)])
        return probability, STEP_SCALE * guidance.step[0].double().cpu().numpy()


class Pilot(Component):
    Settings = PilotSettings
    inputs, outputs = (Map, Motion), (Forecast, Wish)

    def __init__(self, settings: PilotSettings, given: None = None) -> None:
        self._altitude, self._guide = settings.high_altitude, ModelGuide(settings)
        self.provenance = self._guide.provenance

    def reset(self, mission: Mission) -> None:
        self._guide.check(mission.instruction)
        self._instruction, self._climbing = mission.instruction, False
        self._began = math.inf

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        if found := inputs.take(Map):
            self._climbing = True
            probability, step = self._guide(found, self._instruction)
            x, y = found.path[-1][:2] + step * min(1, LONGEST_STEP / (math.hypot(*step) or 1))
            onward = Wish(found.mission, found.number, MoveTo(Pose(x, y, self._altitude, 0)))
            return [Forecast(found.mission, found.number, probability), onward]
        self._began = min(self._began, now)
        if not self._climbing and now - self._began > GRACE and (motion := inputs.get(Motion)):
            self._climbing = True
            return [Wish(motion.mission, 0, MoveTo(motion.pose._replace(z=self._altitude)))]
        return []
