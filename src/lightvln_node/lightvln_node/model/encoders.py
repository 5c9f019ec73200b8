"""Frames to patch features X (section III-A): the paper's two frozen towers, or convolutions."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.presets import ModelConfig, TowerConfig
from vln_core.layers import Convolutions, attend, patchify

STATISTICS = {
    "dinov2": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    "siglip": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
}


class Block(nn.Module):
    def __init__(self, config: TowerConfig) -> None:
        super().__init__()
        width, self.heads = config.width, config.heads
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, config.mlp), nn.Linear(config.mlp, width)
        self.activation, self.attend = nn.GELU(config.gelu), attend

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm1(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(self.attend(q, k, v).transpose(1, 2).flatten(2))
        return x + self.down(self.activation(self.up(self.norm2(x))))


class Tower(nn.Module):
    """A vision transformer. DINOv2's layer scales are folded into `out` and `down` on loading."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: TowerConfig, model: ModelConfig) -> None:
        super().__init__()
        self.patch, self.grid = config.patch, model.grid
        self.own_grid = (model.view.height // config.patch, model.view.width // config.patch)
        statistics = torch.tensor(STATISTICS[config.family])
        mean, deviation = 255 * (statistics.bfloat16().float() if config.rounded else statistics)
        self.register_buffer("mean", mean, persistent=False)
        self.register_buffer("deviation", deviation, persistent=False)
        self.embed = nn.Linear(3 * config.patch**2, config.width)
        self.positions = nn.Parameter(
            torch.zeros(self.own_grid[0] * self.own_grid[1], config.width)
        )
        self.prefix = nn.Parameter(torch.zeros(config.prefix, config.width))
        self.blocks = nn.Sequential(*(Block(config) for _ in range(config.layers)))

    def forward(self, frames: Tensor) -> Tensor:
        pixels = ((frames.float() - self.mean) / self.deviation).to(self.positions.dtype)
        x = self.embed(patchify(pixels, self.patch).flatten(1, 2)) + self.positions
        x = self.blocks(torch.cat([self.prefix.expand(len(x), -1, -1), x], dim=1))
        x = x[:, len(self.prefix) :]
        if self.own_grid != self.grid:  # siglip-base has 14 × 14 patches
            planes = x.unflatten(1, self.own_grid).permute(0, 3, 1, 2)
            x = F.interpolate(planes, self.grid, mode="bilinear").flatten(2).transpose(1, 2)
        return x


class Towers(nn.ModuleList):
    def forward(self, frames: Tensor) -> Tensor:
        if not frames.is_cuda:
            return torch.cat([tower(frames) for tower in self], dim=-1)
        # One frame does not fill a GPU, so the towers run side by side.
        main, features = torch.cuda.current_stream(), []
        streams = [self._stream(number, frames.device) for number in range(len(self))]
        for tower, stream in zip(self, streams, strict=True):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                features.append(tower(frames))
        for stream in streams:
            main.wait_stream(stream)
        return torch.cat(features, dim=-1)

    @staticmethod
    @cache  # each stream has a pool of memory
    def _stream(number: int, device: torch.device) -> torch.cuda.Stream:
        return torch.cuda.Stream(device)


def build_encoder(config: ModelConfig) -> nn.Module:
    if config.convolutions:
        return Convolutions(config.convolutions, config.grid)
    return Towers(Tower(tower, config) for tower in config.towers)
