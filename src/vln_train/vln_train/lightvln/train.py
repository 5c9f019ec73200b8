"""LightVLN's training run."""

from functools import cached_property
from typing import Any

from tokenizers import Tokenizer

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.model.network import LightVLN
from lightvln_node.model.pretrained import load_pretrained
from lightvln_node.presets import ModelConfig
from vln_core import checkpoint, language
from vln_sim import wording
from vln_sim.routes import routes
from vln_train.lightvln import stages
from vln_train.lightvln.batches import Trajectory
from vln_train.lightvln.dagger import Dagger
from vln_train.lightvln.demonstrations import Demonstrations, cache_history, demonstrate
from vln_train.lightvln.grounding import GroundingObjective, Photographer
from vln_train.lightvln.objective import Objective
from vln_train.lightvln.reading import Narrator, ReadingObjective
from vln_train.lightvln.recipe import LightVLNRecipe
from vln_train.run import Lesson, Run

_PRETRAINING = {
    "grounding": (GroundingObjective, Photographer),
    "reading": (ReadingObjective, Narrator),
}


def fresh_model(config: ModelConfig) -> tuple[LightVLN, Tokenizer]:
    """A model with its pretrained parts loaded and the rest random."""
    if name := config.decoder.pretrained:
        tokenizer = checkpoint.read_tokenizer(checkpoint.fetch(name, checkpoint.TOKENIZER))
    else:
        tokenizer = language.word_tokenizer(wording.vocabulary())
        decoder = config.decoder.model_copy(update={"vocabulary": tokenizer.get_vocab_size()})
        config = config.model_copy(update={"decoder": decoder})
    model = LightVLN(config)
    load_pretrained(model)
    return model, tokenizer


class LightVLNRun(Run):
    RECIPE, CHECKPOINT = LightVLNRecipe, LightVLNCheckpoint

    def fresh_model(self) -> tuple[LightVLN, Tokenizer]:
        return fresh_model(self.recipe.model_settings())

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        model, stage, steps = lesson.model, lesson.stage, lesson.stage.steps
        model.config = model.config.model_copy(update={"memory": stage.name != "base"})
        stages.unfreeze(model, stage, self.recipe.lora)
        objective: Any = Objective(model, stage.losses)
        if stage.name in _PRETRAINING:
            kind, collector = _PRETRAINING[stage.name]
            objective, updates = kind(model), self.feed(lesson, collector)
        elif stage.name == "dagger":
            trained = bool(lesson.start and lesson.start.can_fly)
            updates = self.feed(lesson, Dagger, policy=model, trained=trained)
        else:
            data = self._demonstrations(lesson)
            updates, steps = data.updates, steps or stage.epochs * data.per_epoch
        return self.fit(lesson, objective, updates, steps, lambda name: stages.rate_of(name, stage))

    @cached_property
    def _flights(self) -> list[Trajectory]:
        episodes = self.episodes or routes(range(self.recipe.towns), self.recipe.demonstrations)
        return [demonstrate(episode) for episode in episodes]

    def _demonstrations(self, lesson: Lesson) -> Demonstrations:
        accelerator, model = self.accelerator, lesson.model
        flights = [Trajectory(flight.episode, flight.steps) for flight in self._flights]
        if lesson.stage.name == "stage2":
            with accelerator.main_process_first(), accelerator.autocast():
                cache_history(flights, model, lesson.folder / "history.npy")
        share = self.recipe.seed, accelerator.process_index, accelerator.num_processes
        return Demonstrations(flights, model.config, lesson.tokenizer, lesson.stage, *share)
