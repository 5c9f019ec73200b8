"""A mission's start and its step with plain tensors in and out, as CUDA graphs and ONNX need."""

import torch
from torch import Tensor, nn

from lightvln_node.model.aggregation import Instruction
from lightvln_node.model.memory import History
from lightvln_node.model.network import LightVLN


class Start(nn.Module):
    def __init__(self, model: LightVLN) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        """The instruction's parts, and then those of an empty history."""
        return *self.model.read(tokens, valid), *self.model.memory.empty(len(tokens))


class Step(nn.Module):
    def __init__(self, model: LightVLN) -> None:
        super().__init__()
        self.model = model

    def forward(self, frames: Tensor, taken: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        """The results, in one tensor so that a GPU is waited for only once, and the new history."""
        split = len(Instruction._fields)
        instruction, history = Instruction(*state[:split]), History(*state[split:])
        action, output, after = self.model(frames, instruction, history, taken)
        logits = output.logits, output.patch_scores, output.word_scores
        scores = (each.float().softmax(dim=-1) for each in logits)
        arrival = self.model.has_arrived(output, history)
        return torch.cat([action[:, None].float(), *scores, arrival], dim=1), *after
