"""The model's configuration, and its three presets."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from tokenizers import Tokenizer

from lightvln_node.synonyms import Synonyms
from vln_core import language
from vln_core.config import Config
from vln_core.view import View


class TowerConfig(Config):
    family: Literal["dinov2", "siglip"]
    pretrained: str
    width: PositiveInt
    layers: PositiveInt
    """One fewer than the pretrained model has: features come from its last block but one."""
    heads: PositiveInt
    mlp: PositiveInt
    patch: PositiveInt
    prefix: NonNegativeInt = 0
    """Class and register tokens."""
    gelu: Literal["none", "tanh"] = "none"
    rounded: bool = False
    """Its pixels' mean and deviation are rounded to bfloat16, as in the converted MiniVLA."""


class DecoderConfig(Config):
    pretrained: str | None = None
    width: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    kv_heads: PositiveInt
    mlp: PositiveInt
    vocabulary: PositiveInt
    bos: NonNegativeInt
    rope_theta: PositiveFloat = 1e6
    eps: PositiveFloat = 1e-6
    qkv_bias: bool = True
    """True for Qwen2, false for Llama, which are otherwise the same."""


class Additions(Config):
    """Departures from the paper. With all of them off, the model is the paper's."""

    instruction_lstm: bool = False
    """Read the instruction with a bidirectional LSTM."""
    recurrence: bool = False
    """Summarise history with an LSTM in place of the temporal MLP."""
    previous_actions: bool = False
    """Add the action taken to each history token."""
    film: bool = False
    """Scale and shift patches by the instruction, and score them with a head of their own."""
    act_context: bool = False
    """Add the refined instruction, the history summary and the best patches to ACT."""
    dither_guard: bool = False
    """Forbid a fourth action in a row that undoes the one before."""
    shortcut: bool = False
    """The head reads ACT's input, and the decoder's output through a gate that starts closed."""


class ModelConfig(Config):
    view: View = View()
    grid: tuple[PositiveInt, PositiveInt] = (16, 16)
    """Rows and columns of patches."""
    towers: tuple[TowerConfig, ...] = ()
    convolutions: tuple[PositiveInt, PositiveInt, PositiveInt] | None = None
    """Channels of a small trainable encoder, which takes the towers' place."""
    projector: PositiveInt
    decoder: DecoderConfig
    regions: tuple[PositiveInt, PositiveInt] = (4, 8)
    """Their rows and columns. Each gives the decoder one token; as many as patches is dense."""
    compression: Literal["local", "average", "global"] = "local"
    """Equation 5, or table IV's AvgPool or GlobalMHA."""
    guide: Literal["refined", "instruction", "selected"] = "refined"
    """What guides equation 5: equation 4, or table IV's instruction-only or history-selected."""
    history_pooling: Literal["learned", "mean"] = "learned"
    """Equation 1, or table III's MeanPool."""
    history: PositiveInt = 16
    history_heads: PositiveInt = 8
    memory: bool = True
    """False in the single-frame Base policy."""
    lstm: PositiveInt = 128
    max_tokens: PositiveInt = 512
    unknown_words: bool = False
    """It was trained to meet words that its tokenizer lacks, so they are not refused."""
    action_space: Literal["openfly", "aerialvln"] = "openfly"
    additions: Additions = Additions()
    arrival: bool = False
    """It has a head that says how likely a stop is to be at the goal."""
    synonyms: Synonyms | None = None

    def encode(self, tokenizer: Tokenizer, instruction: str) -> language.Tokens:
        strict = not (self.unknown_words or self.synonyms)
        encoding = language.encode(tokenizer, instruction, self.max_tokens, strict)
        return self.synonyms.apply(tokenizer, instruction, encoding) if self.synonyms else encoding

    @property
    def features(self) -> int:
        """The paper's d_r."""
        return self.convolutions[-1] if self.convolutions else sum(t.width for t in self.towers)

    @model_validator(mode="after")
    def _fits_together(self) -> "ModelConfig":
        if bool(self.towers) == bool(self.convolutions):
            raise ValueError("give either towers or convolutions")
        if self.additions.film and self.compression != "local":
            raise ValueError("film scores patches, which only local compression uses")
        if self.grid[0] % self.regions[0] or self.grid[1] % self.regions[1]:
            raise ValueError(f"a grid of {self.grid} does not divide into {self.regions} regions")
        if self.convolutions and (self.view.height, self.view.width) != (
            12 * self.grid[0],
            12 * self.grid[1],
        ):
            raise ValueError("the convolutions need a view of 12 pixels per patch")
        decoder = self.decoder
        if self.features % self.history_heads or decoder.width % decoder.heads:
            raise ValueError("a width does not divide by its number of heads")
        if decoder.heads % decoder.kv_heads or decoder.bos >= decoder.vocabulary:
            raise ValueError("the decoder's kv_heads or bos is out of range")
        return self


PRESETS = {
    "nano": ModelConfig(
        view=View(width=192, height=96, crop=True),
        grid=(8, 16),
        convolutions=(24, 48, 96),
        projector=128,
        decoder=DecoderConfig(
            width=64, layers=2, heads=2, kv_heads=2, mlp=128, vocabulary=512, bos=1, rope_theta=1e4
        ),
        max_tokens=128,
        additions=Additions(**{name: name != "shortcut" for name in Additions.model_fields}),
    ),
    "small": ModelConfig(
        towers=(
            TowerConfig(
                family="dinov2", pretrained="facebook/dinov2-small",
                width=384, layers=11, heads=6, mlp=1536, patch=14, prefix=1,
            ),
            TowerConfig(
                family="siglip", pretrained="google/siglip-base-patch16-224",
                width=768, layers=11, heads=12, mlp=3072, patch=16, gelu="tanh",
            ),
        ),
        projector=2304,
        decoder=DecoderConfig(
            pretrained="HuggingFaceTB/SmolLM2-135M-Instruct",
            width=576, layers=30, heads=9, kv_heads=3, mlp=1536, vocabulary=49152, bos=1,
            rope_theta=1e5, eps=1e-5, qkv_bias=False,
        ),
    ),
    "paper": ModelConfig(
        towers=(
            TowerConfig(
                family="dinov2", pretrained="facebook/dinov2-with-registers-large",
                width=1024, layers=23, heads=16, mlp=4096, patch=14, prefix=5,
            ),
            TowerConfig(
                family="siglip", pretrained="google/siglip-so400m-patch14-224",
                width=1152, layers=26, heads=16, mlp=4304, patch=14,
            ),
        ),
        projector=8704,
        decoder=DecoderConfig(
            pretrained="Qwen/Qwen2.5-0.5B-Instruct",
            width=896, layers=24, heads=14, kv_heads=2, mlp=4864, vocabulary=151936, bos=151643,
        ),
    ),
}  # fmt: skip
