"""Choosing what to train with: LoRA adapters, and the optimisers."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from vln_core.runtime import has_fast_bfloat16
from vln_train.recipe import Lora, Stage

_BACKBONES = re.compile(r"\.(blocks|layers)\.\d+\.")
_TABLES = ("positions", "embedding.weight", "embed_tokens.weight", "action.weight", "mask_tokens")


def add_lora(module: nn.Module, lora: Lora, layers: list[str]) -> None:
    """Freeze the module, and give its linear layers of those names trainable adapters."""
    from peft import LoraConfig, inject_adapter_in_model

    settings = {"r": lora.rank, "lora_alpha": lora.alpha, "lora_dropout": lora.dropout}
    inject_adapter_in_model(LoraConfig(target_modules=layers, **settings), module)


def merge_lora(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, module in parent.named_children():
            if hasattr(module, "lora_A"):
                module.merge()  # type: ignore[operator]
                setattr(parent, name, module.base_layer)


@contextmanager
def halved(model: nn.Module) -> Iterator[None]:
    """Hold the frozen backbones' matrices in bfloat16, to spare autocast its copies."""
    weights = [
        (module.weight, module.weight.data.cpu())
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear)
        and not module.weight.requires_grad
        and _BACKBONES.search(name)
    ]
    for weight, _ in weights:
        weight.data = weight.data.bfloat16()
    try:
        yield
    finally:
        for weight, exact in weights:
            weight.data = exact.to(weight.device)


def optimizers(
    objective: nn.Module, stage: Stage, rate_of: Callable[[str], float]
) -> list[torch.optim.Optimizer]:
    """`rate_of` takes a parameter's name within the objective, whose network is `model`."""
    groups: list[dict[str, Any]] = []
    matrices: list[dict[str, Any]] = []
    for name, parameter in objective.named_parameters():
        if not parameter.requires_grad:
            continue
        hidden = name.startswith("model.") and not name.endswith(_TABLES)
        decay = stage.weight_decay if parameter.ndim > 1 and name.startswith("model.") else 0.0
        group = {"params": [parameter], "lr": rate_of(name), "weight_decay": decay}
        is_matrix = parameter.ndim == 2 and min(parameter.shape) > 16
        (matrices if stage.muon and hidden and is_matrix else groups).append(group)
    chosen: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, fused=True)]
    if matrices:
        fast = has_fast_bfloat16(matrices[0]["params"][0].device)
        chosen.append(
            (torch.optim.Muon if fast else _Muon32)(matrices, adjust_lr_fn="match_rms_adamw")
        )
    return chosen


class _Muon32(torch.optim.Muon):
    """Muon always works in bfloat16, which takes seven times as long where it is emulated."""

    class _Unrounded(TorchFunctionMode):
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            return args[0].clone() if func is Tensor.bfloat16 else func(*args, **(kwargs or {}))

    def step(self, closure: Any = None) -> Any:
        with self._Unrounded():
            return super().step(closure)
