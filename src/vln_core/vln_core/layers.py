"""Layers that several models share: attention, and the encoder that each `nano` sees with."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    """batch × heads × tokens × width, in and out. Several heads may share their keys and values."""
    sharing, tokens = q.shape[1] // k.shape[1], q.shape[2]
    if q.is_cuda or q.dtype != torch.bfloat16:
        return F.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=sharing > 1)
    # On a CPU in bfloat16, the fused kernel takes twice as long as this.
    queries = (q * q.shape[-1] ** -0.5).reshape(*k.shape[:2], sharing * tokens, -1)
    scores = (queries @ k.mT).unflatten(2, (sharing, tokens))
    if causal:
        scores += q.new_full((tokens, tokens), -torch.inf).triu_(1)
    return (scores.softmax(dim=-1).flatten(2, 3) @ v).view(q.shape)


def patchify(frames: Tensor, size: int) -> Tensor:
    """batch × height × width × channels to batch × rows × columns × (a patch, row by row)."""
    batch, height, width, channels = frames.shape
    patches = frames.reshape(batch, height // size, size, width // size, channels * size)
    return patches.transpose(2, 3).flatten(3)


class Convolution(nn.Module):
    """3 × 3, normalised and rectified. The kernel is kept as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        self.weight = nn.Parameter(torch.randn(outputs, 9 * inputs) / (9 * inputs) ** 0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)

    @property
    def kernel(self) -> Tensor:
        return self.weight.unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        x = F.conv2d(x, self.kernel, stride=self.stride, padding=1)
        return F.relu(self.norm(x), inplace=True)


class Convolutions(nn.Module):
    """Bytes to batch × patches × features. Each width after the first halves the resolution."""

    def __init__(
        self, widths: tuple[int, ...], grid: tuple[int, int], stem: int = 3, channels: int = 3
    ) -> None:
        super().__init__()
        self.stem, width = stem, widths[-1]
        self.embed = nn.Linear(channels * stem**2, widths[0])
        self.shrink = nn.Sequential(*(Convolution(a, b, 2) for a, b in pairwise(widths)))
        self.blocks = nn.ModuleList(Convolution(width, width) for _ in range(3))
        self.positions = nn.Parameter(0.2 * torch.randn(grid[0] * grid[1], width))

    def forward(self, frames: Tensor) -> Tensor:
        pixels = patchify(frames, self.stem).to(self.positions.dtype).sub_(128).div_(64)
        x = self.shrink(F.relu(self.embed(pixels), inplace=True).permute(0, 3, 1, 2))
        for block in self.blocks:
            x = x + block(x)
        return x.flatten(2).transpose(1, 2) + self.positions.to(x.dtype)
