"""LightVLN's training run."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor, nn

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.model.arrival import build_arrival
from lightvln_node.model.minivla import MiniVLA
from lightvln_node.model.network import LightVLN
from lightvln_node.model.pretrained import load_pretrained
from lightvln_node.presets import ModelConfig
from vln_core import checkpoint, language
from vln_core.checkpoint import Checkpoint
from vln_core.errors import InputError
from vln_sim import free_wording, wording
from vln_sim.routes import routes
from vln_train.lightvln import stages
from vln_train.lightvln.arrival import ArrivalObjective, Stopper
from vln_train.lightvln.dagger import Dagger
from vln_train.lightvln.demonstrations import Demonstrations
from vln_train.lightvln.expert_flights import demonstrate, labelled
from vln_train.lightvln.grounding import GroundingObjective, Photographer
from vln_train.lightvln.library import Library
from vln_train.lightvln.objective import Objective
from vln_train.lightvln.reading import Narrator, ReadingObjective
from vln_train.lightvln.recipe import SIMULATED, LightVLNRecipe, Losses
from vln_train.lightvln.vocabulary import find_synonyms, widened
from vln_train.loop import SCRATCH
from vln_train.recipe import merged
from vln_train.run import Lesson, Run

_PRETRAINING = {
    "grounding": (GroundingObjective, Photographer),
    "reading": (ReadingObjective, Narrator),
}


def fresh_model(
    config: ModelConfig, minivla: Path | None = None, words: Iterable[str] = ()
) -> tuple[LightVLN, Tokenizer]:
    """With its pretrained parts loaded and the rest random. `words` add to the towns' own."""
    published = minivla and MiniVLA(minivla)
    if published and published.tokenizer:
        tokenizer = checkpoint.read_tokenizer(published.tokenizer)
    elif name := config.decoder.pretrained:
        tokenizer = checkpoint.read_tokenizer(checkpoint.fetch(name, checkpoint.TOKENIZER))
    else:
        tokenizer = language.word_tokenizer(dict.fromkeys([*wording.vocabulary(), *words]))
        decoder = config.decoder.model_copy(update={"vocabulary": tokenizer.get_vocab_size()})
        config = config.model_copy(update={"decoder": decoder})
    if published:
        return published.model(config), tokenizer
    model = LightVLN(config)
    load_pretrained(model)
    return model, tokenizer


def _take(module: nn.Module, weights: dict[str, Tensor]) -> None:
    shapes = [{(n, t.shape) for n, t in each.items()} for each in (weights, module.state_dict())]
    if misfits := shapes[0] ^ shapes[1]:
        raise InputError(f"the recipe's `model` does not fit the checkpoint's '{min(misfits)[0]}'")
    module.load_state_dict(weights)


