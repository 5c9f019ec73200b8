"""What each stage trains, and how fast: sections III-E and IV-A of the paper."""

from typing import get_args

from lightvln_node.model.network import LightVLN
from lightvln_node.model.tuned import blocks
from vln_core import runtime
from vln_train.lightvln.recipe import Group, LightVLNStage, StageName
from vln_train.recipe import Lora
from vln_train.tuning import add_lora

_MEMBERS: dict[Group, tuple[str, ...]] = {
    "encoder": ("encoder.",),
    "projector": ("projector.",),
    "tokenizer": ("memory.tokenizer.",),
    "memory": ("memory.projector.", "memory.bos"),
    "conditioning": ("conditioning.",),
    "aggregation": ("aggregation.", "gathering."),
    "words": ("embedding.", "reader."),
    "decoder": ("decoder.", "gate"),
    "action": ("act", "head."),
    "arrival": ("arrival.",),
}
TRAINED: dict[StageName, set[Group]] = {
    "grounding": {"encoder", "projector", "words", "aggregation"},
    "reading": {"projector", "words", "conditioning", "aggregation"},
    "base": {"encoder", "projector", "words", "aggregation", "decoder", "action"},
    "stage1": {"tokenizer", "memory"},
    "stage2": set(get_args(Group)) - {"encoder", "tokenizer"},
    "dagger": set(get_args(Group)),
    "arrival": {"arrival"},
}
PAPER_RATES: dict[Group, float] = {
    **dict.fromkeys(get_args(Group), 2e-4),
    "tokenizer": 1e-4,
    "projector": 1e-4,
    "memory": 5e-5,
}


def group_of(name: str) -> Group:
    return next(group for group, prefixes in _MEMBERS.items() if name.startswith(prefixes))


def unfreeze(model: LightVLN, stage: LightVLNStage, lora: Lora) -> None:
    """Leave trainable just what the stage trains. Pretrained weights stay frozen in every stage."""
    groups = {group for group in TRAINED[stage.name] if _rates(stage)[group]}
    if model.config.towers:
        groups.discard("encoder")
    for name, parameter in model.named_parameters():
        parameter.requires_grad_(group_of(name) in groups)
    if model.config.decoder.pretrained and "decoder" in groups:
        add_lora(model.decoder, lora, ["qkv", "out", "gate_up", "down"])
    if model.config.decoder.pretrained:
        model.embedding.requires_grad_(False)
    model.gate_stays_closed = not (model.gate is None or "decoder" in groups or model.gate.any())
    model.train()
    model.encoder.train("encoder" in groups)  # batch statistics freeze with the weights
    if runtime.is_large(model) and runtime.compiles_for(model.act.device):
        for block in blocks(model).values():
            block.compile(dynamic=True)


def rate_of(name: str, stage: LightVLNStage) -> float:
    """For a parameter's name within an objective. The losses' own heads learn fastest."""
    rates = _rates(stage)
    inside = name.removeprefix("model.")
    return max(rates.values()) if inside == name else rates[group_of(inside)]


def _rates(stage: LightVLNStage) -> dict[Group, float]:
    return (dict.fromkeys(PAPER_RATES, stage.rate) if stage.rate else PAPER_RATES) | stage.rates
