"""Making a model fast for inference, by swapping its layers for others that compute the same."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from lightvln_node.model.decoder import Layer
from lightvln_node.model.encoders import Block
from lightvln_node.model.network import LightVLN
from vln_core import runtime
from vln_core.layers import Convolution
from vln_core.packed import PackedConvolution, PackedLinear, SteppedLSTM
from vln_core.quantised import FORMATS, Float8Linear

_HEADS = "head.", "arrival."
_BEFORE = {"qkv": "norm1", "up": "norm2", "gate_up": "norm2", "down": "activation"}


def blocks(model: LightVLN) -> dict[str, nn.Module]:
    """Nearly all of the work. The decoder's last layer is left out, since it runs only at ACT."""
    found = [
        (name, each) for name, each in model.named_modules() if isinstance(each, Block | Layer)
    ]
    return dict(found[:-1])


def heavy_layers(model: LightVLN) -> dict[str, nn.Linear]:
    """Not those of a tower's first block, which would give half of all the error."""
    return {
        f"{name}.{part}": layer
        for name, block in blocks(model).items()
        for part, layer in block.named_children()
        if isinstance(layer, nn.Linear) and not name.endswith("blocks.0")
    }


def tune(model: LightVLN, dtype: torch.dtype, precision: str, sizes: Mapping[str, Tensor]) -> bool:
    """Returns whether it will be compiled."""
    device, large = model.act.device, runtime.is_large(model)
    eight = list(heavy_layers(model)) if precision in FORMATS else []
    if precision.startswith("int"):
        for name in "encoder", "projector.hidden", "decoder":
            use_integers(model.get_submodule(name), name, {n: sizes[n] for n in eight})
    quantised = {
        name: Float8Linear(layer, sizes[name])
        for name in eight
        if isinstance(layer := model.get_submodule(name), nn.Linear)
    }
    set_precision(model, dtype)
    for name, layer in quantised.items():
        model.set_submodule(name, layer)
    if device.type == "cpu" and torch.backends.mkldnn.is_available():
        _pack(model, dtype, large)
    if device.type == "cpu" and large:
        model.decoder.register_forward_pre_hook(_without_padding)
    if compiled := large and runtime.compiles_for(device) and dtype != torch.float32:
        # Alike blocks share one compilation, of seconds, where the whole would take minutes.
        for block in blocks(model).values():
            block.compile(dynamic=isinstance(block, Layer))
    return compiled


def use_integers(part: nn.Module, prefix: str = "", sizes: Mapping[str, Tensor] = {}) -> None:
    """For all of its linear layers. Those whose inputs' `sizes` are given take eight bits."""
    from vln_core.integers.attention import attend  # numba takes 0.3 s to import
    from vln_core.integers.layers import IntegerLinear
    from vln_core.integers.tile import VNNI

    for path, parent in part.named_modules(prefix=prefix):
        if VNNI and isinstance(parent, Block | Layer):
            parent.attend = attend
        for name, layer in list(parent.named_children()):
            if isinstance(layer, nn.Linear):
                before = None
                if earlier := _BEFORE.get(name):
                    before = parent.get_submodule(earlier)
                    parent.add_module(earlier, nn.Identity())
                parent.add_module(name, IntegerLinear(layer, before, sizes.get(f"{path}.{name}")))


def set_precision(model: LightVLN, dtype: torch.dtype) -> None:
    """The heads, whose near-ties must stay apart, and the pixels' statistics keep float32."""
    for name, parameter in model.eval().requires_grad_(False).named_parameters():
        parameter.data = parameter.data.to(torch.float32 if name.startswith(_HEADS) else dtype)
    for norm in model.modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.to(dtype)


def _pack(model: LightVLN, dtype: torch.dtype, large: bool) -> None:
    if lstm := model.memory.projector.lstm:
        model.memory.projector.add_module("lstm", SteppedLSTM(lstm))
    if dtype == torch.float32:
        for name, layer in list(model.named_modules()):
            if isinstance(layer, Convolution):
                model.set_submodule(name, PackedConvolution(layer))
    if not large or (dtype != torch.float32 and not runtime.has_fast_bfloat16(model.act.device)):
        return
    for parent in list(model.modules()):
        if isinstance(parent, Block) and isinstance(parent.up, nn.Linear):
            parent.add_module("up", PackedLinear(parent.up, parent.activation))
            parent.add_module("activation", nn.Identity())
        if isinstance(parent, Block | Layer) or parent is model.projector.hidden:
            for name, layer in list(parent.named_children()):
                if isinstance(layer, nn.Linear):
                    parent.add_module(name, PackedLinear(layer))


def _without_padding(_decoder: nn.Module, inputs: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    """A CPU needs no fixed shapes, and a young flight's history is mostly empty."""
    sequence, last = inputs
    return sequence[:, : int(last.max()) + 1], last
