"""The whole policy network. History goes in and out as tensors, so every runtime shares it."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.model.aggregation import (
    Conditioning,
    GlobalAttention,
    Instruction,
    Projector,
    build_aggregation,
    pool,
)
from lightvln_node.model.arrival import build_arrival, evidence
from lightvln_node.model.decoder import Decoder
from lightvln_node.model.encoders import build_encoder
from lightvln_node.model.memory import History, Memory
from lightvln_node.presets import ModelConfig
from vln_core.actions import ACTION_SPACES


class Output(NamedTuple):
    logits: Tensor  # batch × actions
    hidden: Tensor  # the decoder's state at ACT
    patch_scores: Tensor  # batch × patches
    word_scores: Tensor  # batch × tokens


class Reader(nn.Module):
    """A bidirectional LSTM that gives each word its context, such as which leg it belongs to."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, hidden, batch_first=True)
        self.backward = nn.LSTM(width, hidden, batch_first=True)
        self.out = nn.Linear(2 * hidden, width)

    def forward(self, words: Tensor, valid: Tensor) -> Tensor:
        # Reversing only the valid words keeps the padding behind them in both directions.
        order = (
            valid.sum(dim=1, keepdim=True) - 1 - torch.arange(valid.shape[1], device=valid.device)
        )
        order = (order % valid.shape[1])[..., None]
        with torch.autocast(words.device.type, enabled=False):
            onward = self.onward(words)[0]
            backward = self.backward(words.take_along_dim(order, 1))[0].take_along_dim(order, 1)
        return words + self.out(torch.cat([onward, backward], dim=-1))


class LightVLN(nn.Module):
    undoes: Tensor

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.actions = ACTION_SPACES[config.action_space]
        width, additions = config.decoder.width, config.additions
        self.encoder = build_encoder(config)
        self.projector = Projector(config)
        self.embedding = nn.Embedding(config.decoder.vocabulary, width)
        self.reader = Reader(width, config.lstm) if additions.instruction_lstm else None
        self.memory = Memory(config)
        self.conditioning = Conditioning(config)
        self.aggregation = build_aggregation(config)
        self.gathering = GlobalAttention(config) if config.compression == "global" else None
        self.decoder = Decoder(config.decoder)
        self.act = nn.Parameter(0.02 * torch.randn(width))
        self.act_context = nn.Linear(3 * width, width) if additions.act_context else None
        self.gate = nn.Parameter(torch.zeros(width)) if additions.shortcut else None
        self.gate_stays_closed = False  # training then need not run the decoder
        self.head = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, len(self.actions)),
        )
        self.arrival = build_arrival(width) if config.arrival else None
        undoes = [
            [a != b and a[2:] == tuple(-amount for amount in b[2:]) for b in self.actions]
            for a in self.actions
        ]
        self.register_buffer("undoes", torch.tensor(undoes), persistent=False)

    def read(self, tokens: Tensor, valid: Tensor) -> Instruction:
        words = self.embedding(tokens)
        if self.reader:
            words = self.reader(words, valid)
        mean = (words * valid[..., None]).sum(dim=1) / valid.sum(dim=1, keepdim=True)
        return Instruction(words, valid, mean, self.conditioning.key(words))

    def see(self, frames: Tensor) -> Tensor:
        """Patch features. Training may give them in the frames' place, from its cache."""
        return self.encoder(frames) if frames.dtype == torch.uint8 else frames.float()

    def decide(self, features: Tensor, instruction: Instruction, history: History) -> Output:
        refined, summary, word_scores = self.conditioning(instruction, history)
        patches = self.projector.hidden(features)
        patches, scores = self.aggregation(patches, refined, self.projector.last)
        if self.gathering:
            regions = self.gathering(self.projector.last(patches))
        else:
            regions = self.projector.last(pool(patches, scores, self.config))
        act = self.act.expand(len(features), -1)
        if self.act_context:
            # The extra zero takes the weight when nothing in the frame matches.
            best = F.pad(scores, (0, 1)).softmax(dim=-1)[:, None, :-1] @ patches
            act = act + self.act_context(torch.cat([refined, summary, best[:, 0]], dim=-1))
        hidden = act
        if not self.gate_stays_closed:
            read = self.decoder(*self.sequence(regions, instruction, history, act))
            hidden = read if self.gate is None else act + self.gate * read
        # Eight logits cost nothing in float32, where near-ties stay apart.
        with torch.autocast(hidden.device.type, enabled=False):
            return Output(self.head(hidden.float()), hidden, scores, word_scores)

    def sequence(
        self, regions: Tensor, instruction: Instruction, history: History, act: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Equation 6 with all padding moved to the end, and the position of ACT."""
        batch = len(regions)
        present = instruction.valid.new_ones(batch, 1)
        blocks = [
            (self.embedding.weight[self.config.decoder.bos].expand(batch, 1, -1), present),
            (regions, present.expand(regions.shape[:2])),
            (instruction.embeddings, instruction.valid),
        ]
        if self.config.memory:
            blocks += [
                (self.memory.bos.expand(batch, 1, -1), present),
                (history.tokens, history.valid),
            ]
        blocks.append((act[:, None], present))
        tokens, valid = (torch.cat(parts, dim=1) for parts in zip(*blocks, strict=True))
        count = valid.sum(dim=1, keepdim=True)
        places = torch.where(valid, valid.cumsum(dim=1), count + (~valid).cumsum(dim=1)) - 1
        numbers = torch.arange(valid.numel(), device=valid.device).view_as(valid)
        order = numbers.scatter(1, places, numbers).flatten()
        return tokens.flatten(0, 1).index_select(0, order).view_as(tokens), count[:, 0] - 1

    def allowed(self, logits: Tensor, history: History) -> Tensor:
        """The logits without the action that would continue left, right, left or up, down, up."""
        if not self.config.additions.dither_guard or self.config.history < 3:
            return logits
        first, second, third = history.actions[:, -3:].unbind(dim=1)
        dithering = (first >= 0) & (first == third) & self.undoes[second, third]
        return logits.masked_fill(dithering[:, None] & self.undoes[third], -torch.inf)

    def has_arrived(self, output: Output, history: History) -> Tensor:
        """batch × 1: the chance that a stop would be at the goal."""
        if not self.arrival:
            return torch.ones_like(output.logits[:, :1])
        return self.arrival(evidence(output.hidden, output.patch_scores, history)).sigmoid()

    def remember(self, history: History, features: Tensor, action: Tensor) -> History:
        return self.memory.append(history, features, action) if self.config.memory else history

    def forward(
        self,
        frames: Tensor,
        instruction: Instruction,
        history: History,
        taken: Tensor | None = None,
    ) -> tuple[Tensor, Output, History]:
        """One step of flight, from batch × height × width × RGB bytes to the chosen action.

        Where `taken` is not negative, the history holds that action and not the chosen one.
        """
        features = self.encoder(frames)
        output = self.decide(features, instruction, history)
        action = self.allowed(output.logits, history).argmax(dim=-1)
        taken = action if taken is None else taken.where(taken >= 0, action)
        return action, output, self.remember(history, features, taken)
