"""Linear layers in eight bits: int8 on a CPU, and FP8 on a GPU."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, cpu, nn

FORMATS = {"int8": 127, "float8": 448}  # and the largest number in each
_TINY = 1e-12
_MIXED = 16  # inputs in each rotation
_NARROW = 26  # a root mean square of weights at which AVX2's overflows cost less than rounding
_POINTWISE = [1, 1], [0, 0], [1, 1], 1  # stride, padding, dilation and groups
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


def is_narrow(precision: str) -> bool:
    """With AVX2 alone, pairs of products are added in 16 bits, which whole bytes would overflow."""
    return precision == "int8" and cpu._is_avx2_supported() and not cpu._is_vnni_supported()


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
        self.largest, narrow = FORMATS[precision], is_narrow(precision)
        self._group = math.gcd(layer.in_features, _MIXED) if precision == "int8" else 1
        weight = layer.weight.detach().float()
        columns = weight.square().mean(dim=0).sqrt().clamp(min=_TINY)
        smoothing = (columns / sizes.to(weight.device)).sqrt()
        weight, scales = self._scaled(weight / smoothing, self.largest)
        if narrow:
            excess = (weight.square().mean(dim=1, keepdim=True).sqrt() / _NARROW).clamp(min=1)
            weight, scales = weight / excess, scales * excess
        product = _float8 if precision == "float8" else _unsigned if narrow else _int8
        self._multiply = product(weight)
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


def _unsigned(weight: Tensor) -> Product:
    """Without VNNI, `_int_mm` is fifty times slower than floats. oneDNN's own wants no sign."""
    ones, zeros = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.long)
    kernel, example = weight.round().char()[..., None, None], [1, weight.shape[1], 1, 256]
    packed = torch.ops.onednn.qconv_prepack(kernel, ones, 1.0, 128, *_POINTWISE, example)
    return lambda rows: torch.ops.vln.unsigned_product((rows + 128.5).byte(), packed, ones, zeros)


def _unsigned_product(rows: Tensor, *weights: Tensor) -> Tensor:
    """As a 1 × 1 convolution, whose kernel is a quarter faster than the linear layer's."""
    sums = torch.ops.onednn.qconv2d_pointwise(
        rows[None, None].permute(0, 3, 1, 2), 1.0, 128, *weights, None, *_POINTWISE,
        1.0, 0, torch.float32, "none", [], "",
    )  # fmt: skip
    return sums.permute(0, 2, 3, 1)[0, 0]


# An operator of our own, because the compiler takes oneDNN's only with constant weights.
_OPERATORS = torch.library.Library("vln", "DEF")
_OPERATORS.define(
    "unsigned_product(Tensor rows, Tensor packed, Tensor ones, Tensor zeros) -> Tensor"
)
_OPERATORS.impl("unsigned_product", _unsigned_product, "CompositeExplicitAutograd")
torch.library.register_fake(
    "vln::unsigned_product", lambda rows, _, ones, __: ones.new_empty(rows.shape[0], len(ones))
)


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
