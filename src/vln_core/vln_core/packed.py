"""Layers for inference on a CPU, whose weights are laid out for oneDNN once and not per call."""

import torch
from torch import Tensor, nn

from vln_core.layers import Convolution

_ops = torch.ops.mkldnn


class PackedLinear(nn.Module):
    """A linear layer, and perhaps the GELU after it."""

    def __init__(self, layer: nn.Linear, gelu: nn.GELU | None = None) -> None:
        super().__init__()
        self._weight = _ops._reorder_linear_weight(layer.weight.detach(), 256)
        self._bias = None if layer.bias is None else layer.bias.detach()
        self._after = ("gelu", (), gelu.approximate) if gelu else ("none", (), "")

    def forward(self, x: Tensor) -> Tensor:
        return _ops._linear_pointwise(x, self._weight, self._bias, *self._after)


class PackedConvolution(nn.Module):
    """In float32, with its normalisation and rectifier folded in."""

    def __init__(self, layer: Convolution) -> None:
        super().__init__()
        norm = layer.norm
        assert norm.running_mean is not None and norm.running_var is not None
        statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        kernel, bias = nn.utils.fuse_conv_bn_weights(layer.kernel, None, *statistics)
        self._kernel, self._bias, self._size = kernel.detach(), bias.detach(), torch.Size()
        self._geometry = (1, 1), (layer.stride,) * 2, (1, 1), 1  # padding, stride, dilation, groups

    def forward(self, x: Tensor) -> Tensor:
        if x.shape != self._size:  # it may want another layout, which every call would make anew
            plain, self._size = self._kernel.to_dense(), x.shape
            self._kernel = _ops._reorder_convolution_weight(plain, *self._geometry, x.shape)
        weights = self._kernel, self._bias
        return _ops._convolution_pointwise(x, *weights, *self._geometry, "relu", [], "")


class SteppedLSTM(nn.Module):
    """An LSTM for one step at a time, for which oneDNN would lay out its weights each time."""

    def __init__(self, layer: nn.LSTM) -> None:
        super().__init__()
        self._weights = [weight.detach() for weight in layer.parameters()]

    def forward(self, x: Tensor, state: tuple[Tensor, ...]) -> tuple[Tensor, tuple[Tensor, ...]]:
        output, cell = torch.lstm_cell(x[:, 0], [part[0] for part in state], *self._weights)
        return output[:, None], (output[None], cell[None])
