"""LightVLN as a `Policy`, on the tuned path."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from lightvln_node.model.aggregation import Instruction
from lightvln_node.model.decoder import Layer
from lightvln_node.model.encoders import Block
from lightvln_node.model.memory import History
from lightvln_node.model.network import LightVLN
from vln_core import language, runtime
from vln_core.policy import Decision
from vln_core.view import Pixels

BUCKET = 32  # instructions are padded to a multiple of this, so that few CUDA graphs serve them all


class LightVLNPolicy:
    def __init__(
        self, model: LightVLN, tokenizer: Tokenizer, device: str = "auto", precision: str = "auto"
    ) -> None:
        self.model, self.view, self._tokenizer = model, model.config.view, tokenizer
        self.device, dtype = runtime.place(model, device, precision)
        model.eval().to(dtype).head.float()
        native = dtype == torch.bfloat16 and runtime.has_fast_bfloat16(self.device)
        if native and self.device.type == "cpu":
            _pack(model)
        self._graphs: dict[torch.Size, runtime.Step] = {}

    @torch.inference_mode()
    def reset(self, instructions: Sequence[str]) -> None:
        on_gpu = self.device.type == "cuda"
        limit = self.model.config.max_tokens
        encodings = [language.encode(self._tokenizer, text, limit) for text in instructions]
        padded = language.pad(encodings, BUCKET if on_gpu else 1)
        self._instruction = self.model.read(
            *(torch.as_tensor(a, device=self.device) for a in padded)
        )
        self._history: Sequence[Tensor] = self.model.memory.empty(len(instructions))
        shape = self._instruction.valid.shape
        if on_gpu and shape not in self._graphs:  # recorded now, never between two steps
            size = (len(instructions), self.view.height, self.view.width, 3)
            frames = torch.zeros(size, dtype=torch.uint8, device=self.device)
            examples = frames, *self._instruction, *self._history
            self._graphs[shape] = runtime.CudaGraph(self.step, *examples)
        self._run = self._graphs.get(shape, self.step)

    @torch.inference_mode()
    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        batch = torch.from_numpy(np.stack(frames))
        results, *self._history = self._run(batch, *self._instruction, *self._history)
        actions = self.model.actions
        return [
            Decision(actions[int(index)], rest[: len(actions)], rest[len(actions) :])
            for index, *rest in results.tolist()
        ]

    def step(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        """Tensors in and out. All results share one, so that a GPU is waited for only once."""
        split = len(Instruction._fields)
        action, output, history = self.model(
            frames, Instruction(*state[:split]), History(*state[split:])
        )
        scores = output.logits.softmax(dim=-1), output.patch_scores.float().softmax(dim=-1)
        return torch.cat([action[:, None], *scores], dim=1), *history

    def warm_up(self) -> None:
        """Pay for first calls before any mission does."""
        self.reset(["stop"])
        self.act([np.zeros((self.view.height, self.view.width, 3), np.uint8)])


def _pack(model: LightVLN) -> None:
    for block in list(model.modules()):
        if isinstance(block, Block):
            block.add_module("up", runtime.PackedLinear(block.up, block.gelu))
            block.add_module("gelu", nn.Identity())
        if isinstance(block, Block | Layer):
            for name, layer in list(block.named_children()):
                if isinstance(layer, nn.Linear):
                    block.add_module(name, runtime.PackedLinear(layer))
