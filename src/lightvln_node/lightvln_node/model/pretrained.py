"""Fills the towers and the decoder from weights in others' layouts."""

import math
from collections.abc import Mapping

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from lightvln_node.model.encoders import Tower
from lightvln_node.model.network import LightVLN
from lightvln_node.presets import DecoderConfig, TowerConfig
from vln_core.checkpoint import WEIGHTS, fetch

Weights = Mapping[str, Tensor]

# Each of our modules, and the published ones whose rows it stacks.
_BLOCKS = {
    "dinov2": {
        "norm1": ["norm1"],
        "qkv": [f"attention.attention.{part}" for part in ("query", "key", "value")],
        "out": ["attention.output.dense"],
        "norm2": ["norm2"],
        "up": ["mlp.fc1"],
        "down": ["mlp.fc2"],
    },
    "siglip": {
        "norm1": ["layer_norm1"],
        "qkv": [f"self_attn.{part}_proj" for part in "qkv"],
        "out": ["self_attn.out_proj"],
        "norm2": ["layer_norm2"],
        "up": ["mlp.fc1"],
        "down": ["mlp.fc2"],
    },
    "timm": {
        "norm1": ["norm1"],
        "qkv": ["attn.qkv"],
        "out": ["attn.proj"],
        "norm2": ["norm2"],
        "up": ["mlp.fc1"],
        "down": ["mlp.fc2"],
    },
    "decoder": {
        "norm1": ["input_layernorm"],
        "qkv": [f"self_attn.{part}_proj" for part in "qkv"],
        "out": ["self_attn.o_proj"],
        "norm2": ["post_attention_layernorm"],
        "gate_up": ["mlp.gate_proj", "mlp.up_proj"],
        "down": ["mlp.down_proj"],
    },
}
_LAYER_SCALES = {"dinov2": "layer_scale{}.lambda1", "timm": "ls{}.scale_factor"}


def load_pretrained(model: LightVLN) -> None:
    for config, tower in zip(model.config.towers, model.encoder.children(), strict=False):
        assert isinstance(tower, Tower)
        load_tower(tower, config, load_file(fetch(config.pretrained, WEIGHTS) / WEIGHTS))
    if name := model.config.decoder.pretrained:
        load_decoder(model, load_file(fetch(name, WEIGHTS) / WEIGHTS))


def load_tower(tower: Tower, config: TowerConfig, published: Weights) -> None:
    if config.family == "dinov2":
        embed, layers = "embeddings.patch_embeddings.projection", "encoder.layer"
        first, positions = published["embeddings.position_embeddings"][0].tensor_split([1])
        registers = published.get("embeddings.register_tokens", first[None, :0])[0]
        prefix = torch.cat([published["embeddings.cls_token"][0] + first, registers])
    else:
        published = {name.removeprefix("vision_model."): t for name, t in published.items()}
        embed, layers = "embeddings.patch_embedding", "encoder.layers"
        positions = published["embeddings.position_embedding.weight"]
        prefix = positions[:0]

    side = math.isqrt(len(positions))
    planes = positions.float().T.reshape(1, -1, side, side)
    # transformers antialiases only for the DINOv2 that has registers.
    planes = F.interpolate(planes, tower.own_grid, mode="bicubic", antialias=config.prefix > 1)
    ours = {
        "embed.weight": published[f"{embed}.weight"].permute(0, 2, 3, 1).flatten(1),
        "embed.bias": published[f"{embed}.bias"],
        "positions": planes[0].flatten(1).T,
        "prefix": prefix,
    }
    tower.load_state_dict(ours | tower_blocks(published, layers, config.family, config))


def tower_blocks(
    published: Weights, layers: str, layout: str, config: TowerConfig
) -> dict[str, Tensor]:
    ours: dict[str, Tensor] = {}
    for index in range(config.layers):
        block = _block(published, f"{layers}.{index}", layout)
        for name, number in [("out", 1), ("down", 2)] * (config.family == "dinov2"):
            scale = published[f"{layers}.{index}.{_LAYER_SCALES[layout].format(number)}"].float()
            block[f"{name}.weight"] = block[f"{name}.weight"] * scale[:, None]
            block[f"{name}.bias"] = block[f"{name}.bias"] * scale
        ours |= {f"blocks.{index}.{name}": tensor for name, tensor in block.items()}
    return ours


def load_decoder(model: LightVLN, published: Weights) -> None:
    published = {name.removeprefix("model."): tensor for name, tensor in published.items()}
    model.decoder.load_state_dict(decoder_tensors(published, "", model.config.decoder))
    model.embedding.load_state_dict({"weight": published["embed_tokens.weight"]})


def decoder_tensors(published: Weights, root: str, config: DecoderConfig) -> dict[str, Tensor]:
    ours = {"norm.weight": published[f"{root}norm.weight"]}
    for index in range(config.layers):
        block = _block(published, f"{root}layers.{index}", "decoder", config.qkv_bias)
        ours |= {f"layers.{index}.{name}": tensor for name, tensor in block.items()}
    return ours


def _block(published: Weights, layer: str, layout: str, qkv_bias: bool = True) -> dict[str, Tensor]:
    return {
        f"{ours}.{kind}": torch.cat([published[f"{layer}.{part}.{kind}"] for part in parts])
        for ours, parts in _BLOCKS[layout].items()
        for kind in ("weight", "bias")
        if kind == "weight" or layout != "decoder" or (ours == "qkv" and qkv_bias)
    }
