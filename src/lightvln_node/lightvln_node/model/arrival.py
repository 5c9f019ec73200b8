"""An addition: how likely it is that a stop here would be at the goal."""

import torch
from torch import Tensor, nn

from lightvln_node.model.memory import History

MATCHES = 8  # the patches that fit the instruction best


def evidence(hidden: Tensor, patch_scores: Tensor, history: History) -> Tensor:
    matches = patch_scores.float().topk(MATCHES).values / 4
    return torch.cat([hidden.float(), matches, history.valid.float().mean(1, keepdim=True)], dim=1)


def build_arrival(width: int) -> nn.Module:
    """From the evidence to a logit."""
    return nn.Sequential(nn.Linear(width + MATCHES + 1, 48), nn.GELU(), nn.Linear(48, 1))
