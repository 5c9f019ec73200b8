"""What each stage trains, and how fast: sections III-E and IV-A of the paper."""

from typing import Any, get_args

import torch
from torch import nn

from lightvln_node.model.network import LightVLN
from vln_train.lightvln.recipe import Group, Lora, Stage, StageName

_MEMBERS: dict[Group, tuple[str, ...]] = {
    "encoder": ("encoder.",),
    "projector": ("projector.",),
    "tokenizer": ("memory.tokenizer.",),
    "memory": ("memory.projector.", "memory.bos"),
    "conditioning": ("conditioning.",),
    "aggregation": ("aggregation.",),
    "words": ("embedding.", "reader."),
    "decoder": ("decoder.",),
    "action": ("act", "head."),
}
TRAINED: dict[StageName, set[Group]] = {
    "grounding": {"encoder", "projector", "words", "aggregation"},
    "reading": {"projector", "words", "conditioning", "aggregation"},
    "base": {"encoder", "projector", "words", "aggregation", "decoder", "action"},
    "stage1": {"tokenizer", "memory"},
    "stage2": set(get_args(Group)) - {"encoder", "tokenizer"},
    "dagger": set(get_args(Group)),
}
PAPER_RATES: dict[Group, float] = {
    **dict.fromkeys(get_args(Group), 2e-4),
    "tokenizer": 1e-4,
    "projector": 1e-4,
    "memory": 5e-5,
}


def group_of(name: str) -> Group:
    return next(group for group, prefixes in _MEMBERS.items() if name.startswith(prefixes))


def unfreeze(model: LightVLN, stage: Stage, lora: Lora) -> None:
    """Leave trainable just what the stage trains. Pretrained weights stay frozen in every stage."""
    groups = {group for group in TRAINED[stage.name] if _rates(stage)[group]}
    if model.config.towers:
        groups.discard("encoder")
    for name, parameter in model.named_parameters():
        parameter.requires_grad_(group_of(name) in groups)
    if model.config.decoder.pretrained and "decoder" in groups:
        from peft import LoraConfig, inject_adapter_in_model

        adapted = ["qkv", "out", "gate_up", "down"]
        config = LoraConfig(
            r=lora.rank, lora_alpha=lora.alpha, lora_dropout=lora.dropout, target_modules=adapted
        )
        inject_adapter_in_model(config, model.decoder)
    if model.config.decoder.pretrained:
        model.embedding.requires_grad_(False)
    model.train()
    model.encoder.train("encoder" in groups)  # batch statistics freeze with the weights


def merge_lora(model: LightVLN) -> None:
    for layer in model.decoder.layers:
        for name, module in layer.named_children():
            if hasattr(module, "lora_A"):
                module.merge()  # type: ignore[operator]
                setattr(layer, name, module.base_layer)


def optimizers(model: LightVLN, heads: nn.Module, stage: Stage) -> list[torch.optim.Optimizer]:
    rates = _rates(stage)
    groups: list[dict[str, Any]] = [{"params": list(heads.parameters()), "lr": max(rates.values())}]
    matrices: list[dict[str, Any]] = []
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad:
            continue
        decay = stage.weight_decay if parameter.ndim > 1 else 0.0
        group = {"params": [parameter], "lr": rates[group_of(name)], "weight_decay": decay}
        is_table = name.endswith(("positions", "embedding.weight", "action.weight"))
        is_hidden = parameter.ndim == 2 and min(parameter.shape) > 16 and not is_table
        (matrices if stage.muon and is_hidden else groups).append(group)
    chosen: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, weight_decay=0, fused=True)]
    if matrices:
        chosen.append(torch.optim.Muon(matrices, adjust_lr_fn="match_rms_adamw"))
    return chosen


def _rates(stage: Stage) -> dict[Group, float]:
    return (dict.fromkeys(PAPER_RATES, stage.rate) if stage.rate else PAPER_RATES) | stage.rates
