"""Making a model fast for inference, by swapping its layers for others that compute the same."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from lightvln_node.model.decoder import Layer
from lightvln_node.model.encoders import Block
from lightvln_node.model.network import LightVLN
from vln_core import runtime
from vln_core.layers import Convolution
from vln_core.packed import ConvolvedLinear, PackedConvolution, PackedLinear, SteppedLSTM
from vln_core.quantised import FORMATS, QuantisedLinear, RoughGELU

_HEADS = "head.", "arrival."
_FUSED_MULTIPLY_ADD = {"cpp.enable_floating_point_contract_flag": "fast"}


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
    eight = heavy_layers(model) if precision in FORMATS else {}
    quantised = {name: QuantisedLinear(eight[name], sizes[name], precision) for name in eight}
    set_precision(model, dtype)
    for name, layer in quantised.items():
        model.set_submodule(name, layer)
    if device.type == "cpu" and torch.backends.mkldnn.is_available():
        _pack(model, dtype, large)
    # Uncompiled, quantising each layer's input takes as long as the eight bits save.
    worth_it = bool(quantised) or (runtime.compiles_for(device) and dtype != torch.float32)
    if compiled := large and worth_it:
        # Alike blocks share one compilation, of seconds, where the whole would take minutes.
        for block in blocks(model).values():
            if isinstance(block.down, PackedLinear | ConvolvedLinear):
                continue
            if precision == "int8" and isinstance(block, Block):
                block.add_module("gelu", RoughGELU())
            block.compile(dynamic=isinstance(block, Layer), options=_FUSED_MULTIPLY_ADD)
    return compiled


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
                model.set_submodule(name, PackedConvolution.of(layer))
    if not large or (dtype != torch.float32 and not runtime.has_fast_bfloat16(model.act.device)):
        return
    for parent in list(model.modules()):
        sees = isinstance(parent, Block) or parent is model.projector.hidden
        packed = ConvolvedLinear if sees and dtype == torch.float32 else PackedLinear
        if isinstance(parent, Block) and isinstance(parent.up, nn.Linear):
            parent.add_module("up", packed(parent.up, parent.gelu))
            parent.add_module("gelu", nn.Identity())
        if sees or isinstance(parent, Layer):
            for name, layer in list(parent.named_children()):
                if isinstance(layer, nn.Linear):
                    parent.add_module(name, packed(layer))
