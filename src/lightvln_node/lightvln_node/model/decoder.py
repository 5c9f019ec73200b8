"""The language backbone: Qwen2, or Llama, cut down to the one output that the policy reads."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.presets import DecoderConfig
from vln_core.layers import attend


class GatedSiLU(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        gate, up = x.chunk(2, dim=-1)
        return F.silu(gate) * up


class Layer(nn.Module):
    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        width, self.heads, self.kv_heads = config.width, config.heads, config.kv_heads
        merged = width // config.heads * (config.heads + 2 * config.kv_heads)
        self.norm1, self.norm2 = nn.RMSNorm(width, config.eps), nn.RMSNorm(width, config.eps)
        self.qkv = nn.Linear(width, merged, bias=config.qkv_bias)
        self.out = nn.Linear(width, width, bias=False)
        self.gate_up = nn.Linear(width, 2 * config.mlp, bias=False)
        self.down = nn.Linear(config.mlp, width, bias=False)
        self.activation, self.attend = GatedSiLU(), attend

    def forward(self, x: Tensor, cos: Tensor, sin: Tensor, only: Tensor | None = None) -> Tensor:
        """With `only`, compute just the output at that position of each sequence."""
        heads = self.qkv(self.norm1(x)).unflatten(-1, (self.heads + 2 * self.kv_heads, -1))
        qk, v = heads.split([self.heads + self.kv_heads, self.kv_heads], dim=2)
        qk = qk * cos.to(qk.dtype) + qk.roll(qk.shape[-1] // 2, dims=-1) * sin.to(qk.dtype)
        q, k = qk.transpose(1, 2).split([self.heads, self.kv_heads], dim=1)
        if only is None:
            mixed = self.attend(q, k, v.transpose(1, 2), causal=True)
        else:
            rows = torch.arange(len(x), device=x.device)
            visible = (torch.arange(x.shape[1], device=x.device) <= only[:, None])[:, None, None]
            x, q = x[rows, only, None], q.transpose(1, 2)[rows, only, :, None]
            mixed = F.scaled_dot_product_attention(
                q, k, v.transpose(1, 2), visible, enable_gqa=self.heads != self.kv_heads
            )
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.down(self.activation(self.gate_up(self.norm2(x))))


class Decoder(nn.Module):
    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        self.head_width, self.theta = config.width // config.heads, config.rope_theta
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.norm = nn.RMSNorm(config.width, config.eps)

    def forward(self, sequence: Tensor, last: Tensor) -> Tensor:
        """The final hidden state at position `last`. Causal attention ignores whatever follows."""
        positions = torch.arange(sequence.shape[1], device=sequence.device)
        pairs = torch.arange(0, self.head_width, 2, device=sequence.device)
        angles = positions[:, None, None] * self.theta ** (-pairs / self.head_width)
        cos = torch.cat([angles.cos(), angles.cos()], dim=-1).to(sequence.dtype)
        sin = torch.cat([-angles.sin(), angles.sin()], dim=-1).to(sequence.dtype)
        for layer in self.layers:
            sequence = layer(sequence, cos, sin, last if layer is self.layers[-1] else None)
        return self.norm(sequence[:, 0])
