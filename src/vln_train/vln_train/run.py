"""A training run: it takes a model through a recipe's stages, leaving a checkpoint after each."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tokenizers import Tokenizer
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from vln_core import checkpoint
from vln_core.checkpoint import Card, Checkpoint, Training
from vln_core.config import read_text
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.files import write_text
from vln_core.processes import keep_freed_memory
from vln_core.runtime import has_fast_bfloat16
from vln_sim.town import FIRST_UNSEEN, seed_of
from vln_train import tuning
from vln_train.feeder import Collector, Feeder
from vln_train.loop import Task, fit
from vln_train.recipe import Recipe

RUN = "run.json"
Progress = Callable[[str, int, int, dict[str, float]], None]  # stage, steps, steps done, figures


@dataclass
class Lesson:
    """One stage of a run, under way."""

    stage: Any
    model: Any
    tokenizer: Any
    start: Checkpoint[Any] | None
    folder: Path
    cleanup: ExitStack


@dataclass
class Run:
    RECIPE: ClassVar[type[Recipe]]
    CHECKPOINT: ClassVar[type[Checkpoint[Any]]]

    recipe: Any
    out: Path
    start: str | None = None  # a checkpoint to fine-tune, in place of a fresh model
    episodes: Sequence[Episode] = ()  # if there are none, they are generated
    progress: Progress = lambda *_: None

    def fresh_model(self) -> tuple[nn.Module, Tokenizer | None]:
        raise NotImplementedError

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        """Train the lesson's model. Returns the number of updates and of samples."""
        raise NotImplementedError

    def train(self) -> Path:
        """Do whatever `out` does not hold yet, and return the last stage's checkpoint."""
        if unseen := [e.id for e in self.episodes if seed_of(e.scene) >= FIRST_UNSEEN]:
            raise InputError(
                f"episode {unseen[0]} is in an unseen town; train on seeds below {FIRST_UNSEEN}"
            )
        if self.start and self.recipe.model:
            raise InputError("a checkpoint fixes the model; remove `model` from the recipe")
        latest = self.start and str(self.CHECKPOINT(self.start).folder)
        keep_freed_memory()
        with self.accelerator.main_process_first():
            self._claim()
        for number, stage in enumerate(self.recipe.stages, 1):
            folder = self.out / f"{number}-{stage.name}"
            if not (folder / "checkpoint").exists():
                self._train_stage(stage, latest, folder)
            latest = str(folder / "checkpoint")
        final = self.out / "checkpoint"
        if self.accelerator.is_main_process and not final.exists():
            final.symlink_to(Path(folder.name, "checkpoint"))
        return final

    @cached_property
    def accelerator(self) -> Accelerator:
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # A stage's unused modules, such as the Base policy's memory, get no gradients.
        options = DistributedDataParallelKwargs(find_unused_parameters=True)
        return Accelerator(
            mixed_precision="bf16" if has_fast_bfloat16(device) else "no",
            cpu=device.type == "cpu",
            kwargs_handlers=[options],
        )

    def feed(self, lesson: Lesson, kind: type[Collector], **extra: Any) -> Any:
        """Start a collector in a second process, and return its source of updates."""
        rank, ranks = self.accelerator.process_index, self.accelerator.num_processes
        earlier = len(lesson.start.card.training) if lesson.start else 0
        collector = kind(
            lesson.model.config, lesson.tokenizer, lesson.stage, self.recipe.towns, self.episodes,
            seed=f"{self.recipe.seed}/{earlier}/{rank}", size=max(1, lesson.stage.batch // ranks),
            **extra,
        )  # fmt: skip
        lesson.cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(max(1, torch.get_num_threads() // 2))  # the rest are the collector's
        return lesson.cleanup.enter_context(closing(Feeder(collector))).updates

    def fit(
        self,
        lesson: Lesson,
        objective: nn.Module,
        updates: Any,
        steps: int,
        rate_of: Callable[[str], float],
    ) -> tuple[int, int]:
        stage = lesson.stage
        if self.accelerator.device.type == "cpu":
            # On a CPU, fused attention's backward pass takes three times as long in bfloat16.
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
            lesson.cleanup.enter_context(sdpa_kernel(SDPBackend.MATH))
        optimizers = tuning.optimizers(objective.to(self.accelerator.device), stage, rate_of)
        task = Task(objective, optimizers, updates, steps, stage.schedule, self.recipe.seed)
        report = partial(self.progress, stage.name, steps)
        return steps, fit(task, self.accelerator, lesson.folder, report)

    def _claim(self) -> None:
        """Start a run in `out`, or make sure that the run there is this one."""
        episodes = "".join(episode.model_dump_json() for episode in self.episodes)
        run = {
            "recipe": self.recipe.model_dump(mode="json"),
            "start": self.start,
            "episodes": hashlib.sha256(episodes.encode()).hexdigest(),
        }
        text = json.dumps(run, indent=2) + "\n"
        if not any(self.out.glob("*/*")):  # nothing has been trained there yet
            write_text(self.out / RUN, text)
        elif read_text(self.out / RUN) != text:
            raise InputError(
                f"{self.out} holds a run with other settings or episodes; choose another --out"
            )

    def _train_stage(self, stage: Any, start: str | None, folder: Path) -> None:
        torch.manual_seed(self.recipe.seed)
        opened = self.CHECKPOINT(start) if start else None
        if opened:
            worded = checkpoint.TOKENIZER in opened.FILES
            model, tokenizer = opened.model(), opened.tokenizer if worded else None
        else:
            model, tokenizer = self.fresh_model()
        with ExitStack() as cleanup:
            model.train().to(self.accelerator.device)
            steps, samples = self.teach(Lesson(stage, model, tokenizer, opened, folder, cleanup))
        tuning.merge_lora(model)
        settings = stage.model_dump(mode="json") | {"seed": self.recipe.seed}
        done = Training(
            stage=stage.name, steps=steps, samples=samples, data=self.data(), recipe=settings
        )
        if self.accelerator.is_main_process:
            training = (*(opened.card.training if opened else ()), done)
            card = Card[self.CHECKPOINT.CONFIG](version=1, model=model.config, training=training)  # type: ignore[name-defined]
            checkpoint.save(folder / "checkpoint", card, model, tokenizer)
            for scratch in "state.pt", "history.npy":
                (folder / scratch).unlink(missing_ok=True)
        self.accelerator.wait_for_everyone()
        self.accelerator.free_memory()

    def data(self) -> str:
        """What the card says that the model was trained on."""
        return (
            f"{len(self.episodes)} episodes"
            if self.episodes
            else f"towns 0-{self.recipe.towns - 1}"
        )
