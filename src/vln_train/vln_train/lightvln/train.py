"""Takes a model through a recipe's stages, leaving a checkpoint after each."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tokenizers import Tokenizer
from torch.nn.attention import SDPBackend, sdpa_kernel

from lightvln_node import language
from lightvln_node.checkpoint import Card, Checkpoint, Training
from lightvln_node.model.network import LightVLN
from lightvln_node.model.pretrained import fetch, load_pretrained
from lightvln_node.presets import ModelConfig
from vln_core import checkpoint
from vln_core.config import read_text
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.processes import keep_freed_memory
from vln_core.runtime import has_fast_bfloat16
from vln_sim import wording
from vln_sim.routes import routes
from vln_sim.town import FIRST_UNSEEN, seed_of
from vln_train.lightvln import stages
from vln_train.lightvln.batches import Trajectory
from vln_train.lightvln.dagger import Dagger
from vln_train.lightvln.demonstrations import Demonstrations, cache_history, demonstrate
from vln_train.lightvln.feeder import Feeder
from vln_train.lightvln.grounding import GroundingObjective, Photographer
from vln_train.lightvln.objective import Objective
from vln_train.lightvln.reading import Narrator, ReadingObjective
from vln_train.lightvln.recipe import Recipe, Stage
from vln_train.loop import Task, fit

RUN = "run.json"
Progress = Callable[[str, int, int, dict[str, float]], None]  # stage, steps, steps done, figures
_PRETRAINING = {"grounding": GroundingObjective, "reading": ReadingObjective}
_COLLECTORS = {"grounding": Photographer, "reading": Narrator, "dagger": Dagger}


def fresh_model(config: ModelConfig) -> tuple[LightVLN, Tokenizer]:
    """A model with its pretrained parts loaded and the rest random."""
    if config.decoder.pretrained:
        tokenizer = checkpoint.read_tokenizer(
            fetch(config.decoder.pretrained, checkpoint.TOKENIZER)
        )
    else:
        tokenizer = language.word_tokenizer(wording.vocabulary())
        decoder = config.decoder.model_copy(update={"vocabulary": tokenizer.get_vocab_size()})
        config = config.model_copy(update={"decoder": decoder})
    model = LightVLN(config)
    load_pretrained(model)
    return model, tokenizer


@dataclass
class Run:
    recipe: Recipe
    out: Path
    start: str | None = None  # a checkpoint to fine-tune, in place of the recipe's preset
    episodes: Sequence[Episode] = ()  # if there are none, they are generated
    progress: Progress = lambda *_: None

    def train(self) -> Path:
        """Do whatever `out` does not hold yet, and return the last stage's checkpoint."""
        if unseen := [e.id for e in self.episodes if seed_of(e.scene) >= FIRST_UNSEEN]:
            raise InputError(
                f"episode {unseen[0]} is in an unseen town; train on seeds below {FIRST_UNSEEN}"
            )
        latest = self.start
        keep_freed_memory()
        with self._accelerator.main_process_first():
            self._claim()
        for number, stage in enumerate(self.recipe.stages, 1):
            folder = self.out / f"{number}-{stage.name}"
            if not (folder / "checkpoint").exists():
                self._train_stage(stage, latest, folder)
            latest = str(folder / "checkpoint")
        final = self.out / "checkpoint"
        if self._accelerator.is_main_process and not final.exists():
            final.symlink_to(Path(folder.name, "checkpoint"))
        return final

    @cached_property
    def _accelerator(self) -> Accelerator:
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # A stage's unused modules, such as the Base policy's memory, get no gradients.
        options = DistributedDataParallelKwargs(find_unused_parameters=True)
        return Accelerator(
            mixed_precision="bf16" if has_fast_bfloat16(device) else "no",
            cpu=device.type == "cpu",
            kwargs_handlers=[options],
        )

    @cached_property
    def _flights(self) -> list[Trajectory]:
        episodes = self.episodes or routes(range(self.recipe.towns), self.recipe.demonstrations)
        return [demonstrate(episode) for episode in episodes]

    def _claim(self) -> None:
        """Start a run in `out`, or make sure that the run there is this one."""
        episodes = "".join(episode.model_dump_json() for episode in self.episodes)
        run = {
            "recipe": self.recipe.model_dump(mode="json"),
            "start": self.start,
            "episodes": hashlib.sha256(episodes.encode()).hexdigest(),
        }
        text = json.dumps(run, indent=2) + "\n"
        if not (self.out / RUN).exists():
            write_text(self.out / RUN, text)
        elif read_text(self.out / RUN) != text:
            raise InputError(
                f"{self.out} holds a run with other settings or episodes; choose another --out"
            )

    def _train_stage(self, stage: Stage, start: str | None, folder: Path) -> None:
        accelerator, recipe = self._accelerator, self.recipe
        torch.manual_seed(recipe.seed)
        if start:
            opened = Checkpoint.open(start)
            model, tokenizer, earlier = opened.model(), opened.tokenizer, opened.card.training
        else:
            (model, tokenizer), earlier = fresh_model(recipe.model_settings()), ()
        model.config = model.config.model_copy(update={"memory": stage.name != "base"})
        stages.unfreeze(model, stage, recipe.lora)
        pretraining = _PRETRAINING.get(stage.name)
        objective = pretraining(model) if pretraining else Objective(model, stage.losses)
        objective.to(accelerator.device)
        rank, ranks = accelerator.process_index, accelerator.num_processes

        with ExitStack() as stack:
            if stage.name in _COLLECTORS:
                collector = _COLLECTORS[stage.name](
                    model, tokenizer, stage, recipe.towns, self.episodes,
                    seed=f"{recipe.seed}/{len(earlier)}/{rank}",
                    size=max(1, stage.batch // ranks),
                    trained=any(done.trains_head for done in earlier),
                )  # fmt: skip
                updates = stack.enter_context(closing(Feeder(collector))).updates
                steps = stage.steps or 0
                stack.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(max(1, torch.get_num_threads() // 2))  # the rest fly
            else:
                data = self._demonstrations(stage, model, tokenizer, folder)
                updates, steps = data.updates, stage.steps or stage.epochs * data.per_epoch
            if accelerator.device.type == "cpu":
                # On a CPU, fused attention's backward pass takes three times as long in bfloat16.
                torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
                stack.enter_context(sdpa_kernel(SDPBackend.MATH))
            optimizers = stages.optimizers(model, objective.heads, stage)
            task = Task(objective, optimizers, updates, steps, stage.schedule, recipe.seed)
            samples = fit(task, accelerator, folder, partial(self.progress, stage.name, steps))

        stages.merge_lora(model)
        source = (
            f"{len(self.episodes)} episodes" if self.episodes else f"towns 0-{recipe.towns - 1}"
        )
        settings = stage.model_dump(mode="json") | {"seed": recipe.seed}
        done = Training(
            stage=stage.name, steps=steps, samples=samples, data=source, recipe=settings
        )
        if accelerator.is_main_process:
            card = Card(version=1, model=model.config, training=(*earlier, done))
            checkpoint.save(folder / "checkpoint", card, model, tokenizer)
            for scratch in "state.pt", "history.npy":
                (folder / scratch).unlink(missing_ok=True)
        accelerator.wait_for_everyone()
        accelerator.free_memory()

    def _demonstrations(
        self, stage: Stage, model: LightVLN, tokenizer: Tokenizer, folder: Path
    ) -> Demonstrations:
        accelerator = self._accelerator
        flights = [Trajectory(flight.episode, flight.steps) for flight in self._flights]
        if stage.name == "stage2":
            with accelerator.main_process_first(), accelerator.autocast():
                cache_history(flights, model, folder / "history.npy")
        rank, ranks = accelerator.process_index, accelerator.num_processes
        return Demonstrations(
            flights, model.config, tokenizer, stage, self.recipe.seed, rank, ranks
        )
