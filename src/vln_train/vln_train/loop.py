"""The one training loop, on Accelerate. An interrupted run resumes to the same weights."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from accelerate import Accelerator
from pydantic import Field, PositiveInt
from torch import nn

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_train.log import EVERY, Log
from vln_train.team import Update

SCRATCH = "unfinished"  # a stage's folder for what it needs only until it ends
Updates = Callable[[range], Generator[Update, None, None]]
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
    updates: Updates
    """Gives those steps' data. It is called afresh after each save, as it would be on resuming."""
    steps: int
    schedule: Schedule
    seed: int


def fit(task: Task, accelerator: Accelerator, folder: Path, report: Report) -> int:
    """Train to the last step from whatever `folder` holds. Returns the samples seen."""
    peak_rates = [group["lr"] for optimizer in task.optimizers for group in optimizer.param_groups]
    state = folder / SCRATCH / "state.pt"
    done, samples = resume(task.objective, task.optimizers, state) if state.exists() else (0, 0)
    groups = [group for optimizer in task.optimizers for group in optimizer.param_groups]
    with closing(Log(folder if accelerator.is_main_process else None)) as log:
        while done < task.steps:
            span = range(done, min(done + task.schedule.save_every, task.steps))
            with closing(task.updates(span)) as updates:
                for step in span:
                    for group, peak in zip(groups, peak_rates, strict=True):
                        group["lr"] = peak * task.schedule.factor(step, task.steps)
                    began, update = time.monotonic(), next(updates)
                    log.waited += time.monotonic() - began
                    samples += learn(task, accelerator, step, update, log)
                    if (step + 1) % EVERY == 0 or step + 1 == task.steps:
                        log.write(step + 1)
                    report(step + 1, log.latest)
            done = span.stop
            if accelerator.is_main_process:
                save(task.objective, task.optimizers, state, done, samples)
    return samples


def learn(task: Task, accelerator: Accelerator, step: int, update: Update, log: Log) -> int:
    """One optimiser step. Returns its samples, over all processes."""
    rank, ranks, count = accelerator.process_index, accelerator.num_processes, sum(map(len, update))
    if ranks > 1:
        count = int(accelerator.reduce(torch.tensor(count, device=accelerator.device), "sum"))
    for number, batch in enumerate(update):
        # By its place in the whole update, so that dropout is the same in any process.
        torch.manual_seed(hash((task.seed, step, rank + number * ranks)))
        with accelerator.autocast():
            figures = task.objective(batch)
        (figures["loss"] * len(batch) / count).backward()
        log.add(figures)
    parameters = [each for each in task.objective.parameters() if each.requires_grad]
    if ranks > 1:
        _sum_gradients(parameters, accelerator)
    if not nn.utils.clip_grad_norm_(parameters, task.schedule.clip).isfinite():
        raise InputError(f"training diverged at step {step}; lower the learning rates")
    for optimizer in task.optimizers:
        optimizer.step()
        optimizer.zero_grad()
    log.samples += count
    return count


def _sum_gradients(parameters: list[nn.Parameter], accelerator: Accelerator) -> None:
    """Once for each update. Unlike DDP's, this lets a process have fewer micro-batches, or none."""
    used = parameters[0].new_tensor([each.grad is not None for each in parameters])
    own = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
    total = accelerator.reduce(torch.cat([used, *map(torch.flatten, own)]), "sum")
    used, *sums = total.split([len(used), *(each.numel() for each in parameters)])
    for parameter, anywhere, gradient in zip(parameters, used.tolist(), sums, strict=True):
        parameter.grad = gradient.view_as(parameter) if anywhere else None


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
    if state["version"] != 1:
        raise InputError(f"{path} has format version {state['version']}; upgrade aerial-vln")
    model.load_state_dict(model.state_dict() | state["weights"])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return state["done"], state["samples"]
