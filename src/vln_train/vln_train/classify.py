"""A loss that several models use to shape their features."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Classifiers(nn.Linear):
    """One linear classifier for each column of the labels. It gives each one's cross-entropy."""

    def __init__(self, width: int, classes: Sequence[int]) -> None:
        super().__init__(width, sum(classes))
        self.classes = list(classes)

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:  # type: ignore[override]
        # Classes go down the rows: softmax is much faster across a long last dimension.
        guesses = (
            super().forward(features).flatten(0, -2).T.float()[None].split(self.classes, dim=1)
        )
        return torch.stack(list(map(F.cross_entropy, guesses, labels.flatten(0, -2).T[:, None])))
