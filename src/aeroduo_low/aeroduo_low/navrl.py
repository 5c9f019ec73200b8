"""The public NavRL checkpoint, which AeroDuo's released code flies, as a velocity policy."""

import math
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from aeroduo_low import rays
from vln_core.errors import InputError
from vln_core.frames import Floats, Matrix

REACH = 4.0
_PARTS = {
    "rays": "feature_extractor.module.0.module.",
    "moving": "feature_extractor.module.1.module.1.",
    "trunk": "feature_extractor.module.3.module.",
    "alpha": "actor.module.0.module.alpha_layer.",
    "beta": "actor.module.0.module.beta_layer.",
}


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Module:
    first = nn.Linear(inputs, hidden), nn.LeakyReLU(), nn.LayerNorm(hidden)
    return nn.Sequential(*first, nn.Linear(hidden, outputs), nn.LeakyReLU(), nn.LayerNorm(outputs))


class NavRL:
    def __init__(self, path: Path) -> None:
        convolutions = [(1, 4, (1, 1)), (4, 16, (2, 1)), (16, 16, (2, 2))]
        layers = [(nn.Conv2d(a, b, (5, 3), step, (2, 1)), nn.ELU()) for a, b, step in convolutions]
        flat = nn.Flatten(0), nn.Linear(288, 128), nn.LayerNorm(128)
        self._parts: dict[str, nn.Module] = {
            "rays": nn.Sequential(*(layer for pair in layers for layer in pair), *flat),
            "moving": _mlp(50, 128, 64),
            "trunk": _mlp(200, 256, 256),
            "alpha": nn.Linear(256, 3),
            "beta": nn.Linear(256, 3),
        }
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
            for name, prefix in _PARTS.items():
                own = {k.removeprefix(prefix): v for k, v in stored.items() if k.startswith(prefix)}
                self._parts[name].requires_grad_(False).load_state_dict(own)
        except Exception:  # torch raises a different error for each kind of damage
            raise InputError(f"{path} is not a readable NavRL checkpoint") from None
        self._no_traffic = self._parts["moving"](torch.zeros(50))

    def __call__(self, points: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Matrix:
        return self.from_ranges(rays.cast(points, goal, REACH), goal, velocity, limit)

    def from_ranges(self, ranges: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Matrix:
        nearness, distance = REACH - np.minimum(ranges, REACH), max(math.hypot(*goal), 1e-6)
        if max(nearness[:9, 1:].max(), nearness[27:, 1:].max()) < 0.2:  # nothing ahead
            return goal / distance * limit
        level = math.hypot(goal[0], goal[1])
        state = [level / distance, 0, goal[2] / distance, level, goal[2]]
        seen: Tensor = self._parts["rays"](torch.tensor(nearness[None], dtype=torch.float32))
        own = torch.tensor([*state, *rays.turned(velocity, goal, -1)], dtype=torch.float32)
        hidden = self._parts["trunk"](torch.cat([seen, self._no_traffic, own]))
        alpha, beta = (
            1 + 1e-6 + F.softplus(self._parts[name](hidden)) for name in ("alpha", "beta")
        )
        return rays.turned(limit * (2 * alpha / (alpha + beta) - 1).double().numpy(), goal, 1)
