"""LightVLN's checkpoints. Opening one is quick and needs no torch; `model()` loads the weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tokenizers import Encoding, Tokenizer

from lightvln_node import language
from lightvln_node.presets import ModelConfig
from vln_core import checkpoint
from vln_core.config import Config
from vln_core.errors import InputError

if TYPE_CHECKING:
    from lightvln_node.model.network import LightVLN

SHIPPED = {"nano": Path(__file__).parent / "weights" / "nano"}


class Training(Config):
    """One finished stage of training."""

    stage: str
    steps: int
    samples: int
    data: str
    recipe: dict[str, Any]

    @property
    def trains_head(self) -> bool:
        return self.steps > 0 and self.stage in ("base", "stage2", "dagger")


class Card(Config):
    version: Literal[1]
    model: ModelConfig
    training: tuple[Training, ...] = ()


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    card: Card
    tokenizer: Tokenizer

    @classmethod
    def open(cls, name: str) -> "Checkpoint":
        folder = checkpoint.locate(str(SHIPPED.get(name, name)))
        card, tokenizer = Card.read(folder / checkpoint.CARD), checkpoint.read_tokenizer(folder)
        if tokenizer.get_vocab_size() > card.model.decoder.vocabulary:
            raise InputError(f"checkpoint {folder}: the tokenizer has more words than the model")
        return cls(folder, card, tokenizer)

    @classmethod
    def open_trained(cls, name: str) -> "Checkpoint":
        opened = cls.open(name)
        if not any(done.trains_head for done in opened.card.training):
            raise InputError(
                f"checkpoint {opened.folder} has an untrained action head, whose actions would be "
                "random; train it with `vln train lightvln`"
            )
        return opened

    def encode(self, instruction: str) -> Encoding:
        return language.encode(self.tokenizer, instruction, self.card.model.max_tokens)

    def model(self) -> "LightVLN":
        from lightvln_node.model.network import LightVLN
        from vln_core.runtime import uninitialised

        with uninitialised():
            model = LightVLN(self.card.model)
        checkpoint.load_weights(model, self.folder)
        return model.eval()
