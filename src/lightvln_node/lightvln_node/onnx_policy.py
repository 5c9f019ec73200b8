"""An exported LightVLN on ONNX Runtime. It needs no torch."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lightvln_node.checkpoint import START, STEP, LightVLNCheckpoint
from lightvln_node.stepper import Stepper
from vln_core.errors import InputError
from vln_core.view import Pixels

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

HISTORY = "history_tokens", "history_actions", "history_state"
INSTRUCTION = "words", "words_valid", "words_mean", "words_keys"
_TENSORRT, _CUDA, _CPU = (f"{name}ExecutionProvider" for name in ("Tensorrt", "CUDA", "CPU"))


class OnnxPolicy(Stepper):
    def __init__(self, export: LightVLNCheckpoint, device: str = "auto") -> None:
        super().__init__(export.config, export.tokenizer)
        assert export.export
        wanted = {"auto": [_TENSORRT, _CUDA, _CPU], "cuda": [_TENSORRT, _CUDA], "cpu": [_CPU]}
        found = [each for each in wanted[device] if each in onnxruntime.get_available_providers()]
        if not found:
            raise InputError("device 'cuda' was asked for; install onnxruntime's build for the GPU")
        # An engine takes minutes to build, so it is kept with the export.
        tensorrt = {
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(export.folder / "tensorrt"),
            "trt_fp16_enable": export.export.precision == "float16",
            "trt_layer_norm_fp32_fallback": True,
        }
        providers = [(each, tensorrt if each == _TENSORRT else {}) for each in found]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = len(os.sched_getaffinity(0)) if self.config.towers else 1
        try:
            self._first = onnxruntime.InferenceSession(export.folder / START, options, [_CPU])
            self._next = onnxruntime.InferenceSession(export.folder / STEP, options, providers)
        except Exception as error:  # onnxruntime's errors have no common base
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot load the export {export.folder}: {reason}") from None
        where = f"{self._next.get_providers()[0]} × {options.intra_op_num_threads}"
        version = f"onnxruntime {onnxruntime.__version__}"
        self.provenance = {"runtime": f"{where}, {export.export.precision}, {version}"}

    def _padded(self, tokens: int) -> int:
        return self.config.max_tokens

    def _begin(self, tokens: NDArray[Any], valid: NDArray[Any], going_on: Sequence[Any]) -> None:
        rows = zip(tokens[:, None], valid[:, None], strict=True)
        state = _stacked([self._first.run(None, {"tokens": a, "present": b}) for a, b in rows])
        self._instruction = state[: len(INSTRUCTION)]
        self._history = self._carried(state[len(INSTRUCTION) :], going_on)

    def _step(self, frames: Pixels, taken: NDArray[np.int64]) -> NDArray[np.float32]:
        """Its shapes are fixed, so the flights take turns."""
        names = "frame", "taken", *INSTRUCTION, *HISTORY
        arrays: list[Any] = [frames, taken, *self._instruction, *self._history]
        given = dict(zip(names, arrays, strict=True))
        feeds = ({name: a[row, None] for name, a in given.items()} for row in range(len(frames)))
        results, *self._history = _stacked([self._next.run(None, feed) for feed in feeds])
        return results


def _stacked(flights: list[list[NDArray[Any]]]) -> list[NDArray[Any]]:
    return [np.concatenate(parts) for parts in zip(*flights, strict=True)]
