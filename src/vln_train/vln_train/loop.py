"""The one training loop, on Accelerate. An interrupted run resumes to the same weights."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from accelerate import Accelerator
from pydantic import Field, PositiveInt
from torch import nn

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.files import atomic

LOG_EVERY = 50
Update = Sequence[Any]  # the micro-batches of one optimiser step
Optimizers = Sequence[torch.optim.Optimizer]
Report = Callable[[int, dict[str, float]], None]


class Schedule(Config):
    warmup: float = Field(default=0.03, ge=0, lt=1)
    """The share of the steps over which the rate rises linearly."""
    decay: Literal["cosine", "linear"] = "cosine"
    """Cosine from the warm-up on, or linear over the second half."""
    clip: float = Field(default=1.0, gt=0)
    save_every: PositiveInt = 500

    def factor(self, step: int, steps: int) -> float:
        warm = math.ceil(self.warmup * steps)
        if step < warm:
            return (step + 1) / warm
        if self.decay == "linear":
            return min(1.0, 2 * (1 - step / steps))
        return (1 + math.cos(math.pi * (step - warm) / (steps - warm))) / 2


@dataclass
class Task:
    objective: nn.Module
    """Maps a micro-batch to named mean losses and figures; "loss" is the one to minimise."""
    optimizers: Optimizers
    updates: Callable[[range], Generator[Update, None, None]]
    """Gives those steps' data. It is called afresh after each save, as it would be on resuming."""
    steps: int
    schedule: Schedule
    seed: int


def fit(task: Task, accelerator: Accelerator, folder: Path, report: Report) -> int:
    """Train to the last step from whatever `folder` holds. Returns the samples seen."""
    peak_rates = [group["lr"] for optimizer in task.optimizers for group in optimizer.param_groups]
    objective = accelerator.prepare(task.objective)
    state = folder / "state.pt"
    done, samples = resume(task.objective, task.optimizers, state) if state.exists() else (0, 0)
    groups = [group for optimizer in task.optimizers for group in optimizer.param_groups]
    log = _Log(folder / "log.jsonl" if accelerator.is_main_process else None)
    while done < task.steps:
        span = range(done, min(done + task.schedule.save_every, task.steps))
        with closing(task.updates(span)) as updates:
            for step, update in zip(span, updates, strict=True):
                torch.manual_seed(hash((task.seed, step, accelerator.process_index)))
                for group, peak in zip(groups, peak_rates, strict=True):
                    group["lr"] = peak * task.schedule.factor(step, task.steps)
                count = sum(map(len, update))
                for batch in update:
                    with nullcontext() if batch is update[-1] else accelerator.no_sync(objective):
                        figures = objective(batch)
                        accelerator.backward(figures["loss"] * len(batch) / count)
                    log.add(figures)
                norm = nn.utils.clip_grad_norm_(objective.parameters(), task.schedule.clip)
                if not norm.isfinite():
                    raise InputError(f"training diverged at step {step}; lower the learning rates")
                for optimizer in task.optimizers:
                    optimizer.step()
                    optimizer.zero_grad()
                samples += count * accelerator.num_processes
                if (step + 1) % LOG_EVERY == 0 or step + 1 == task.steps:
                    log.write(step + 1)
                report(step + 1, log.latest)
        done = span.stop
        if accelerator.is_main_process:
            save(task.objective, task.optimizers, state, done, samples)
    return samples


def changing(model: nn.Module) -> dict[str, torch.Tensor]:
    """The model's state without its frozen parameters."""
    frozen = {name for name, p in model.named_parameters() if not p.requires_grad}
    return {name: t for name, t in model.state_dict().items() if name not in frozen}


def save(model: nn.Module, optimizers: Optimizers, path: Path, done: int, samples: int) -> None:
    weights = changing(model)
    states = [optimizer.state_dict() for optimizer in optimizers]
    with atomic(path) as draft:
        state = {"done": done, "samples": samples, "weights": weights, "optimizers": states}
        torch.save({"version": 1, **state}, draft)


def resume(model: nn.Module, optimizers: Optimizers, path: Path) -> tuple[int, int]:
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # torch raises a different error for each kind of damage
        raise InputError(f"{path} is damaged; delete it to restart this stage") from None
    model.load_state_dict(model.state_dict() | state["weights"])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return state["done"], state["samples"]


class _Log:
    """Means of the figures since the last line."""

    def __init__(self, path: Path | None) -> None:
        self.latest: dict[str, float] = {}
        self._path, self._began = path, time.monotonic()
        self._figures: dict[str, list[torch.Tensor]] = defaultdict(list)

    def add(self, figures: dict[str, torch.Tensor]) -> None:
        for name, figure in figures.items():
            self._figures[name].append(figure.detach())

    def write(self, step: int) -> None:
        self.latest = {n: round(torch.stack(f).mean().item(), 4) for n, f in self._figures.items()}
        self._figures.clear()
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            seconds = round(time.monotonic() - self._began, 1)
            with self._path.open("a", encoding="utf-8") as file:
                print(json.dumps({"step": step, "seconds": seconds, **self.latest}), file=file)
