"""GroundingDINO, through transformers: the paper's detector, for scenes other than the towns."""

import torch
from PIL import Image
from transformers import AutoProcessor, GroundingDinoForObjectDetection

from vln_core import runtime
from vln_core.checkpoint import WEIGHTS, fetch
from vln_core.errors import InputError
from vln_core.provenance import digest
from vln_core.view import Pixels

WIDEST, TALLEST = 0.6, 0.5  # larger boxes are the scenery, as in the released code


class GroundingDino:
    def __init__(self, name: str, device: str) -> None:
        try:
            self._processor = AutoProcessor.from_pretrained(name)
            self._model = GroundingDinoForObjectDetection.from_pretrained(
                name, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"cannot load GroundingDINO from '{name}': {reason}") from None
        self._device, dtype = runtime.place(self._model.eval(), device, "float32")
        weights = digest(fetch(name, WEIGHTS) / WEIGHTS)
        self.provenance = {"weights": weights, "runtime": runtime.describe(self._device, dtype)}

    def ask(self, prompt: str) -> None:
        self._prompt = f"{prompt}."  # it was trained on phrases that end so

    @torch.inference_mode()
    def __call__(self, image: Pixels) -> tuple[float, list[float]]:
        given = self._processor(
            images=Image.fromarray(image), text=self._prompt, return_tensors="pt"
        )
        output = self._model(**given.to(self._device))
        boxes, scores = output.pred_boxes[0], output.logits[0].sigmoid().max(dim=-1).values
        score, best = (scores * (boxes[:, 2] <= WIDEST) * (boxes[:, 3] <= TALLEST)).max(dim=0)
        x, y, width, height = boxes[best].tolist()
        return float(score), [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
