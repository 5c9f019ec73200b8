"""Linear layers in eight bits: int8 on a CPU, and FP8 on a GPU."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, cpu, nn

FORMATS = {"int8": (torch.int8, 127.0), "float8": (torch.float8_e4m3fn, 448.0)}
_TINY = 1e-12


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
    half of that unevenness is moved into the weights.
    """

    scales: Tensor
    smoothing: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, sizes: Tensor, precision: str) -> None:
        super().__init__()
        self.format, self.largest = FORMATS[precision]
        weight = layer.weight.detach().float()
        columns = weight.square().mean(dim=0).sqrt().clamp(min=_TINY)
        smoothing = (columns / sizes.to(weight.device)).sqrt()
        # With AVX2 alone, pairs of products are added in 16 bits, which whole bytes would overflow.
        narrow = precision == "int8" and cpu._is_avx2_supported() and not cpu._is_vnni_supported()
        weight, scales = self._rounded(weight / smoothing, 64.0 if narrow else self.largest)
        self._multiply = _multiplier(weight, narrow)
        bias = torch.zeros_like(scales[:, 0]) if layer.bias is None else layer.bias.detach().float()
        tensors = {"scales": scales[:, 0], "smoothing": smoothing, "bias": bias}
        for name, tensor in tensors.items():
            self.register_buffer(name, tensor)

    def forward(self, x: Tensor) -> Tensor:
        rows, scales = self._rounded(x.flatten(0, -2) * self.smoothing, self.largest)
        sums = self._multiply(rows)
        return (sums * scales * self.scales + self.bias).to(x.dtype).unflatten(0, x.shape[:-1])

    def _rounded(self, rows: Tensor, largest: float) -> tuple[Tensor, Tensor]:
        scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=_TINY) / largest
        rows = rows * scales.reciprocal()
        return (rows.round() if self.format == torch.int8 else rows).to(self.format), scales


def _multiplier(weight: Tensor, narrow: bool) -> Callable[[Tensor], Tensor]:
    """Rows times the weight's transpose."""
    one = torch.ones((), device=weight.device)
    if weight.dtype != torch.int8:
        return lambda rows: torch._scaled_mm(rows, weight.T, one, one, out_dtype=torch.bfloat16)
    if not narrow:
        return partial(torch._int_mm, mat2=weight.T.contiguous())
    # Without VNNI that is a plain loop, fifty times slower than floats. oneDNN wants no sign.
    ops, ones = torch.ops.onednn, torch.ones(len(weight))
    packed = ops.qlinear_prepack(weight, [256, weight.shape[1]]), ones, (0 * ones).long()
    rest: tuple[object, ...] = None, 1.0, 0, torch.float32, "none", [], ""
    return lambda rows: ops.qlinear_pointwise((rows.float() + 128).byte(), 1.0, 128, *packed, *rest)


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
