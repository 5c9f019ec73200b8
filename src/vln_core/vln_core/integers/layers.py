"""A linear layer that takes and gives float32, and multiplies in between as integers."""

import math
import threading
from functools import lru_cache

import numba
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from vln_core.frames import Floats
from vln_core.integers import kernels
from vln_core.integers.tile import COLUMNS, ROWS, VNNI
from vln_core.quantised import smoothing

# Each activation is x × sigmoid(x × (a + bx² + cx⁴)). The exact GELU's is a fit, good to 0.00003.
_TANH = math.sqrt(8 / math.pi)
_CURVES = {"none": (1.595016, 0.0740113, -0.000703034), "tanh": (_TANH, 0.044715 * _TANH, 0)}
_SILU = 1, 0, 0
_SHARING = 16  # weights in bytes, to each step
Before = tuple[Floats, Floats, float]  # a curve, a norm and its epsilon

# With OpenMP, numba shares torch's threads. Two pools would each spin while the other worked.
numba.config.THREADING_LAYER_PRIORITY = ["omp", "tbb", "workqueue"]


class IntegerLinear(nn.Module):
    def __init__(
        self, layer: nn.Linear, before: nn.Module | None = None, sizes: Tensor | None = None
    ) -> None:
        """`before` is done to its input: a norm, a GELU or a gated SiLU.

        It works in 16 bits, or in eight if it is given the `sizes` of its inputs. Those are then
        smoothed, and as in QuaRot a rotation spreads the unevenness that is left.
        """
        super().__init__()
        self._inputs, self._outputs = layer.in_features, layer.out_features
        self._before = _described(before)
        self._smoothing: Floats = np.empty(0, np.float32)
        if sizes is not None and VNNI:
            self._smoothing = smoothing(layer, sizes).numpy()
        weight = self._pack(layer.weight, COLUMNS, _described(None), np.reciprocal(self._smoothing))
        self._steps = np.empty((len(weight[0]), 0), np.uint8)
        if len(self._smoothing):
            weight = _unsigned(weight, self._inputs)
        elif sizes is not None:  # it would multiply bytes no faster, so only the weights shrink
            weight, self._steps = _in_bytes(weight)
        self._weight = torch.tensor(weight[0]).numpy(), *weight[1:]  # torch aligns to cache lines
        self._bias = np.zeros_like(self._weight[1])
        if layer.bias is not None:
            self._bias[: self._outputs] = layer.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        packed = self._pack(x, ROWS, self._before, self._smoothing)
        sums = torch.empty(len(packed[1]), len(self._bias)).numpy()
        kernels.multiply(
            packed, self._weight, self._steps, self._bias, sums, torch.get_num_threads()
        )
        sums = sums[: math.prod(x.shape[:-1]), : self._outputs]
        return torch.from_numpy(sums.reshape(*x.shape[:-1], -1))

    def _pack(self, x: Tensor, group: int, before: Before, factors: Floats) -> kernels.Packed:
        _use_threads(torch.get_num_threads(), threading.get_ident())
        rows = x.detach().numpy().reshape(-1, x.shape[-1])
        return kernels.pack(rows, self._inputs, group, *before, factors)


def _described(before: nn.Module | None) -> Before:
    curve, norm = np.empty(0, np.float32), np.empty((0, 0), np.float32)
    if isinstance(before, nn.LayerNorm | nn.RMSNorm):
        return curve, torch.stack(list(before.parameters())).detach().numpy(), before.eps or 0.0
    if before:
        terms = _CURVES[before.approximate] if isinstance(before, nn.GELU) else _SILU
        curve = np.array(terms, np.float32)
    return curve, norm, 0.0


def _unsigned(weight: kernels.Packed, width: int) -> kernels.Packed:
    numbers, scales, excesses = weight
    stretch = np.float32(math.gcd(width, kernels.MIXED))  # of the two rotations together
    return numbers.view(np.uint8) ^ kernels.OFFSET, scales / stretch, 0 * excesses


def _in_bytes(weight: kernels.Packed) -> tuple[kernels.Packed, NDArray[np.uint8]]:
    """Each number as a byte times a step. One step for a whole row would double the error."""
    numbers, scales, _ = weight
    pairs = numbers.shape[1]
    padded = F.pad(torch.from_numpy(numbers), (0, 0, 0, -pairs % _SHARING))
    parts = padded.unflatten(1, (_SHARING, -1))
    steps = (parts.abs().amax(dim=1, keepdim=True) / 127).ceil().clamp(min=1)
    small = (parts / steps).round()
    first, second = (small * steps).flatten(1, 2)[:, :pairs].int().chunk(2, dim=1)
    excesses = (first * second).sum(dim=1).view(-1, 2).sum(dim=1).int().numpy()
    numbers = small.flatten(1, 2)[:, :pairs].char().contiguous().numpy()
    return (numbers, scales, excesses), steps.flatten(1).byte().numpy()


@lru_cache(maxsize=1)
def _use_threads(count: int, _caller: int) -> None:
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # for this thread's calls
    torch.set_num_threads(count)  # numba's first call resets it
