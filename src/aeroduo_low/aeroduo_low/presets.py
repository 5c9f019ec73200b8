"""The `nano` detector's configuration and checkpoints."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt
from tokenizers import Encoding

from vln_core import language
from vln_core.checkpoint import Checkpoint
from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.view import View

LONGEST_PROMPT = 64


class SpotterConfig(Config):
    view: View = View(width=192, height=96, crop=True)
    convolutions: tuple[PositiveInt, PositiveInt, PositiveInt] = (16, 32, 64)
    vocabulary: PositiveInt = 256

    @property
    def grid(self) -> tuple[int, int]:
        return self.view.height // 12, self.view.width // 12


class SpotterCheckpoint(Checkpoint[SpotterConfig]):
    NAME, CONFIG = "detector", SpotterConfig
    NANO = Path(__file__).parent / "weights" / "detector"
    FINAL_STAGES = ("spotting",)

    def encode(self, prompt: str) -> Encoding:
        """One unknown word passes as a kind that it has never seen: then the colour decides."""
        encoding = language.encode(self.tokenizer, prompt, LONGEST_PROMPT, strict=False)
        unknown = encoding.tokens.count(language.UNKNOWN)
        if unknown > 1 or unknown == len(encoding):
            raise InputError(
                f"the nano detector cannot look for '{prompt[:80]}'; "
                "name a colour and a kind, as in 'the red truck beside the blue dome'"
            )
        return encoding

    def build(self) -> Any:
        from aeroduo_low.spotter import SpotterNetwork

        return SpotterNetwork(self.config)
