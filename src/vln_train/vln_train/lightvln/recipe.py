"""A training recipe: the model to start from, and the stages to take it through."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from lightvln_node.presets import PRESETS, ModelConfig
from vln_core.config import Config, read_yaml
from vln_sim.town import FIRST_UNSEEN
from vln_train.loop import Schedule

Group = Literal[
    "encoder", "projector", "tokenizer", "memory", "conditioning", "aggregation", "words",
    "decoder", "action",
]  # fmt: skip
StageName = Literal["grounding", "reading", "base", "stage1", "stage2", "dagger"]


class Losses(Config):
    """Weights of the losses that the paper lacks. They use the simulator's labels."""

    leg: NonNegativeFloat = 0
    """Pulls the history's attention onto the words for the current landmark."""
    mask: NonNegativeFloat = 0
    """Makes the patch scores mark that landmark."""
    target: NonNegativeFloat = 0
    """The landmark's distance, bearing and visibility, from the state at ACT."""


class Stage(Config):
    name: StageName
    epochs: PositiveInt = 1
    steps: PositiveInt | None = None
    """Updates, in place of whole epochs. Stages that make their own data need this."""
    batch: PositiveInt = 256
    """Samples per update over all processes. For DAgger it counts whole flights."""
    micro_batch: PositiveInt = 16
    rate: PositiveFloat | None = None
    """One learning rate for every group, in place of the paper's."""
    rates: dict[Group, NonNegativeFloat] = {}
    """Replaces the learning rates of some groups. Zero freezes a group."""
    muon: bool = False
    """Train the hidden matrices with Muon, in AdamW's place."""
    weight_decay: NonNegativeFloat = 0.01
    schedule: Schedule = Schedule()
    losses: Losses = Losses()
    own_share: float = Field(default=0.7, ge=0, le=1)
    """DAgger: the share of flights that the policy flies itself, once it has warmed up."""

    @model_validator(mode="after")
    def _has_an_end(self) -> "Stage":
        if self.name in ("grounding", "reading", "dagger") and not self.steps:
            raise ValueError(f"a {self.name} stage needs `steps`")
        return self


class Lora(Config):
    rank: PositiveInt = 64
    alpha: PositiveFloat = 16
    dropout: float = Field(default=0.05, ge=0, lt=1)


class Recipe(Config):
    version: Literal[1] = 1
    preset: Literal["nano", "small", "paper"]
    model: dict[str, Any] = {}
    """Replaces fields of the preset, such as `additions`."""
    seed: int = Field(default=0, ge=0)
    towns: int = Field(default=200, gt=0, le=FIRST_UNSEEN)
    """Train in the towns whose seeds are below this."""
    demonstrations: PositiveInt = 10_000
    """Expert flights for the paper's stages, unless an episodes file is given."""
    lora: Lora = Lora()
    """For a pretrained decoder. One that starts from nothing is trained whole."""
    stages: list[Stage] = Field(min_length=1)

    @classmethod
    def read(cls, path: Path) -> "Recipe":
        return cls.parse(read_yaml(path), path)

    def model_settings(self) -> ModelConfig:
        return ModelConfig.parse(
            PRESETS[self.preset].model_dump() | self.model, "the recipe's model"
        )
