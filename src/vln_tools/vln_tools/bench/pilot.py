"""One forward pass of Pilot-LLM, from a map's bytes to its logits, beside stock Qwen2-VL."""

from statistics import median
from typing import Any

import torch
import transformers

from aeroduo_high.pilot_llm import PilotLLM
from aeroduo_high.presets import PilotConfig
from vln_core import runtime
from vln_tools.bench.rows import Row, row, timed
from vln_tools.bench.stock import random_weights

TOKENS = 120
# Qwen2-VL-2B's sizes, so that nothing need be downloaded.
PAPER = PilotConfig(
    pretrained="Qwen/Qwen2-VL-2B-Instruct",
    qwen={
        "vision_config": {"hidden_size": 1536},
        "text_config": {
            "hidden_size": 1536, "intermediate_size": 8960, "num_hidden_layers": 28,
            "num_attention_heads": 12, "num_key_value_heads": 2, "vocab_size": 151936,
            "rope_parameters": {
                "rope_type": "default", "rope_theta": 1e6, "mrope_section": [16, 24, 24],
            },
        },
    },
)  # fmt: skip


def rows(device: str, config: PilotConfig = PAPER) -> list[Row]:
    model = random_weights(PilotLLM, config)
    chosen, dtype = model.tune(device)
    sheet = torch.randint(256, (1, config.size, config.size, 4), dtype=torch.uint8)
    tokens = torch.full((1, TOKENS), 2, device=chosen)

    @torch.inference_mode()
    def ours() -> Any:
        seen = model.see(sheet.to(chosen))
        return model(seen, 0 * tokens[:, 0], tokens, None, None, None).logits.cpu()

    seconds, peak = timed(ours), runtime.peak_gb()
    peer = median(timed(_stock(config, model.side, chosen, dtype)))
    return [row("pilot-gpu", seconds, peer, "stock Qwen2-VL, eager") | {"peak_gb": peak}]


def _stock(config: PilotConfig, side: int, device: torch.device, dtype: torch.dtype) -> Any:
    """On a sequence as long as ours. It is spared the language head, and preparing the picture."""
    shape = transformers.Qwen2VLConfig(**config.qwen | {"image_token_id": 3})
    model = random_weights(transformers.Qwen2VLModel, shape).to(device, dtype).eval()
    vision, tokens = shape.vision_config, torch.tensor([[3] * side**2 + [2] * (TOKENS + side**2)])
    patches = side * vision.spatial_merge_size
    given = {
        "input_ids": tokens,
        "mm_token_type_ids": (tokens == 3).int(),
        "pixel_values": torch.randn(
            patches**2, 3 * vision.temporal_patch_size * vision.patch_size**2
        ),
        "image_grid_thw": torch.tensor([[1, patches, patches]]),
    }
    given = {name: tensor.to(device) for name, tensor in given.items()}
    return torch.inference_mode()(
        lambda: model(**given, use_cache=False).last_hidden_state[0, -1].cpu()
    )