class LightVLNRun(Run):
    RECIPE, CHECKPOINT = LightVLNRecipe, LightVLNCheckpoint

    def check(self) -> None:
        if sum(map(bool, (self.start, self.minivla, self.recipe.encoder))) > 1:
            raise InputError("start from only one of --checkpoint, --minivla and the `encoder`")
        for stage in self.recipe.stages if self.dataset else ():
            if stage.name in SIMULATED or stage.losses != Losses():
                raise InputError(
                    f"the {stage.name} stage needs the simulator's labels, which a dataset lacks"
                )

    def fresh_model(self) -> tuple[LightVLN, Tokenizer]:
        config = self._for_the_data(self.recipe.model_settings())
        if self.dataset and not config.decoder.pretrained:
            config = config.model_copy(update={"unknown_words": True})
        model, tokenizer = fresh_model(config, self.minivla, self._common_words)
        if self.recipe.encoder:
            _take(
                model.encoder, LightVLNCheckpoint(self.recipe.encoder).model().encoder.state_dict()
            )
        return model, tokenizer

    def inherit(self, start: Checkpoint[Any]) -> LightVLN:
        """A recipe may change what needs no new weights, the additions, and the history's size."""
        values, old = merged(start.config.model_dump(), self.recipe.model), start.model()
        config = self._for_the_data(ModelConfig.parse(values, "the recipe's model"))
        if config == start.config:
            return old
        kept = LightVLN(config.model_copy(update={"additions": start.config.additions}))
        weights = old.state_dict()
        if config.history != start.config.history and not start.config.additions.recurrence:
            weights |= kept.conditioning.temporal.state_dict(prefix="conditioning.temporal.")
        _take(kept, weights)
        if kept.config == config:
            return kept
        # Whatever an addition brings or reshapes starts afresh.
        fresh = (model := LightVLN(config)).state_dict()
        fitting = {n: t for n, t in weights.items() if n in fresh and fresh[n].shape == t.shape}
        model.load_state_dict(fresh | fitting)
        return model

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        model, stage, steps = lesson.model, lesson.stage, lesson.stage.steps
        if stage.name == "synonyms":
            if model.config.decoder.pretrained:
                raise InputError("a pretrained language model needs no synonyms stage")
            synonyms = find_synonyms(lesson.tokenizer, steps * stage.batch, stage.batch)
            model.config = model.config.model_copy(update={"synonyms": synonyms})
            return steps, steps * stage.batch
        self._prepare(lesson)
        stages.unfreeze(model, stage, self.recipe.lora)
        objective: Any = Objective(model, stage.losses)
        if stage.name in _PRETRAINING:
            kind, collector = _PRETRAINING[stage.name]
            objective, updates = kind(model), self.feed(lesson, collector)
        elif stage.name == "dagger":
            trained = bool(lesson.start and lesson.start.can_fly)
            updates = self.feed(lesson, Dagger, policy=model, trained=trained)
        elif stage.name == "arrival":
            objective, updates = ArrivalObjective(model), self.feed(lesson, Stopper, policy=model)
        else:
            data = self._demonstrations(lesson)
            updates, steps = data.updates, steps or stage.epochs * data.per_epoch
        return self.fit(lesson, objective, updates, steps, lambda name: stages.rate_of(name, stage))

    def _prepare(self, lesson: Lesson) -> None:
        """Give the model the parts and the words that the stage trains."""
        model, stage = lesson.model, lesson.stage
        # Any other stage changes what the arrival head reads, and so would make it lie.
        changes = {"arrival": stage.name == "arrival"}
        changes["memory"] = stage.name != "base" and self.recipe.model.get("memory", True)
        if stage.free_wording:
            changes["unknown_words"] = True
        model.config = config = model.config.model_copy(update=changes)
        model.arrival = (
            build_arrival(config.decoder.width).to(model.act) if config.arrival else None
        )
        if not (config.decoder.pretrained or config.arrival):
            site = self.episodes[0].site if self.episodes else None
            names = [name for p in site.landmarks for name in (p.name, *p.also)] if site else []
            words = [*free_wording.vocabulary() * bool(stage.free_wording), *self._common_words]
            lesson.tokenizer = widened(
                model, lesson.tokenizer, words, language.words(" ".join(names))
            )

    @cached_property
    def _library(self) -> Library:
        recipe, dataset = self.recipe, self.dataset
        episodes = self.episodes or routes(range(recipe.towns), recipe.demonstrations)
        entries = labelled(dataset) if dataset else map(demonstrate, episodes)
        given = (
            self.fingerprint if dataset or self.episodes else (recipe.towns, recipe.demonstrations)
        )
        name = hashlib.sha256(str(given).encode()).hexdigest()[:16]
        return Library(self.cache_folder / name, entries, dataset, self.team)

    def _demonstrations(self, lesson: Lesson) -> Demonstrations:
        library, model, autocast = self._library, lesson.model, self.accelerator.autocast
        for episode in (library.entry(number).episode for number in range(len(library))):
            try:  # now, and not hours into the stage
                self.refuse_unseen(episode)
                model.config.encode(lesson.tokenizer, episode.instruction)
            except InputError as error:
                source = f"{self.dataset.path}, " if self.dataset else ""
                raise InputError(f"{source}episode {episode.id}: {error}") from None
        library.cache_frames(model.config)
        if self.recipe.cache_features and not model.encoder.training:
            library.cache_features(model, autocast)
        if lesson.stage.name == "stage2":
            library.cache_history(model, autocast, lesson.folder / SCRATCH / "history")
        seed = self.recipe.seed
        return Demonstrations(
            library, model.config, lesson.tokenizer, lesson.stage, seed, self.team
        )

    def _for_the_data(self, config: ModelConfig) -> ModelConfig:
        space = self.dataset.layout.action_space if self.dataset else "openfly"
        return config.model_copy(update={"action_space": space})

    @cached_property
    def _common_words(self) -> list[str]:
        """The episodes' words, without those used once, which teach the model the unknown word."""
        episodes = self.dataset.episodes() if self.dataset else self.episodes
        counts = Counter(word for each in episodes for word in language.words(each.instruction))
        return sorted(word for word, count in counts.items() if count > 1)
