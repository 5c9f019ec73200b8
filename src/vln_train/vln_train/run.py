"""A training run: it takes a model through a recipe's stages, leaving a checkpoint after each."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from tokenizers import Tokenizer
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from vln_core import checkpoint
from vln_core.checkpoint import Card, Checkpoint, Training
from vln_core.config import read_text
from vln_core.episode import Episode, fingerprint
from vln_core.errors import InputError
from vln_core.files import locked
from vln_core.processes import tune_memory
from vln_core.runtime import choose_device, has_fast_bfloat16
from vln_sim.town import FIRST_UNSEEN, seed_of
from vln_train import tuning
from vln_train.datasets.dataset import Dataset
from vln_train.feeder import Collector, Feeder
from vln_train.loop import SCRATCH, Task, fit
from vln_train.recipe import Recipe
from vln_train.team import Progress, Team

RUN = "run.json"
_TOWN = re.compile(r"town-?(\d+)$", re.IGNORECASE)  # a sample dataset's scenes are named so too


@cache
def accelerator() -> Accelerator:
    device = choose_device("auto")
    patience = InitProcessGroupKwargs(timeout=timedelta(days=1))  # one may be filling a cache
    return Accelerator(
        mixed_precision="bf16" if has_fast_bfloat16(device) else "no",
        cpu=device.type == "cpu",
        kwargs_handlers=[patience],
    )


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
    dataset: Dataset | None = None  # in the episodes' place
    cache: Path | None = None  # for runs to share; otherwise it is in `out`, and goes at the end
    minivla: Path | None = None
    refcoco: Path | None = None

    def check(self) -> None:
        """Refuse what cannot be trained, before anything is."""
        if self.start and self.recipe.model:
            raise InputError("a checkpoint fixes the model; remove `model` from the recipe")

    def inherit(self, start: Checkpoint[Any]) -> nn.Module:
        """The first stage's model, from the checkpoint that the user named."""
        return start.model()

    def fresh_model(self) -> tuple[nn.Module, Tokenizer | None]:
        raise NotImplementedError

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        """Train the lesson's model. Returns the number of updates and of samples."""
        raise NotImplementedError

    def train(self) -> Path:
        """Do whatever `out` does not hold yet, and return the last stage's checkpoint."""
        self.check()
        for episode in self.episodes:
            if not episode.site:
                seed_of(episode.scene)
            self.refuse_unseen(episode)
        start = self.start and str(self.CHECKPOINT(self.start).folder)
        tune_memory()
        with ExitStack() as stack:
            if self.accelerator.is_main_process:
                stack.enter_context(locked(self.out / RUN))
            self._feeder = stack.enter_context(closing(Feeder()))
            try:
                return self._train_stages(start)
            except InputError:
                if list(self.out.glob("*")) == [self.out / RUN]:  # nothing was begun
                    shutil.rmtree(self.out, ignore_errors=True)
                raise

    def _train_stages(self, latest: str | None) -> Path:
        with self.accelerator.main_process_first():
            self._claim()
        for number, stage in enumerate(self.recipe.stages, 1):
            folder = self.out / f"{number}-{stage.name}"
            if not (folder / "checkpoint").exists():
                self._train_stage(stage, latest, folder, number == 1)
            latest = str(folder / "checkpoint")
        final = self.out / "checkpoint"
        if self.accelerator.is_main_process and not final.exists():
            final.symlink_to(Path(folder.name, "checkpoint"))
            if not self.cache:
                shutil.rmtree(self.cache_folder, ignore_errors=True)
        return final

    def refuse_unseen(self, episode: Episode) -> None:
        town = None if episode.site else _TOWN.search(episode.scene)
        if town and int(town[1]) >= FIRST_UNSEEN:
            raise InputError(
                f"episode {episode.id} is in an unseen town; train on seeds below {FIRST_UNSEEN}"
            )

    @property
    def cache_folder(self) -> Path:
        return self.cache or self.out / "cache"

    @cached_property
    def fingerprint(self) -> str:
        if self.dataset:
            return self.dataset.digest
        return fingerprint(self.episodes)

    @cached_property
    def team(self) -> Team:
        own = self.accelerator
        return Team(own.process_index, own.num_processes, own.wait_for_everyone, self.progress)

    @cached_property
    def accelerator(self) -> Accelerator:
        return accelerator()

    def feed(self, lesson: Lesson, kind: type[Collector], batch: int = 0, **extra: Any) -> Any:
        """Start a collector in a second process, and return its source of updates."""
        rank, batch = self.team.rank, batch or lesson.stage.batch
        if batch < self.team.size:
            raise InputError(f"a batch of {batch} is too small for {self.team.size} processes")
        earlier = len(lesson.start.card.training) if lesson.start else 0
        collector = kind(
            lesson.model.config, lesson.tokenizer, lesson.stage, self.recipe.towns, self.episodes,
            seed=f"{self.recipe.seed}/{earlier}/{rank}", size=self.team.share(batch),
            **extra,
        )  # fmt: skip
        lesson.cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(half := max(1, torch.get_num_threads() // 2))
        self._feeder.begin(collector, half)
        return self._feeder.updates

    def fit(
        self,
        lesson: Lesson,
        objective: nn.Module,
        updates: Any,
        steps: int,
        rate_of: Callable[[str], float],
    ) -> tuple[int, int]:
        stage = lesson.stage
        if self.accelerator.device.type == "cpu" and self.accelerator.mixed_precision == "bf16":
            # On a CPU, fused attention's backward pass takes three times as long in bfloat16.
            torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
            lesson.cleanup.enter_context(sdpa_kernel(SDPBackend.MATH))
        optimizers = tuning.optimizers(objective.to(self.accelerator.device), stage, rate_of)
        if self.accelerator.mixed_precision == "bf16":
            lesson.cleanup.enter_context(tuning.halved(objective))
        task = Task(objective, optimizers, updates, steps, stage.schedule, self.recipe.seed)
        report = partial(self.progress, stage.name, steps)
        return steps, fit(task, self.accelerator, lesson.folder, report)

    def _claim(self) -> None:
        """Start a run in `out`, or make sure that the run there is this one."""
        run = {
            "version": 1,
            "recipe": self.recipe.model_dump(mode="json", exclude_defaults=True),
            "start": self.start and self.CHECKPOINT(self.start).digest,
            "episodes": self.fingerprint,
            "sources": [bool(self.minivla), bool(self.refcoco)],
        }
        text = json.dumps(run, indent=2) + "\n"
        trained = any(self.out.glob("*/checkpoint")) or any(self.out.glob(f"*/{SCRATCH}/state.pt"))
        if not trained and self.accelerator.is_main_process:
            for scratch in self.out.glob(f"*/{SCRATCH}"):
                shutil.rmtree(scratch)
            (self.out / RUN).write_text(text, encoding="utf-8")  # in place, to keep the lock
        elif read_text(self.out / RUN) != text:
            raise InputError(
                f"{self.out} holds a run with other settings or episodes; choose another --out"
            )

    def _train_stage(self, stage: Any, start: str | None, folder: Path, first: bool) -> None:
        torch.manual_seed(self.recipe.seed)
        opened = self.CHECKPOINT(start) if start else None
        if opened:
            worded = checkpoint.TOKENIZER in opened.FILES
            model = self.inherit(opened) if first else opened.model()
            tokenizer = opened.tokenizer if worded else None
        else:
            model, tokenizer = self.fresh_model()
        with ExitStack() as cleanup:
            model.train().to(self.accelerator.device)
            lesson = Lesson(stage, model, tokenizer, opened, folder, cleanup)
            steps, samples = self.teach(lesson)
        tuning.merge_lora(model)
        settings = stage.model_dump(mode="json") | {"seed": self.recipe.seed}
        done = Training(
            stage=stage.name, steps=steps, samples=samples, data=self.data(), recipe=settings
        )
        if self.accelerator.is_main_process:
            training = (*(opened.card.training if opened else ()), done)
            card = Card[self.CHECKPOINT.CONFIG](version=1, model=model.config, training=training)  # type: ignore[name-defined]
            checkpoint.save(folder / "checkpoint", card, model, lesson.tokenizer)
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        self.accelerator.wait_for_everyone()
        self.accelerator.free_memory()

    def data(self) -> str:
        """What the card says that the model was trained on."""
        if self.dataset:
            return f"{self.dataset.layout.name}: {self.dataset.path.name}, {self.fingerprint[:16]}"
        if not self.episodes:
            return f"towns 0-{self.recipe.towns - 1}"
        first = self.episodes[0]
        return f"{len(self.episodes)} episodes" + f" in {first.scene}" * bool(first.site)
