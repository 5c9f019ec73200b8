"""LightVLN's checkpoints."""

from pathlib import Path
from typing import TYPE_CHECKING

from tokenizers import Encoding

from lightvln_node.presets import ModelConfig
from vln_core.checkpoint import Checkpoint
from vln_core.errors import InputError

if TYPE_CHECKING:
    from lightvln_node.model.network import LightVLN


class LightVLNCheckpoint(Checkpoint[ModelConfig]):
    NAME, CONFIG = "lightvln", ModelConfig
    NANO = Path(__file__).parent / "weights" / "nano"
    FINAL_STAGES = ("base", "stage2", "dagger")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if self.tokenizer.get_vocab_size() > self.config.decoder.vocabulary:
            raise InputError(
                f"checkpoint {self.folder}: the tokenizer has more words than the model"
            )

    def encode(self, instruction: str) -> Encoding:
        return self.config.encode(self.tokenizer, instruction)

    def build(self) -> "LightVLN":
        from lightvln_node.model.network import LightVLN

        return LightVLN(self.config)
