"""The detector: it looks for the target in the newest picture, at its own pace."""

from typing import Literal, Protocol

import numpy as np
from pydantic import Field

from aeroduo_low.presets import SpotterCheckpoint
from aeroduo_low.prompt import prompt
from vln_core.component import Component, Inputs
from vln_core.config import Config
from vln_core.frames import Point
from vln_core.messages import Photo
from vln_core.mission import Mission
from vln_core.search_messages import Detection
from vln_core.view import Pixels, Shot

GROUNDING_DINO = "grounding-dino"
DEFAULT_WEIGHTS = "IDEA-Research/grounding-dino-tiny"  # Swin-T, as in the paper
FARTHEST = 45.0  # metres; beyond, a pixel's error moves the point on the ground too far


class Finder(Protocol):
    def ask(self, prompt: str) -> None: ...

    def __call__(self, image: Pixels) -> tuple[float, list[float]]:
        """The best match's score, and its left, top, right and bottom as shares of the picture."""


class DetectorSettings(Config):
    detector: str = "nano"
    """nano, a checkpoint like it, grounding-dino, or grounding-dino:NAME for other weights."""
    threshold: float = Field(default=0.6, gt=0, le=1)
    """The least score that counts as a detection."""
    ground: float = 0.0
    """The altitude of the ground that targets stand on."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where the models run; auto takes a GPU if there is one."""

    def spotter(self) -> SpotterCheckpoint | None:
        """The checkpoint, unless the detector is GroundingDINO."""
        theirs = self.detector.partition(":")[0] == GROUNDING_DINO
        return None if theirs else SpotterCheckpoint.for_flight(self.detector)

    def load(self) -> Finder:
        if checkpoint := self.spotter():
            from aeroduo_low.spotter import Spotter

            return Spotter(checkpoint, self.device)
        from aeroduo_low.grounding_dino import GroundingDino

        return GroundingDino(self.detector.partition(":")[2] or DEFAULT_WEIGHTS, self.device)


class Detector(Component):
    Settings = DetectorSettings
    inputs, outputs = (Photo,), (Detection,)

    def __init__(self, settings: DetectorSettings, given: Finder | None = None) -> None:
        self._settings, self._finder = settings, given or settings.load()
        self.provenance = getattr(self._finder, "provenance", {})

    def reset(self, mission: Mission) -> None:
        self._finder.ask(prompt(mission.instruction))

    def step(self, now: float, inputs: Inputs) -> list[Detection]:
        if not (photo := inputs.take(Photo)):
            return []
        score, box = self._finder(photo.shot.image)
        if score >= self._settings.threshold and (
            place := footing(photo.shot, box, self._settings.ground)
        ):
            return [Detection(photo.mission, photo.number, score, box, place)]
        return []


def footing(shot: Shot, box: list[float], ground: float) -> Point | None:
    """Where the middle of the box's lower edge meets the ground, if near enough to trust."""
    (rows, columns), (left, _, right, bottom) = shot.image.shape[:2], box
    ray = shot.rotation @ (shot.focal, (1 - left - right) / 2 * columns, (0.5 - bottom) * rows)
    drop = ground - shot.position[2]
    if ray[2] >= 0 or drop >= 0 or np.hypot(*ray[:2]) * drop / ray[2] > FARTHEST:
        return None
    x, y, z = (shot.position + ray * drop / ray[2]).tolist()
    return x, y, z
