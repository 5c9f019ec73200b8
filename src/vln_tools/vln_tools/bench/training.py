"""Real optimiser steps of every stage of both papers, on random weights and pictures."""

from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import nn

from aeroduo_high.pilot_llm import PilotLLM
from aeroduo_high.presets import PilotConfig
from lightvln_node.model.network import LightVLN
from lightvln_node.presets import PRESETS, ModelConfig
from vln_core import language, runtime
from vln_core.episode import Episode
from vln_core.frames import Pose
from vln_tools.bench import pilot
from vln_tools.bench.rows import Row, tally, timed
from vln_tools.bench.stock import random_weights, stock_model
from vln_train import loop, tuning
from vln_train.aeroduo.pilot import ADAPTED, Piloting, PilotStage, adapt
from vln_train.aeroduo.surveys import Question, Survey
from vln_train.aeroduo.surveys import collate as collate_surveys
from vln_train.lightvln import stages
from vln_train.lightvln.batches import Batch, Step, Trajectory, collate
from vln_train.lightvln.labels import Sight
from vln_train.lightvln.objective import Objective
from vln_train.lightvln.recipe import LightVLNStage, Losses
from vln_train.log import Log
from vln_train.recipe import Lora, Stage
from vln_train.run import accelerator

OPENFLY = 1_600_000  # samples in an epoch
# The samples that the paper recipes see, and their micro-batches.
LIGHTVLN = {"stage2": 4 * OPENFLY, "base": 3 * OPENFLY, "stage1": OPENFLY}
PILOT = {"pretrain": (320_000, 1), "finetune": (160_000, 2)}
TOKENIZER = language.word_tokenizer(["stop"])


def rows(
    config: ModelConfig = PRESETS["paper"], qwen: PilotConfig = pilot.PAPER, batch: int = 256
) -> Iterator[Row]:
    peer = _stock(config, LightVLNStage(name="stage2", batch=batch))
    runs = [("stage2", False), ("stage2", True), ("base", False), ("stage1", False)]
    for name, cached in runs:
        stage = LightVLNStage.model_validate({"name": name, "batch": batch})
        model = random_weights(LightVLN, config.model_copy(update={"memory": name != "base"}))
        stages.unfreeze(model.to(accelerator().device), stage, Lora())
        speed = _speed(Objective(model, Losses()), _flights(config, stage, cached), stage)
        title = "train-gpu" + f"-{name}" * (name != "stage2") + "-cached" * cached
        found = _row(title, speed, LIGHTVLN[name])
        if name == "stage2":
            found |= {"peer": peer, "peer_name": "stock modules with peft", "speedup": speed / peer}
        yield found
    for name, (samples, micro) in PILOT.items():
        values = {"name": name, "steps": 1, "batch": min(batch, 16), "micro_batch": micro}
        step, model = PilotStage.model_validate(values), random_weights(PilotLLM, qwen)
        adapt(model.to(accelerator().device), Lora(rank=8))
        speed = _speed(Piloting(model, name), _maps(qwen, micro), step)
        yield _row(f"train-gpu-pilot-{name}", speed, samples)


def _row(name: str, speed: float, samples: int) -> Row:
    facts = {"hours": samples / speed / 3600, "peak_gb": runtime.peak_gb()}
    return tally(name, speed, "samples/s") | facts


def _stock(config: ModelConfig, stage: LightVLNStage) -> float:
    model = random_weights(stock_model, config).to(accelerator().device)
    for frozen in model.encoder, model.embedding, model.memory.tokenizer:
        frozen.requires_grad_(False)
    for part in (model.encoder, model.decoder) * (accelerator().mixed_precision == "bf16"):
        part.bfloat16()
    tuning.add_lora(model.decoder.train(), Lora(), ADAPTED)
    return _speed(Objective(model, Losses()), _flights(config, stage, False), stage, ours=False)


def _speed(objective: nn.Module, micro_batch: Any, stage: Stage, ours: bool = True) -> float:
    team, update = accelerator(), [micro_batch] * max(1, stage.batch // stage.micro_batch)
    if torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    optimizers = tuning.optimizers(objective.to(team.device), stage, lambda _: 1e-5)
    task = loop.Task(
        objective, optimizers, lambda _: (each for each in [update]), 1, stage.schedule, 0
    )
    with ExitStack() as stack:
        if ours and team.mixed_precision == "bf16":
            stack.enter_context(tuning.halved(objective))
        # Each update ends by reading the gradient's norm, which waits for the GPU.
        seconds = timed(lambda: loop.learn(task, team, 0, update, Log(None)), 0, 3)
    return sum(map(len, update)) / median(seconds)


def _flights(config: ModelConfig, stage: LightVLNStage, cached: bool) -> Batch:
    """Stage 1 takes neighbouring steps, and the others one step of each flight."""
    view, none, steps = config.view, np.empty(0, np.float32), 2 * config.history
    frame: Any = np.random.default_rng(0).integers(0, 256, (view.height, view.width, 3), np.uint8)
    if cached:
        frame = np.ones((config.grid[0] * config.grid[1], config.features), np.float16)
    place = 0, 0, 0
    episode = Episode(
        id="", instruction="stop " * 80, scene="", start=Pose(*place, 0), goal=place,
        reference=[place] * 2,
    )  # fmt: skip
    summaries = np.ones((steps, config.features), np.float16) if stage.name == "stage2" else None
    flights = [
        Trajectory(episode, [Step(0, 1, 1)] * steps, [Sight(frame, none, none)] * steps, summaries)
        for _ in range(min(stage.batch, stage.micro_batch))
    ]
    if stage.name == "stage1":
        return collate([(flights[0], n % steps) for n in range(len(flights))], config, TOKENIZER)
    config = config.model_copy(update={"memory": stage.name != "base"})
    return collate([(flight, config.history) for flight in flights], config, TOKENIZER)


def _maps(config: PilotConfig, count: int) -> Any:
    plane, none = np.zeros((config.resolution,) * 2, np.float32), np.zeros((0, 2), np.float32)
    question = Question("stop " * pilot.TOKENS, plane, none, none, plane[0, :2])
    pixels = np.random.default_rng(0).integers(0, 256, (config.size, config.size, 4), np.uint8)
    return collate_surveys([Survey(pixels, plane, None, [question])] * count, config, TOKENIZER)
