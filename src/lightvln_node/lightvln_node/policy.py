"""LightVLN as a `Policy`, on the tuned path."""

import math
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
from vln_core.layers import Convolution
from vln_core.packed import PackedConvolution, PackedLinear
from vln_core.policy import Decision
from vln_core.view import Pixels

BUCKET = 32  # instructions are padded to a multiple of this, so that few CUDA graphs serve them all


class LightVLNPolicy:
    def __init__(
        self, model: LightVLN, tokenizer: Tokenizer, device: str = "auto", precision: str = "auto"
    ) -> None:
        """The model is changed in place, and is good only for inference afterwards."""
        self.model, self.view, self._tokenizer = model, model.config.view, tokenizer
        self.device, dtype = runtime.place(model, device, precision)
        model.eval().to(dtype).head.float()
        if self.device.type == "cpu" and torch.backends.mkldnn.is_available():
            _pack(model, dtype)
        self.provenance = {"runtime": runtime.describe(self.device, dtype)}
        self._history: Sequence[Tensor] = ()
        self._graphs: dict[torch.Size, runtime.Step] = {}

    @torch.inference_mode()
    def reset(self, instructions: Sequence[str], going_on: Sequence[int | None] = ()) -> None:
        """`going_on` gives each flight that is under way already its place in the last batch."""
        on_gpu = self.device.type == "cuda"
        encodings = [self.model.config.encode(self._tokenizer, text) for text in instructions]
        self._words = list(map(language.word_numbers, instructions, encodings))
        padded = language.pad(encodings, BUCKET if on_gpu else 1)
        self._instruction = self.model.read(
            *(torch.as_tensor(a, device=self.device) for a in padded)
        )
        history = self.model.memory.empty(len(instructions))
        for row, before in enumerate(going_on):
            for part, old in zip(history, self._history, strict=True) if before is not None else ():
                part[row] = old[before]
        self._history = history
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
        split = 1 + len(actions), 1 + len(actions) + math.prod(self.model.config.grid)
        return [
            Decision(
                actions[int(row[0])], row[1 : split[0]], row[split[0] : split[1]],
                np.bincount(words, row[split[1] :][: len(words)]).astype(np.float32).tolist(),
            )
            for row, words in zip(results.tolist(), self._words, strict=True)
        ]  # fmt: skip

    @torch.inference_mode()
    def follow(self, frame: Pixels, taken: int) -> Decision:
        """Decide for one flight, but remember the action whose id is `taken`."""
        before = History(*(part.clone() for part in self._history))
        [decision], ids = self.act([frame]), [action.id for action in self.model.actions]
        if decision.action.id != taken and taken in ids:
            features = self.model.encoder(torch.tensor(frame[None], device=self.device))
            action = torch.tensor([ids.index(taken)], device=self.device)
            self._history = self.model.remember(before, features, action)
        return decision

    def step(self, frames: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        """Tensors in and out. All results share one, so that a GPU is waited for only once."""
        split = len(Instruction._fields)
        action, output, history = self.model(
            frames, Instruction(*state[:split]), History(*state[split:])
        )
        logits = output.logits, output.patch_scores, output.word_scores
        scores = (each.float().softmax(dim=-1) for each in logits)
        return torch.cat([action[:, None], *scores], dim=1), *history

    def warm_up(self) -> None:
        """Pay for first calls before any mission does."""
        self.reset(["stop"])
        self.act([np.zeros((self.view.height, self.view.width, 3), np.uint8)])


def _pack(model: LightVLN, dtype: torch.dtype) -> None:
    """Swap in packed layers wherever they are faster."""
    half = dtype == torch.bfloat16 and runtime.has_fast_bfloat16(torch.device("cpu"))
    for parent in list(model.modules()):
        if half and isinstance(parent, Block):
            parent.add_module("up", PackedLinear(parent.up, parent.gelu))
            parent.add_module("gelu", nn.Identity())
        for name, layer in list(parent.named_children()):
            if half and isinstance(parent, Block | Layer) and isinstance(layer, nn.Linear):
                parent.add_module(name, PackedLinear(layer))
            elif dtype == torch.float32 and isinstance(layer, Convolution):
                parent.add_module(name, PackedConvolution(layer))
