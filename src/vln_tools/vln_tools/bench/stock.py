"""LightVLN's heavy parts as stock transformers modules: a peer to time, and to test against."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

from lightvln_node.model.encoders import STATISTICS, Towers
from lightvln_node.model.network import LightVLN
from lightvln_node.presets import DecoderConfig, ModelConfig, TowerConfig
from vln_core import runtime


@torch.no_grad()
def random_weights(build: Callable[[Any], nn.Module], config: Any) -> Any:
    with runtime.uninitialised():
        model = build(config)
    noise = 0.02 * torch.randn(1_000_003)  # repeated, because drawing a billion takes a while
    for parameter in model.parameters():
        for piece in parameter.view(-1).split(len(noise)):
            piece.copy_(noise[: len(piece)] + (parameter.ndim == 1))
    return model


def stock_tower(config: TowerConfig, layers: int) -> nn.Module:
    shared = {
        "hidden_size": config.width,
        "num_hidden_layers": layers,
        "num_attention_heads": config.heads,
        "patch_size": config.patch,
        "image_size": 224,
    }
    if config.family == "siglip":
        act = "gelu_pytorch_tanh" if config.gelu == "tanh" else "gelu"
        settings = transformers.SiglipVisionConfig(
            intermediate_size=config.mlp, hidden_act=act, **shared
        )
        return transformers.SiglipVisionModel(settings)
    shared["mlp_ratio"] = config.mlp // config.width
    if registers := config.prefix - 1:
        settings = transformers.Dinov2WithRegistersConfig(num_register_tokens=registers, **shared)
        return transformers.Dinov2WithRegistersModel(settings)
    return transformers.Dinov2Model(transformers.Dinov2Config(**shared))


def stock_decoder(config: DecoderConfig) -> nn.Module:
    settings = transformers.AutoConfig.for_model(
        "qwen2" if config.qkv_bias else "llama",
        hidden_size=config.width,
        num_hidden_layers=config.layers,
        num_attention_heads=config.heads,
        num_key_value_heads=config.kv_heads,
        intermediate_size=config.mlp,
        vocab_size=config.vocabulary,
        rms_norm_eps=config.eps,
        rope_parameters={"rope_type": "default", "rope_theta": config.rope_theta},
    )
    return transformers.AutoModel.from_config(settings)


class StockTower(nn.Module):
    def __init__(self, config: TowerConfig, grid: tuple[int, int]) -> None:
        super().__init__()
        self.config, self.grid = config, grid
        self.model = stock_tower(config, config.layers)  # spared the last block, as ours is
        self.register_buffer("statistics", torch.tensor(STATISTICS[config.family]))
        self.model.use_head = False  # type: ignore[assignment]

    def forward(self, frames: Tensor) -> Tensor:
        mean, deviation = self.get_buffer("statistics")
        pixels = ((frames / 255 - mean) / deviation).permute(0, 3, 1, 2).to(self.model.dtype)
        x = self.model(pixels, output_hidden_states=True).hidden_states[-1][:, self.config.prefix :]
        planes = x.mT.unflatten(2, (224 // self.config.patch, -1))
        return F.interpolate(planes, self.grid, mode="bilinear").flatten(2).mT


class StockDecoder(nn.Module):
    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        self.model: Any = stock_decoder(config)

    def forward(self, sequence: Tensor, last: Tensor) -> Tensor:
        if not sequence.is_cuda:  # with no graph to record, it need not compute the padding
            sequence = sequence[:, : int(last.max()) + 1]
        given = sequence.to(self.model.dtype)
        hidden = self.model(inputs_embeds=given, use_cache=False).last_hidden_state
        return hidden[torch.arange(len(last), device=last.device), last]


class StockTokenizer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.seed = nn.Parameter(torch.randn(width))
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)

    def forward(self, features: Tensor) -> Tensor:
        query = self.seed.expand(len(features), 1, -1)
        return self.attention(query, features, features, need_weights=False)[0][:, 0]


def stock_model(config: ModelConfig) -> LightVLN:
    model = LightVLN(config)
    if config.towers:
        model.encoder = Towers(StockTower(tower, config.grid) for tower in config.towers)
    model.decoder = StockDecoder(config.decoder)  # type: ignore[assignment]
    model.memory.tokenizer = StockTokenizer(config.features, config.history_heads)  # type: ignore[assignment]
    return model.eval()
