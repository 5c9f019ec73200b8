"""Eight bits: what is measured for them, and linear layers in FP8 for a GPU."""

import torch
from torch import Tensor, nn

FORMATS = "int8", "float8"
_TINY = 1e-12


def smoothing(layer: nn.Linear, sizes: Tensor) -> Tensor:
    """A factor for each input. A few are far larger than the rest, and would leave those no bits.

    As in SmoothQuant, half of that unevenness is moved into the weights.
    """
    columns = layer.weight.detach().float().square().mean(dim=0).sqrt().clamp(min=_TINY)
    return (columns / sizes.to(columns.device)).sqrt()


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


class Float8Linear(nn.Module):
    """Each token and each row of weights has a scale of its own."""

    def __init__(self, layer: nn.Linear, sizes: Tensor) -> None:
        super().__init__()
        self._smoothing, self._one = smoothing(layer, sizes), layer.weight.new_ones(())
        self._weight, self._scales = _scaled(layer.weight.detach() / self._smoothing)
        self._bias = 0 if layer.bias is None else layer.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        rows, scales = _scaled(x.flatten(0, -2) * self._smoothing)
        one = self._one
        sums = torch._scaled_mm(rows, self._weight.T, one, one, out_dtype=torch.bfloat16)
        return (sums * scales * self._scales.T + self._bias).to(x.dtype).unflatten(0, x.shape[:-1])


def _scaled(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=_TINY) / 448
    return (rows / scales).to(torch.float8_e4m3fn), scales
