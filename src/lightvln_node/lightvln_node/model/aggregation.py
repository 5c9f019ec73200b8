"""History picks words, and the words pick patches: section III-C, equations 2 to 5."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.model.memory import History
from lightvln_node.presets import ModelConfig


class Instruction(NamedTuple):
    """Everything about an instruction that stays the same for a mission."""

    embeddings: Tensor  # E_L: batch × tokens × d, padded on the right
    valid: Tensor
    mean: Tensor  # e_G
    keys: Tensor  # E_L W_k^T

    def rows(self, numbers: Tensor) -> "Instruction":
        return Instruction(*(part.index_select(0, numbers) for part in self))

    def select(self, query: Tensor) -> tuple[Tensor, Tensor]:
        """Equation 3's attention over the words, and its logits."""
        logits = (query[:, None] @ self.keys.mT)[:, 0] / query.shape[-1] ** 0.5
        logits = logits.masked_fill(~self.valid, -torch.inf)
        return (logits.softmax(dim=-1)[:, None] @ self.embeddings)[:, 0], logits


class Conditioning(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, self.recurrent = config.decoder.width, config.additions.recurrence
        self.guide = config.guide
        self.temporal = (
            nn.Linear(config.lstm, width)
            if self.recurrent
            else nn.Sequential(nn.Linear(config.history, 32), nn.GELU(), nn.Linear(32, 1))
        )
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.gamma = nn.Parameter(torch.tensor(float(self.recurrent)))

    def forward(self, instruction: Instruction, history: History) -> tuple[Tensor, Tensor, Tensor]:
        """e_ref, h_t, and the logits of the attention over the instruction's tokens."""
        if self.recurrent:
            summary = self.temporal(history.state[:, 0])
        else:
            summary = self.temporal(history.tokens.mT)[..., 0]  # (2)
        selected, logits = instruction.select(self.query(summary))  # (3)
        if not self.recurrent:  # an LSTM's empty state already means "the first leg"
            selected = torch.where(history.valid[:, -1:], selected, instruction.mean)
        share = self.gamma if self.guide == "refined" else float(self.guide == "selected")
        return instruction.mean + share * (selected - instruction.mean), summary, logits  # (4)


class Projector(nn.Module):
    """P_V. Its last layer is linear, so it is applied after pooling, to 32 tokens and not 256."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        wide, width = config.projector, config.decoder.width
        self.hidden = nn.Sequential(
            nn.Linear(config.features, wide), nn.GELU(), nn.Linear(wide, width), nn.GELU()
        )
        self.last = nn.Linear(width, width)


class Aggregation(nn.Module):
    """Equation 5's scores, f_j · q_V / √d, less the last layer's bias, which all patches share."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.query = nn.Linear(config.decoder.width, config.decoder.width, bias=False)

    def forward(self, patches: Tensor, refined: Tensor, last: nn.Linear) -> tuple[Tensor, Tensor]:
        query = self.query(refined) @ last.weight
        return patches, (query[:, None] @ patches.mT)[:, 0] / query.shape[-1] ** 0.5


class FiLM(nn.Module):
    """In `Aggregation`'s place: the instruction reshapes each patch before it is scored."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width = config.decoder.width
        self.modulate = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.score = nn.Linear(width, 1)
        self.positions = nn.Parameter(0.3 * torch.randn(config.grid[0] * config.grid[1], width))

    def forward(self, patches: Tensor, refined: Tensor, last: nn.Linear) -> tuple[Tensor, Tensor]:
        scale, shift = self.modulate(refined)[:, None].chunk(2, dim=-1)
        patches = F.relu(torch.addcmul(shift, patches, 1 + scale))
        return patches + self.positions.to(patches.dtype), self.score(patches)[..., 0]


class Even(nn.Module):
    """In `Aggregation`'s place, where no patch counts for more than another."""

    def forward(self, patches: Tensor, refined: Tensor, last: nn.Linear) -> tuple[Tensor, Tensor]:
        return patches, patches.new_zeros(patches.shape[:2])


class GlobalAttention(nn.Module):
    """Table IV's GlobalMHA: each token is a learned query over the whole frame."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        width, (rows, columns) = config.decoder.width, config.regions
        self.queries = nn.Parameter(torch.randn(rows * columns, width))
        self.attention = nn.MultiheadAttention(width, config.decoder.heads, batch_first=True)

    def forward(self, patches: Tensor) -> Tensor:
        queries = self.queries.expand(len(patches), -1, -1)
        return self.attention(queries, patches, patches, need_weights=False)[0]


def build_aggregation(config: ModelConfig) -> nn.Module:
    if config.compression != "local":
        return Even()
    return FiLM(config) if config.additions.film else Aggregation(config)


def by_region(patches: Tensor, config: ModelConfig) -> Tensor:
    """batch × patches × … to batch × regions × their patches × …, each row by row."""
    (rows, columns), grid = config.regions, config.grid
    blocks = patches.unflatten(1, (rows, grid[0] // rows, columns, grid[1] // columns))
    return blocks.transpose(2, 3).flatten(3, 4).flatten(1, 2)


def pool(patches: Tensor, scores: Tensor, config: ModelConfig) -> Tensor:
    """Equation 5: within each region, the patches' mean under the softmax of their scores."""
    weights = by_region(scores, config).softmax(dim=-1).to(patches.dtype)
    return (weights[..., None] * by_region(patches, config)).sum(dim=2)
