"""Pilot-LLM's configuration, its presets and its checkpoints."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from vln_core.checkpoint import Checkpoint
from vln_core.config import Config


class PilotConfig(Config):
    pretrained: str | None = None
    qwen: dict[str, Any] = {}
    """transformers' Qwen2VLConfig. For a pretrained model, it is read from there."""
    size: PositiveInt = 784
    """The map is padded to a square, and resized to this many pixels."""
    resolution: PositiveInt = 784
    """Of the probability and depth maps."""
    max_tokens: PositiveInt = 512
    detail: bool = False
    """An addition: a small convolutional decoder that also sees heights and the stated bearing."""
    released: bool = False
    """As AeroDuo released it: its prompt, a query per cell, plain positions, no heading head."""
    opening: list[int] = []
    """Tokens that come before the map's."""


PRESETS = {
    "nano": PilotConfig(
        qwen={
            "vision_config": {
                "depth": 1, "embed_dim": 32, "hidden_size": 64, "mlp_ratio": 2, "num_heads": 1,
                "patch_size": 20, "temporal_patch_size": 1,
            },
            "text_config": {
                "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2,
                "num_attention_heads": 2, "num_key_value_heads": 2, "initializer_range": 0.1,
                "bos_token_id": 1, "eos_token_id": 1,
                "rope_parameters": {
                    "rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 6, 6],
                },
            },
        },
        size=320,
        resolution=40,
        max_tokens=96,
        detail=True,
    ),
    "paper": PilotConfig(pretrained="Qwen/Qwen2-VL-2B-Instruct"),
}  # fmt: skip


class PilotCheckpoint(Checkpoint[PilotConfig]):
    NAME, CONFIG = "pilot", PilotConfig
    NANO = Path(__file__).parent / "weights" / "pilot"
    FINAL_STAGES = ("finetune",)

    def build(self) -> Any:
        from aeroduo_high.pilot_llm import PilotLLM

        return PilotLLM(self.config)
