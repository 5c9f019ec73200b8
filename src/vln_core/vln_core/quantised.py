"""Linear layers in eight bits: int8 on a CPU that multiplies bytes quickly, and FP8 on a GPU."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

FORMATS = {"int8": 127, "float8": 448}  # and the largest number in each
_TINY = 1e-12
_MIXED = 16  # inputs in each rotation
Product = Callable[[Tensor], Tensor]  # rounds rows, and multiplies them by the weight's transpose


class Spread:
    """As a forward pre-hook: how large each of a layer's inputs is, beside its token's largest."""

    def __init__(self) -> None:
        self._powers: Tensor | float = 0.0

    def __call__(self, _layer: nn.Module, inputs: tuple[Tensor]) -> None:
        sizes = inputs[0].flatten(0, -2).float().abs()
        shares = sizes / sizes.amax(dim=1, keepdim=True).clamp(min=_TINY)
        self._powers += shares.square().square().mean(dim=0)

    def sizes(self) -> Tensor:
        sizes = torch.as_tensor(self._powers).cpu() ** 0.25
        return (sizes / sizes.max().clamp(min=_TINY)).clamp(min=1e-3)


class QuantisedLinear(nn.Module):
    """Each token and each row of weights has a scale of its own.

    A few inputs are far larger than the rest, and would leave those no bits. As in SmoothQuant,
    half of that unevenness is moved into the weights. As in QuaRot, a rotation spreads the rest.
    """

    scales: Tensor
    smoothing: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, sizes: Tensor, precision: str) -> None:
        super().__init__()
        self.largest = FORMATS[precision]
        self._group = math.gcd(layer.in_features, _MIXED) if precision == "int8" else 1
        weight = layer.weight.detach().float()
        columns = weight.square().mean(dim=0).sqrt().clamp(min=_TINY)
        smoothing = (columns / sizes.to(weight.device)).sqrt()
        weight, scales = self._scaled(weight / smoothing, self.largest)
        self._multiply = (_float8 if precision == "float8" else _int8)(weight)
        bias = torch.zeros_like(scales[:, 0]) if layer.bias is None else layer.bias.detach().float()
        tensors = {"scales": scales[:, 0] / self._group, "smoothing": smoothing, "bias": bias}
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)

    def forward(self, x: Tensor) -> Tensor:
        rows, scales = self._scaled(x.flatten(0, -2) * self.smoothing, self.largest)
        sums = self._multiply(rows)
        return (sums * scales * self.scales + self.bias).to(x.dtype).unflatten(0, x.shape[:-1])

    def _scaled(self, rows: Tensor, largest: int) -> tuple[Tensor, Tensor]:
        # Hadamard's transform, across runs of columns so that it compiles to one vector loop.
        parts = list(rows.chunk(self._group, dim=1))
        for _ in range(self._group.bit_length() - 1):
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
            parts = [a + b for a, b in pairs] + [a - b for a, b in pairs]
        rows = torch.cat(parts, dim=1)
        scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / largest
        return rows * scales.reciprocal(), scales


def _float8(weight: Tensor) -> Product:
    one, weight = torch.ones((), device=weight.device), weight.to(torch.float8_e4m3fn)
    return lambda rows: torch._scaled_mm(
        rows.to(weight.dtype), weight.T, one, one, out_dtype=torch.bfloat16
    )


def _int8(weight: Tensor) -> Product:
    columns = weight.round().char().T.contiguous()
    return lambda rows: torch._int_mm(rows.round().char(), columns)


class RoughGELU(nn.Module):
    """Within about 0.001 of either GELU, which eight bits cannot tell, and with no erf or tanh."""

    # Least squares for Φ(x) - ½ on ±3.6, in odd powers from the highest.
    _TERMS = -5.945698e-07, 3.071324e-05, -0.0006687621, 0.008154861, -0.06336677, 0.3970982

    def forward(self, x: Tensor) -> Tensor:
        near = x.float().clamp(-3.6, 3.6)
        square, total = near * near, torch.zeros_like(near)
        for term in self._TERMS:
            total = total * square + term
        return (x * (0.5 + near * total)).to(x.dtype)
