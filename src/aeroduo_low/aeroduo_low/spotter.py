"""The `nano` detector's network: convolutions, and a prompt that reshapes their features."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aeroduo_low.presets import SpotterCheckpoint, SpotterConfig
from vln_core import language, runtime
from vln_core.layers import Convolutions
from vln_core.view import Pixels


class SpotterNetwork(nn.Module):
    def __init__(self, config: SpotterConfig) -> None:
        super().__init__()
        self.config, width = config, config.convolutions[-1]
        self.encoder = Convolutions(config.convolutions, config.grid)
        self.embedding = nn.Embedding(config.vocabulary, 2 * width)
        self.project, self.score = nn.Linear(width, 2 * width), nn.Linear(2 * width, 1)
        self.shift = nn.Linear(2 * width, 2 * width)
        self.box = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 4))
        nn.init.constant_(self.score.bias, -4.0)

    def forward(self, features: Tensor, tokens: Tensor, valid: Tensor) -> Tensor:
        """Logits for frames × prompts × patches. Tokens are frames × prompts × words."""
        prompts = (self.embedding(tokens) * valid[..., None]).sum(dim=2, keepdim=True) / 2
        patches = self.project(features)[:, None]
        return self.score(F.relu(torch.addcmul(self.shift(prompts), patches, prompts)))[..., 0]


class Spotter:
    def __init__(self, checkpoint: SpotterCheckpoint, device: str) -> None:
        self._checkpoint, self._model = checkpoint, checkpoint.model()
        self._device, dtype = runtime.place(self._model, device, "float32")
        self.provenance = {
            "weights": checkpoint.digest,
            "runtime": runtime.describe(self._device, dtype),
        }
        self._model.config.view.warm_up()
        self.ask("car")
        self(np.zeros((96, 192, 3), np.uint8))  # pay for the first call now

    def ask(self, prompt: str) -> None:
        padded = language.pad([self._checkpoint.encode(prompt)])
        self._prompt = [torch.as_tensor(array[None], device=self._device) for array in padded]

    @torch.inference_mode()
    def __call__(self, image: Pixels) -> tuple[float, list[float]]:
        view, (rows, columns) = self._model.config.view, self._model.config.grid
        features = self._model.encoder(torch.tensor(view.fit(image)[None], device=self._device))
        logit, patch = self._model(features, *self._prompt)[0, 0].max(dim=0)
        row, column = divmod(int(patch), columns)
        # The box's edges are measured in patches, from the middle of the one that scored best.
        edges = self._model.box(features[0, patch]).cpu().numpy().reshape(2, 2)
        x, y = ((edges + (column + 0.5, row + 0.5)) / (columns, rows)).T
        y = 0.5 + (y - 0.5) * view.rows_used(*image.shape[:2]) / len(image)
        return float(logit.sigmoid()), [float(x[0]), float(y[0]), float(x[1]), float(y[1])]
