"""LightVLN's losses: the paper's cross-entropy on actions, and the optional ones on labels."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.model.network import LightVLN, Output
from vln_train.lightvln.batches import Batch
from vln_train.lightvln.recipe import Losses


class Objective(nn.Module):
    def __init__(self, model: LightVLN, weights: Losses) -> None:
        super().__init__()
        self.model, self.weights = model, weights
        self.heads = nn.Linear(model.config.decoder.width, 3)  # checkpoints leave it out

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        tensor = partial(torch.as_tensor, device=self.model.act.device)
        output = self.predict(batch)
        count, sights, advised = len(batch), batch.sights, tensor(batch.advised)
        losses = {}
        if self.weights.leg:
            losses["leg"] = leg_loss(output.word_scores, tensor(batch.leg_words))
        if self.weights.mask:
            mask = tensor(sights.mask[:count])
            losses["mask"] = F.binary_cross_entropy_with_logits(output.patch_scores.float(), mask)
        if self.weights.target:
            guesses = self.heads(output.hidden)
            losses["target"] = target_loss(guesses, tensor(sights.target[:count]))
        action = F.cross_entropy(output.logits, advised)
        total = action + sum(getattr(self.weights, name) * loss for name, loss in losses.items())
        accuracy = (output.logits.argmax(dim=-1) == advised).float().mean()
        return {"loss": total, "action": action, "accuracy": accuracy, **losses}

    def predict(self, batch: Batch) -> Output:
        """Each sample's output, given the actions really taken."""
        model, count = self.model, len(batch)
        tensor = partial(torch.as_tensor, device=model.act.device)
        frames = tensor(batch.sights.frame)
        if model.encoder.training:
            features = model.see(frames)
        else:  # in pieces, which stay in the cache and come in few shapes
            features = torch.cat([model.see(piece) for piece in frames.split(32)])
        flight, step = tensor(batch.places).T
        taken = tensor(batch.taken)
        if not model.config.memory:
            history = model.memory.empty(count)
        else:
            if batch.summaries is not None:
                summaries = tensor(batch.summaries).float()
            else:
                fresh = model.memory.tokenizer(features)
                summaries = fresh.new_zeros(*taken.shape, fresh.shape[-1])
                summaries[flight, step] = fresh
            history = model.memory.recall(summaries, taken, flight[:count], step[:count])
        read = model.read(tensor(batch.tokens), tensor(batch.valid))
        instruction = read.rows(flight[:count])
        return model.decide(features[:count], instruction, history)


def leg_loss(scores: Tensor, words: Tensor) -> Tensor:
    """Cross-entropy against attention spread evenly over the landmark's words."""
    chances = scores.float().log_softmax(dim=-1).masked_fill(~words, 0)
    share = words.sum(dim=-1).clamp(min=1)
    return (-chances.sum(dim=-1) / share - share.log()).mean()


def target_loss(guesses: Tensor, facts: Tensor) -> Tensor:
    visible = facts[:, 0]
    errors = F.smooth_l1_loss(guesses[:, 1:].float(), facts[:, 1:], reduction="none", beta=0.1)
    seen = F.binary_cross_entropy_with_logits(guesses[:, 0].float(), visible)
    return seen + (errors.sum(dim=1) * visible).mean()
