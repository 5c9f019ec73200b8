"""The `nano` detector's training: find a prompted object in the low drone's pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt
from tokenizers import Tokenizer
from torch import Tensor, nn

from aeroduo_low.presets import SpotterCheckpoint, SpotterConfig
from aeroduo_low.spotter import SpotterNetwork
from vln_core import language
from vln_core.frames import Pose
from vln_sim import search_wording
from vln_sim.landmarks import COLOURS
from vln_sim.multirotor import SimMultirotor
from vln_sim.objects import OBJECTS, GroundObject
from vln_sim.render import render
from vln_sim.town import search_town
from vln_sim.townscape import Town
from vln_train.classify import Classifiers
from vln_train.feeder import Collector
from vln_train.patches import patch_labels
from vln_train.recipe import Recipe, Stage
from vln_train.run import Lesson, Run
from vln_train.team import Update

PROMPTS = 4  # per frame
FULL_COVER = 0.08
NAMELESS = 0.15  # the share of prompts whose kind is an unknown word, and that any kind matches
SCORE_WEIGHT = 50.0
_KINDS, _COLOURS = list(OBJECTS), list(COLOURS)


class SpottingStage(Stage):
    name: Literal["spotting"]
    steps: PositiveInt
    rate: PositiveFloat = 1e-2


class DetectorRecipe(Recipe):
    stages: Sequence[SpottingStage] = Field(min_length=1)


@dataclass
class Sightings:
    frames: NDArray[Any]
    classes: NDArray[
        Any
    ]  # frames × patches × 2: 1 + the nearest object's kind and colour, or zeros
    boxes: NDArray[Any]  # frames × patches × 4: its edges, in patches from this one's middle
    masks: NDArray[Any]  # frames × prompts × patches
    tokens: NDArray[Any]
    valid: NDArray[Any]

    def __len__(self) -> int:
        return len(self.frames)


class Scout(Collector):
    ROUND = 32

    def collect(self, steps: range, random: Random) -> list[Update]:
        return [[self._batch(size, steps, random) for size in self.micro_batches()] for _ in steps]

    def _batch(self, count: int, steps: range, random: Random) -> Sightings:
        rows = [
            self._sighting(self.scene(steps, random, search_town), random) for _ in range(count)
        ]
        *arrays, prompts = zip(*rows, strict=True)
        padded = language.pad([self.tokenizer.encode(text) for each in prompts for text in each], 4)
        return Sightings(*map(np.stack, arrays), *(a.reshape(count, PROMPTS, -1) for a in padded))

    def _sighting(self, scene: Town, random: Random) -> tuple[Any, ...]:
        pitch = SimMultirotor.pitch + random.uniform(-0.08, 0.08)
        picture = render(scene, _viewpoint(scene, random), self.config.view, pitch)
        things = scene.object_instances
        cover, nearest, _ = patch_labels(picture, self.config.grid, things, FULL_COVER)
        middles = np.tile(np.indices(self.config.grid)[::-1].reshape(2, -1).T + 0.5, 2)
        classes, boxes = np.zeros((len(nearest), 2), int), np.zeros((len(nearest), 4), np.float32)
        seen = {scene.objects[n]: n for n in np.flatnonzero(cover.any(axis=1)).tolist()}
        for thing, number in seen.items():
            own, shown = nearest == 1 + number, picture.instances == things[number]
            y, x = shown.any(axis=1).nonzero()[0], shown.any(axis=0).nonzero()[0]
            classes[own] = 1 + _KINDS.index(thing.kind), 1 + _COLOURS.index(thing.colour)
            boxes[own] = np.array([x[0], y[0], x[-1] + 1, y[-1] + 1]) / 12 - middles[own]
        masks, prompts = np.zeros((PROMPTS, len(nearest)), np.float32), []
        for mask in masks:
            asked, nameless = _to_ask(scene, list(seen), random), random.random() < NAMELESS
            words = search_wording.appearance(asked, random)
            prompts.append(f"{words.split()[0]} thing" if nameless else words)
            for thing, number in seen.items():
                if thing.colour == asked.colour and (nameless or thing.kind == asked.kind):
                    np.maximum(mask, cover[number], out=mask)
        return picture.rgb, classes, boxes, masks, prompts


def _viewpoint(scene: Town, random: Random) -> Pose:
    while True:
        thing, yaw = random.choice(scene.objects), random.uniform(-math.pi, math.pi)
        pose = Pose(thing.x, thing.y, random.uniform(4.5, 8), yaw)
        pose = pose.moved(forward=-random.uniform(6, 40), turn=random.uniform(-0.8, 0.8))
        if scene.heights.values[scene.heights.cell_at(pose.x, pose.y)] < pose.z - 1:
            return pose


def _to_ask(scene: Town, seen: list[GroundObject], random: Random) -> GroundObject:
    """Something in the picture, or a look-alike, or anything at all."""
    draw = random.random()
    if not seen or draw > 0.85:
        return random.choice(scene.objects)
    thing = random.choice(seen)
    alike = [
        each for each in scene.objects if each.colour == thing.colour or each.kind == thing.kind
    ]
    return thing if draw < 0.45 else random.choice(alike)


class Spotting(nn.Module):
    def __init__(self, model: SpotterNetwork) -> None:
        super().__init__()
        self.model = model
        self.heads = Classifiers(
            model.config.convolutions[-1], [1 + len(_KINDS), 1 + len(_COLOURS)]
        )

    def forward(self, batch: Sightings) -> dict[str, Tensor]:
        tensor = partial(torch.as_tensor, device=self.heads.weight.device)
        features, classes = self.model.encoder(tensor(batch.frames)), tensor(batch.classes)
        logits = self.model(features, tensor(batch.tokens), tensor(batch.valid)).float()
        score = F.binary_cross_entropy_with_logits(logits, tensor(batch.masks))
        errors = (self.model.box(features).float() - tensor(batch.boxes)).abs().mean(dim=-1)
        box = (errors * (classes[..., 0] > 0)).sum() / (1 + classes[..., 0].count_nonzero())
        kind, colour = self.heads(features, classes)
        total = SCORE_WEIGHT * score + 0.5 * box + 3 * (kind + colour)
        return {"loss": total, "score": score, "box": box, "kind": kind, "colour": colour}


class DetectorRun(Run):
    RECIPE, CHECKPOINT = DetectorRecipe, SpotterCheckpoint

    def fresh_model(self) -> tuple[SpotterNetwork, Tokenizer]:
        tokenizer = language.word_tokenizer(search_wording.appearances())
        values = self.recipe.model | {"vocabulary": tokenizer.get_vocab_size()}
        return SpotterNetwork(SpotterConfig.parse(values, "the recipe's model")), tokenizer

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        stage, updates = lesson.stage, self.feed(lesson, Scout)
        return self.fit(lesson, Spotting(lesson.model), updates, stage.steps, lambda _: stage.rate)
