"""Converting the Pilot-LLM that AeroDuo released into a checkpoint."""

import json
from pathlib import Path

import torch
from torch import Tensor

from aeroduo_high.pilot_llm import PilotLLM
from aeroduo_high.presets import PilotConfig
from vln_core import checkpoint
from vln_core.checkpoint import CARD, TOKENIZER, Card, Training
from vln_core.config import Record, read_text
from vln_core.errors import InputError
from vln_core.ledger import Ledger, fill, read_torch_file

STATES = "pytorch_model/mp_rank_00_model_states.pt"
# Qwen2-VL's chat template, up to the user's picture.
OPENING = (
    "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\n<|vision_start|>"
)
_ROOT = "base_model.model."
_THEIRS = {
    "qwen.language_model.": "model.",
    "qwen.visual.": "visual.",
    "mask_tokens": "seg_query",
    "mask_head.": "seg_head.mlp.",
    "depth_head.": "depth_head.mlp.",
}


class _Adapter(Record):
    r: int
    lora_alpha: float


def convert(folder: Path, base: str, out: Path) -> tuple[int, list[str]]:
    """`base` gives the configuration and the tokenizer. Returns the tensors used, and those not."""
    from transformers import Qwen2VLConfig

    adapter, source = _Adapter.read(folder / "adapter_config.json"), folder / STATES
    published = Ledger(read_torch_file(source, "module"), source)
    qwen = checkpoint.fetch(base, CARD, TOKENIZER)
    tokenizer = checkpoint.read_tokenizer(qwen)
    try:
        shape = Qwen2VLConfig(**json.loads(read_text(qwen / CARD)))
    except (ValueError, TypeError) as error:
        raise InputError(f"{qwen / CARD} is not Qwen2-VL's configuration: {error}") from None
    parts = {part: getattr(shape, part).to_dict() for part in ("vision_config", "text_config")}
    side = round(len(published[f"{_ROOT}seg_query"]) ** 0.5)
    size = side * shape.vision_config.patch_size * shape.vision_config.spatial_merge_size
    opening = tokenizer.encode(OPENING, add_special_tokens=False).ids
    config = PilotConfig(
        pretrained=base, qwen=parts, size=size, resolution=size, released=True, opening=opening
    )
    with torch.device("meta"):
        model = PilotLLM(config)
    scale = adapter.lora_alpha / adapter.r
    fill(model, {n: _merged(published, n, scale) for n in model.state_dict()}, source, assign=True)
    unused = published.close(rf"{_ROOT}lm_head\.")  # no words are generated
    done = Training(
        stage="finetune", steps=1, samples=0, data="HaL-13k, by AeroDuo's authors", recipe={}
    )
    card = Card[PilotConfig](version=1, model=config, training=(done,))
    checkpoint.save(out, card, model, tokenizer)
    return len(published) - len(unused), unused


def _merged(published: Ledger, name: str, scale: float) -> Tensor:
    ours = next(filter(name.startswith, _THEIRS))
    name = _ROOT + _THEIRS[ours] + name.removeprefix(ours)
    layer, _, kind = name.rpartition(".")
    if f"{layer}.base_layer.{kind}" not in published:
        return published[name]
    tensor = published[f"{layer}.base_layer.{kind}"]
    if kind != "weight":
        return tensor
    down, up = (published[f"{layer}.lora_{part}.default.weight"].float() for part in "AB")
    return tensor.float().addmm(up, down, alpha=scale)
