"""Writes a tiny MiniVLA in both layouts, built by timm and transformers, and what it gives."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import torch
from safetensors.torch import save_file
from torch import nn
from transformers import Qwen2Config, Qwen2ForCausalLM

sizes = dict(hidden_size=16, intermediate_size=24, num_attention_heads=4, num_key_value_heads=2)
llm = Qwen2ForCausalLM(Qwen2Config(num_hidden_layers=2, vocab_size=512, rope_theta=1e6, **sizes))
for name in "", ".ops", ".ops.misc", ".transforms", ".transforms.functional", ".datasets":
    sys.modules[f"torchvision{name}"] = MagicMock()  # timm imports it, and its models never call it
for name in ".models", ".models.feature_extraction":
    sys.modules[f"torchvision{name}"] = MagicMock()
import timm  # noqa: E402

torch.set_grad_enabled(False)
torch.manual_seed(0)
small = dict(img_size=224, embed_dim=8, depth=3, num_heads=2, mlp_ratio=4, num_classes=0)
towers = nn.ModuleDict(
    {
        "dino_featurizer": timm.create_model("vit_large_patch14_reg4_dinov2", **small),
        "siglip_featurizer": timm.create_model("vit_so400m_patch14_siglip_224", **small),
    }
)
layers = nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 16), nn.GELU(), nn.Linear(16, 16)
projector = nn.ModuleDict({"projector": nn.Sequential(*layers)})
parts = {
    "vision_backbone": towers,
    "projector": projector,
    "llm_backbone": nn.ModuleDict({"llm": llm}),
}
for parameter in nn.ModuleDict(parts).eval().parameters():
    parameter.add_(0.2 * torch.randn_like(parameter))

Path("original/checkpoints").mkdir(parents=True)
torch.save({"model": {n: p.state_dict() for n, p in parts.items()}}, "original/checkpoints/step.pt")
converted = nn.ModuleDict(parts).state_dict()
for old, new in [
    ("dino_featurizer", "featurizer"), ("siglip_featurizer", "fused_featurizer"),
    ("llm_backbone.llm", "language_model"), ("gamma", "scale_factor"),
    ("projector.0", "fc1"), ("projector.2", "fc2"), ("projector.4", "fc3"),
]:  # fmt: skip
    converted = {name.replace(old, new): tensor for name, tensor in converted.items()}
Path("converted").mkdir()
save_file(converted, "converted/model.safetensors")

frames, tokens = torch.randint(256, (1, 224, 224, 3), dtype=torch.uint8), torch.randint(512, (1, 9))
results = {"frames": frames, "tokens": tokens, "hidden": llm.model(tokens).last_hidden_state[:, -1]}
statistics = torch.tensor([[[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], [[0.5] * 3] * 2])
for layout, both in ("original", statistics), ("converted", statistics.bfloat16().float()):
    features = [
        tower.get_intermediate_layers(((frames / 255 - mean) / spread).permute(0, 3, 1, 2), {1})[0]
        for tower, (mean, spread) in zip(towers.values(), both, strict=True)
    ]
    results[layout] = projector.projector(torch.cat(features, dim=2))
save_file({name: t.contiguous() for name, t in results.items()}, "results.safetensors")
