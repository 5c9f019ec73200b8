"""Pilot-LLM's training: section 4.4 of the AeroDuo paper."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveFloat, PositiveInt
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import Qwen2VLModel

from aeroduo_high.pilot_llm import PilotLLM
from aeroduo_high.presets import PRESETS, PilotCheckpoint, PilotConfig
from vln_core import checkpoint, language
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_sim import search_wording
from vln_train.aeroduo import hal13k
from vln_train.aeroduo.refcoco import Referrals
from vln_train.aeroduo.surveys import CLASSES, Survey, Surveyor, Surveys, collate
from vln_train.classify import Classifiers
from vln_train.datasets import refcoco
from vln_train.datasets.hal13k import Sought
from vln_train.datasets.hal13k import episode as read_search
from vln_train.loop import Updates
from vln_train.recipe import Lora, Recipe, Stage, merged
from vln_train.run import Lesson, Run
from vln_train.tuning import add_lora

MASK_WEIGHT = 100.0  # a target is a few cells in a thousand
ADAPTED = [f"{name}_proj" for name in ("q", "k", "v", "o", "gate", "up", "down")]


class PilotStage(Stage):
    name: Literal["pretrain", "finetune"]
    steps: PositiveInt
    rate: PositiveFloat = 5e-5


class PilotRecipe(Recipe):
    preset: Literal["nano", "paper"]
    lora: Lora = Lora(rank=8)
    depth_model: str = "depth-anything/Depth-Anything-V2-Small-hf"
    """Labels RefCOCO's depth. Only this size is under Apache-2.0."""
    stages: Sequence[PilotStage] = Field(min_length=1)


class Piloting(nn.Module):
    """Binary cross-entropy on the map, and squared error on depth or on the high drone's step."""

    def __init__(self, model: PilotLLM, stage: str) -> None:
        super().__init__()
        self.model, self.stage = model, stage
        if model.detail:  # a model that starts from nothing also learns what things are called
            self.cells = Classifiers(model.detail.project.in_features, CLASSES)
            self.words = Classifiers(2 * model.mask_tokens.shape[1], CLASSES)

    def forward(self, batch: Surveys) -> dict[str, Tensor]:
        tensor = partial(torch.as_tensor, device=self.model.mask_tokens.device)
        seen, rows = self.model.see(tensor(batch.pixels)), tensor(batch.rows)
        given = map(tensor, (batch.tokens, batch.valid, batch.hints, batch.offsets))
        guidance = self.model(seen, rows, *given)
        mask = F.binary_cross_entropy_with_logits(guidance.logits, tensor(batch.label))
        losses = {}
        if self.stage == "pretrain":
            depth = tensor(batch.depth)[rows]
            losses = {
                "depth": ((guidance.depth - depth.nan_to_num()) * ~depth.isnan()).square().mean()
            }
        elif guidance.step is not None:
            losses = {"steering": F.mse_loss(guidance.step, tensor(batch.step))}
        if batch.classes is not None:
            losses["cells"] = self.cells(seen.details, tensor(batch.classes)).sum()
            losses["words"] = self.words(guidance.summary, tensor(batch.named)).mean()
        return {"loss": MASK_WEIGHT * mask + sum(losses.values()), "mask": mask, **losses}


def adapt(model: PilotLLM, lora: Lora) -> None:
    model.qwen.requires_grad_(False)
    add_lora(model.qwen.language_model, lora, ADAPTED)


class PilotRun(Run):
    RECIPE, CHECKPOINT = PilotRecipe, PilotCheckpoint

    def check(self) -> None:
        super().check()
        for episode in self._searches:
            self.refuse_unseen(episode)

    def fresh_model(self) -> tuple[PilotLLM, Tokenizer]:
        values = merged(PRESETS[self.recipe.preset].model_dump(), self.recipe.model)
        config, qwen = PilotConfig.parse(values, "the recipe's model"), None
        if name := config.pretrained:
            tokenizer = checkpoint.read_tokenizer(checkpoint.fetch(name, checkpoint.TOKENIZER))
            qwen = Qwen2VLModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True)
            shape = {
                part: getattr(qwen.config, part).to_dict()
                for part in ("vision_config", "text_config")
            }
        else:
            numbers = {*range(100), *range(0, 361, 5)}
            tokenizer = language.word_tokenizer(
                [*search_wording.vocabulary(), "path", *map(str, numbers)]
            )
            text = config.qwen["text_config"] | {"vocab_size": tokenizer.get_vocab_size()}
            shape = config.qwen | {"text_config": text}
        return PilotLLM(config.model_copy(update={"qwen": shape}), qwen), tokenizer

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        model, stage = lesson.model, lesson.stage
        if model.config.pretrained:
            adapt(model, self.recipe.lora)
        if stage.name == "pretrain" and self.refcoco:
            updates = self._with_refcoco(lesson, self.refcoco)
        elif stage.name == "finetune" and self.dataset:
            episodes = self._searches
            updates = self._drawn(
                lesson, stage.batch, lambda c, r: self._mapped(r.choice(episodes), c, r)
            )
        else:
            updates = self.feed(lesson, Surveyor)
        return self.fit(
            lesson, Piloting(model, stage.name), updates, stage.steps, lambda _: stage.rate
        )

    @cached_property
    def _searches(self) -> list[Episode]:
        # Paths are long and there are 13,000 of them, so each is read again when it is drawn.
        episodes = self.dataset.episodes() if self.dataset else ()
        return [episode.model_copy(update={"reference": []}) for episode in episodes]

    def _mapped(self, episode: Episode, config: PilotConfig, random: Random) -> Survey:
        assert self.dataset and isinstance(episode, Sought)
        try:
            return hal13k.draw(read_search(episode.folder), config, random)
        except InputError as error:
            raise self.dataset.fault(episode.id, error) from None

    def _with_refcoco(self, lesson: Lesson, folder: Path) -> Updates:
        """Half of each update is RefCOCO's, and half the towns' from above."""
        referrals = Referrals(
            refcoco.read(folder), self.recipe.depth_model, self.accelerator.device
        )
        referrals.label_depth(self.cache_folder, self.team)
        batch = lesson.stage.batch
        general = self._drawn(lesson, batch // 2, referrals.draw)
        overhead = self.feed(lesson, Surveyor, batch - batch // 2)
        return lambda steps: (
            [*a, *b] for a, b in zip(general(steps), overhead(steps), strict=True)
        )

    def _drawn(
        self, lesson: Lesson, batch: int, draw: Callable[[PilotConfig, Random], Survey]
    ) -> Updates:
        config, seed = lesson.model.config, f"{self.recipe.seed}/{lesson.folder.name}"

        def made(seeds: Sequence[str]) -> Surveys:
            return collate([draw(config, Random(each)) for each in seeds], config, lesson.tokenizer)

        def seeds(step: int) -> list[str]:
            return [f"{seed}/{step}/{number}" for number in range(batch)]

        return lambda steps: self.team.updates(steps, seeds, lesson.stage.micro_batch, made)
