"""One token per past frame (section III-B), and their summary over time (equation 2)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.presets import ModelConfig
from vln_core.actions import ACTION_SPACES


class History(NamedTuple):
    """The FIFO: the oldest step first, padded on the left."""

    tokens: Tensor  # batch × H × d; zeros in the padding
    actions: Tensor  # batch × H; -1 in the padding
    state: Tensor  # batch × 2 × width: the LSTM's output and cell, if there is one

    @property
    def valid(self) -> Tensor:
        return self.actions >= 0


class HistoryTokenizer(nn.Module):
    """Equation 1's MHA(q0, X, X).

    The one query is folded into the key weights, and values are projected after pooling, so no
    d_r × d_r matrix meets every patch. A key bias would cancel in the softmax.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.seed = nn.Parameter(torch.randn(width))
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.value, self.out = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, features: Tensor) -> Tensor:
        query = self.query(self.seed).view(self.heads, 1, -1)
        keys, values = (m.weight.unflatten(0, (self.heads, -1)) for m in (self.key, self.value))
        probes = (query @ keys)[:, 0] / query.shape[-1] ** 0.5
        pooled = (features @ probes.T).mT.softmax(dim=-1) @ features
        return self.out(torch.einsum("bhf,hvf->bhv", pooled, values).flatten(1) + self.value.bias)


class MeanPool(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return features.mean(dim=1)


class MemoryProjector(nn.Module):
    """Equation 1's LN(P_M(·)), with the additions that enter a history token."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, additions = config.decoder.width, config.additions
        self.project = nn.Sequential(nn.Linear(config.features, width), nn.LayerNorm(width))
        actions = len(ACTION_SPACES[config.action_space])
        self.action = nn.Embedding(actions, width) if additions.previous_actions else None
        self.lstm = nn.LSTM(width, config.lstm, batch_first=True) if additions.recurrence else None
        self.readout = nn.Linear(config.lstm, width) if additions.recurrence else None

    def forward(self, summaries: Tensor, actions: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        """For batch × steps of summaries: their tokens, the LSTM's outputs, its final state."""
        tokens = self.project(summaries)
        if self.action:
            tokens = tokens + self.action(actions)
        if not (self.lstm and self.readout):
            return tokens, state[:, :1].expand(-1, tokens.shape[1], -1), state
        with torch.autocast(tokens.device.type, enabled=False):
            start = tuple(state.transpose(0, 1)[:, None].contiguous())
            outputs, end = self.lstm(tokens.to(state.dtype), start)
        return tokens + self.readout(outputs), outputs, torch.cat(end).transpose(0, 1)


class Memory(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.capacity = config.history
        self.state_width = config.lstm if config.additions.recurrence else 0
        self.tokenizer = (
            HistoryTokenizer(config.features, config.history_heads)
            if config.history_pooling == "learned"
            else MeanPool()
        )
        self.projector = MemoryProjector(config)
        self.bos = nn.Parameter(0.02 * torch.randn(config.decoder.width))

    def empty(self, batch: int) -> History:
        return History(
            self.bos.new_zeros(batch, self.capacity, len(self.bos)),
            self.bos.new_full((batch, self.capacity), -1, dtype=torch.long),
            self.bos.new_zeros(batch, 2, self.state_width),
        )

    def append(self, history: History, features: Tensor, action: Tensor) -> History:
        """The history after taking `action` from a frame: in flight, one step at a time."""
        summary = self.tokenizer(features)
        token, _, state = self.projector(summary[:, None], action[:, None], history.state)
        return History(
            torch.cat([history.tokens[:, 1:], token], dim=1),
            torch.cat([history.actions[:, 1:], action[:, None]], dim=1),
            state,
        )

    def recall(self, summaries: Tensor, actions: Tensor, flight: Tensor, step: Tensor) -> History:
        """The history before each (flight, step): in training, from whole flights at once."""
        tokens, outputs, _ = self.projector(summaries, actions, self.empty(len(actions)).state)
        window = flight[:, None], step[:, None] + torch.arange(self.capacity, device=step.device)
        output = F.pad(outputs, (0, 0, 1, 0))[flight, step]
        return History(
            F.pad(tokens, (0, 0, self.capacity, 0))[window],
            F.pad(actions, (self.capacity, 0), value=-1)[window],
            output[:, None],  # deciding needs no cell
        )
