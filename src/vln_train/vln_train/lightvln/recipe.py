"""A training recipe: the model to start from, and the stages to take it through."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from lightvln_node.presets import PRESETS, ModelConfig
from vln_core.config import Config
from vln_train.recipe import Lora, Recipe, Stage, merged

Group = Literal[
    "encoder", "projector", "tokenizer", "memory", "conditioning", "aggregation", "words",
    "decoder", "action", "arrival",
]  # fmt: skip
StageName = Literal[
    "grounding", "reading", "base", "stage1", "stage2", "dagger", "synonyms", "arrival"
]
SIMULATED = "grounding", "reading", "dagger", "arrival"  # these make their own data


class Losses(Config):
    """Weights of the losses that the paper lacks. They use the simulator's labels."""

    leg: NonNegativeFloat = 0
    """Pulls the history's attention onto the words for the current landmark."""
    mask: NonNegativeFloat = 0
    """Makes the patch scores mark that landmark."""
    target: NonNegativeFloat = 0
    """The landmark's distance, bearing and visibility, from the state at ACT."""


class LightVLNStage(Stage):
    """For DAgger, `batch` and `micro_batch` count whole flights."""

    name: StageName
    epochs: PositiveInt = 1
    rates: dict[Group, NonNegativeFloat] = {}
    """Replaces the learning rates of some groups. Zero freezes a group."""
    losses: Losses = Losses()
    own_share: float = Field(default=0.7, ge=0, le=1)
    """DAgger: the share of flights that the policy flies itself, once it has warmed up."""
    fresh_share: float = Field(default=0, ge=0, le=1)
    """DAgger on given episodes: the share of flights that are new routes in their scenes."""
    free_wording: float = Field(default=0, ge=0, le=1)
    """The share of new instructions that are worded freely, and not as the benchmark's are."""
    hide_names: bool = False
    """A control: new instructions name no landmark."""

    @model_validator(mode="after")
    def _has_an_end(self) -> "LightVLNStage":
        if self.name in (*SIMULATED, "synonyms") and not self.steps:
            raise ValueError(f"a {self.name} stage needs `steps`")
        return self


class LightVLNRecipe(Recipe):
    preset: Literal["nano", "small", "paper"]
    encoder: str | None = None
    """A checkpoint whose encoder a new model takes, as the paper takes pretrained towers."""
    demonstrations: PositiveInt = 10_000
    """Expert flights for the paper's stages, unless an episodes file is given."""
    cache_features: bool = False
    """Encode each frame once, and keep its features: 1.1 MB for each step at the paper's size."""
    lora: Lora = Lora()
    """For a pretrained decoder. One that starts from nothing is trained whole."""
    stages: Sequence[LightVLNStage] = Field(min_length=1)

    def shortened(self, steps: int | None, batch: int | None) -> "LightVLNRecipe":
        recipe = super().shortened(steps, batch)
        if not steps:
            return recipe
        # A trial must not wait for the history cache of flights that it will never see.
        needed = steps * max(stage.batch for stage in recipe.stages) // 8 + 1
        return recipe.model_copy(update={"demonstrations": min(needed, self.demonstrations)})

    def model_settings(self) -> ModelConfig:
        values = merged(PRESETS[self.preset].model_dump(), self.model)
        return ModelConfig.parse(values, "the recipe's model")
