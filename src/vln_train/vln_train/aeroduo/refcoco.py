"""The pilot's general pretraining data: RefCOCO's referring masks, with Depth Anything's depth."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from PIL import Image

from aeroduo_high.presets import PilotConfig
from aeroduo_high.sheet import HINTS
from lightvln_node.model.encoders import STATISTICS
from vln_core import checkpoint
from vln_core.errors import InputError
from vln_core.frames import Floats
from vln_core.images import read_image
from vln_train.aeroduo.surveys import NO_STEP, Array, Question, Survey
from vln_train.datasets.refcoco import Referral
from vln_train.rows import Rows
from vln_train.team import Team

DEPTH_INPUT = 518  # Depth Anything's shorter side
DEPTH_KEPT = 112  # twice what the depth head resolves


class Referrals:
    def __init__(
        self, referrals: Sequence[Referral], depth_model: str, device: torch.device
    ) -> None:
        self._referrals, self._name, self._device = referrals, depth_model, device
        self._pictures = sorted({each.picture for each in referrals})
        self._numbers = {picture: number for number, picture in enumerate(self._pictures)}

    def label_depth(self, cache: Path, team: Team) -> None:
        names = " ".join([self._name, *(picture.name for picture in self._pictures)])
        folder = cache / f"depth-{hashlib.sha256(names.encode()).hexdigest()[:16]}"
        rows = Rows(folder, np.arange(len(self._pictures) + 1), (np.float16, (DEPTH_KEPT,) * 2))
        self._depths = rows.fill(self._depth, team)
        vars(self).pop("_model", None)

    def draw(self, config: PilotConfig, random: Random) -> Survey:
        referral = random.choice(self._referrals)
        image = read_image(referral.picture)
        rows, columns = image.shape[:2]
        [depth] = self._depths.read(self._numbers[referral.picture])
        mask = referral.mask(columns, rows).astype(np.float32)

        def laid(plane: Array, size: int, padding: float) -> Array:
            """In the top left of a square."""
            width, height = (max(1, round(size * n / max(rows, columns))) for n in (columns, rows))
            resized = np.asarray(
                Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR)
            )
            square = np.full((size, size, *plane.shape[2:]), padding, plane.dtype)
            square[:height, :width] = resized
            return square

        cells, size = config.resolution**2 * config.detail, config.resolution
        none = np.zeros((cells, HINTS), np.float32), np.zeros((cells, 2), np.float32), NO_STEP
        question = Question(random.choice(referral.phrases), laid(mask, size, 0), *none)
        pixels = np.pad(laid(image, config.size, 0), [(0, 0), (0, 0), (0, 1)])  # it has no heights
        return Survey(pixels, laid(depth.astype(np.float32), size, np.nan), None, [question])

    @cached_property
    def _model(self) -> Any:
        from transformers import DepthAnythingForDepthEstimation as Estimator

        folder = checkpoint.fetch(self._name, checkpoint.CARD, checkpoint.WEIGHTS)
        try:
            return Estimator.from_pretrained(folder, use_safetensors=True).to(self._device).eval()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{self._name} is not a Depth Anything model: {error}") from None

    @torch.no_grad()
    def _depth(self, number: int) -> Floats:
        """From 0 at the picture's nearest to 1 at its farthest. The model gives inverse depth."""
        image = Image.fromarray(read_image(self._pictures[number]))
        width, height = (
            14 * round(DEPTH_INPUT * side / min(image.size) / 14) for side in image.size
        )
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC)) / 255
        mean, deviation = STATISTICS["dinov2"]
        given = torch.tensor((pixels - mean) / deviation, dtype=torch.float32, device=self._device)
        near = self._model(given.permute(2, 0, 1)[None]).predicted_depth
        near = torch.nn.functional.adaptive_avg_pool2d(near, DEPTH_KEPT)
        return ((near.max() - near) / (near.max() - near.min()).clamp(min=1e-12)).cpu().numpy()
