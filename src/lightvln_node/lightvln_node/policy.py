"""LightVLN on torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from lightvln_node.model import flat
from lightvln_node.model.aggregation import Instruction
from lightvln_node.model.network import LightVLN
from lightvln_node.model.tuned import tune
from lightvln_node.stepper import Stepper
from vln_core import runtime
from vln_core.view import Pixels

# On a GPU, instructions are padded to these lengths, so that a few CUDA graphs serve them all.
BUCKETS = 32, 64, 80, 96, 128, 192, 256, 384, 512, 768


class LightVLNPolicy(Stepper):
    def __init__(
        self, model: LightVLN, tokenizer: Tokenizer, device: str = "auto", precision: str = "auto",
        sizes: Mapping[str, Tensor] = {},
    ) -> None:  # fmt: skip
        """The model is changed in place, and is good only for inference afterwards.

        An eight-bit precision needs the `sizes` of each heavy layer's inputs.
        """
        super().__init__(model.config, tokenizer)
        if precision == "auto" and runtime.suits_int16(model, runtime.choose_device(device)):
            precision = "int16"
        self.device, dtype = runtime.place(model, device, precision)
        self._compiled = tune(model, dtype, precision, sizes)
        self.provenance = {"runtime": runtime.describe(self.device, dtype, precision)}
        self._start, self._plain = flat.Start(model), flat.Step(model)
        # Whoever names float32 wants the reference, whose layers can be watched.
        self._graphed = self.device.type == "cuda" and precision != "float32"
        self._graphs: dict[torch.Size, runtime.Step] = {}
        self._warm = False

    def warm_up(self) -> None:
        """Compile, and record each length's graph. After this, nothing is compiled."""
        super().warm_up()
        lengths = {self._padded(length) for length in range(1, self.config.max_tokens + 1)}
        for length in lengths if self._graphed else ():
            self._begin(np.zeros((1, length), np.int64), np.ones((1, length), bool), ())
        self._warm = True

    def _padded(self, tokens: int) -> int:
        if not self._graphed:
            return tokens
        return min(length for length in (*BUCKETS, self.config.max_tokens) if length >= tokens)

    @torch.inference_mode()
    def _begin(self, tokens: NDArray[Any], valid: NDArray[Any], going_on: Sequence[Any]) -> None:
        state = self._start(*(torch.as_tensor(a, device=self.device) for a in (tokens, valid)))
        split = len(Instruction._fields)
        self._instruction, history = state[:split], state[split:]
        self._history = self._carried(history, going_on)
        if self._graphed and tokens.shape not in self._graphs:
            size = (len(tokens), self.view.height, self.view.width, 3)
            frames = torch.zeros(size, dtype=torch.uint8, device=self.device)
            taken = torch.zeros(len(tokens), dtype=torch.long, device=self.device)
            self._graphs[torch.Size(tokens.shape)] = runtime.CudaGraph(
                self._ungraphed, frames, taken, *state
            )
        self._run = self._graphs.get(torch.Size(tokens.shape), self._ungraphed)

    @torch.inference_mode()
    def _step(self, frames: Pixels, taken: NDArray[np.int64]) -> NDArray[np.float32]:
        given = torch.from_numpy(frames), torch.from_numpy(taken)
        results, *self._history = self._run(*given, *self._instruction, *self._history)
        return results.cpu().numpy()

    def _ungraphed(self, frames: Tensor, taken: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        tensors = frames.to(self.device), taken.to(self.device), *state
        if not self._compiled:
            return self._plain(*tensors)
        with runtime.compiling(allowed=not self._warm):
            return self._plain(*tensors)
