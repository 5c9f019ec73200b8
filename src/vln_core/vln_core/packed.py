"""Layers for inference on a CPU, whose weights are laid out for oneDNN once and not per call."""

import math

import torch
from torch import Tensor, nn

from vln_core.layers import Convolution

After = tuple[str, list[float], str]  # an activation, as oneDNN names it
_ops = torch.ops.mkldnn


class PackedLinear(nn.Module):
    """A linear layer, and perhaps the GELU after it."""

    def __init__(self, layer: nn.Linear, gelu: nn.GELU | None = None) -> None:
        super().__init__()
        self._weight = _ops._reorder_linear_weight(layer.weight.detach(), 256)
        self._bias = None if layer.bias is None else layer.bias.detach()
        self._after = _after(gelu)

    def forward(self, x: Tensor) -> Tensor:
        return _ops._linear_pointwise(x, self._weight, self._bias, *self._after)


class PackedConvolution(nn.Module):
    """In float32."""

    def __init__(
        self, kernel: Tensor, bias: Tensor | None, padding: int, stride: tuple[int, int],
        after: After,
    ) -> None:  # fmt: skip
        super().__init__()
        self._kernel, self._bias = kernel.detach(), None if bias is None else bias.detach()
        self._geometry = (padding, padding), stride, (1, 1), 1  # then dilation, and groups
        self._after, self._size = after, torch.Size()

    @classmethod
    def of(cls, layer: Convolution) -> "PackedConvolution":
        """With its normalisation and rectifier folded in."""
        norm = layer.norm
        assert norm.running_mean is not None and norm.running_var is not None
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        kernel, bias = nn.utils.fuse_conv_bn_weights(layer.kernel, None, *statistics)
        return cls(kernel, bias, 1, (layer.stride, layer.stride), ("relu", [], ""))

    def forward(self, x: Tensor) -> Tensor:
        if x.shape != self._size:  # it may want another layout, which every call would make anew
            plain, self._size = self._kernel.to_dense(), x.shape
            self._kernel = _ops._reorder_convolution_weight(plain, *self._geometry, x.shape)
        weights = self._kernel, self._bias
        return _ops._convolution_pointwise(x, *weights, *self._geometry, *self._after)


class ConvolvedLinear(PackedConvolution):
    """As `PackedLinear`, for inputs that keep their size. With AVX2 it is a quarter faster.

    Each token is a run of a few pixels, since oneDNN's 1 × 1 kernel is very slow at some widths.
    """

    def __init__(self, layer: nn.Linear, gelu: nn.GELU | None = None) -> None:
        run = math.gcd(layer.in_features, 4)
        kernel = layer.weight.unflatten(1, (1, run, -1)).permute(0, 3, 1, 2)
        super().__init__(kernel, layer.bias, 0, (1, run), _after(gelu))

    def forward(self, x: Tensor) -> Tensor:
        if len(x) > 1:
            return torch.cat([self(each) for each in x.split(1)])
        pixels = x.reshape(1, 1, -1, self._kernel.shape[1]).permute(0, 3, 1, 2)
        return super().forward(pixels).permute(0, 2, 3, 1)[:, 0]


class SteppedLSTM(nn.Module):
    """An LSTM for one step at a time, for which oneDNN would lay out its weights each time."""

    def __init__(self, layer: nn.LSTM) -> None:
        super().__init__()
        self._weights = [weight.detach() for weight in layer.parameters()]

    def forward(self, x: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, ...]]:
        output, cell = torch.lstm_cell(x[:, 0], [part[0] for part in state], *self._weights)
        return output[:, None], (output[None], cell[None])


def _after(gelu: nn.GELU | None) -> After:
    return ("gelu", [], gelu.approximate) if gelu else ("none", [], "")
