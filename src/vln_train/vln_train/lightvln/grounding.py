"""Grounding: learning to see landmarks and to find them by name, before learning to fly.

The frames of one flight are nearly alike, so they teach an encoder slowly. These are unrelated.
"""

import math
from dataclasses import dataclass
from functools import lru_cache, partial
from random import Random

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightvln_node.model.network import LightVLN
from vln_core import language
from vln_core.frames import Pose
from vln_sim import wording
from vln_sim.landmarks import COLOURS, KINDS, Landmark, Mark, resemble
from vln_sim.scene import Scene
from vln_train.classify import Classifiers
from vln_train.feeder import Collector
from vln_train.lightvln.batches import Array
from vln_train.lightvln.labels import RESIZED_SHARE, landmark_labels, look
from vln_train.team import Update

PHRASES = 4  # landmarks named per frame
MASK_WEIGHT = 10.0


@dataclass
class Pictures:
    frames: Array
    classes: Array  # frames × patches × 2: 1 + the nearest landmark's kind and colour, or zeros
    depth: Array  # frames × patches: the logarithm of the nearest surface's depth
    masks: Array  # frames × `PHRASES` × patches: how surely each named landmark is there
    texts: dict[str, Array]  # what names them

    def __len__(self) -> int:
        return len(self.frames)


class Photographer(Collector):
    ROUND = 32

    def collect(self, steps: range, random: Random) -> list[Update]:
        sizes = self.micro_batches()
        return [[self._pictures(size, steps, random) for size in sizes] for _ in steps]

    def texts(self, named: list[Mark], random: Random) -> dict[str, Array]:
        names = [wording.name(landmark, random) for landmark in named]
        encodings = [self.tokenizer.encode(name, add_special_tokens=False) for name in names]
        return dict(zip(("tokens", "valid"), language.pad(encodings, 8), strict=True))

    def _pictures(self, count: int, steps: range, random: Random) -> Pictures:
        config, rows, named = self.config, [], []
        for _ in range(count):
            scene = self.scene(steps, random)
            pose, resized = _viewpoint(scene, random), random.random() < RESIZED_SHARE
            picture = look(scene, pose, config.view, resized)
            cover, nearest, depth = landmark_labels(scene, picture, config.grid)
            seen = [scene.landmarks[n - 1] for n in np.unique(nearest) if n] or scene.landmarks
            named += [_to_name(scene, seen, random) for _ in range(PHRASES)]
            masks = cover[[scene.landmarks.index(each) for each in named[-PHRASES:]]]
            rows.append((config.view.fit(picture.rgb), _classes(scene)[nearest], depth, masks))
        frames, classes, depths, masks = map(np.stack, zip(*rows, strict=True))
        return Pictures(frames, classes, np.log(depths / 40), masks, self.texts(named, random))


class GroundingObjective(nn.Module):
    def __init__(self, model: LightVLN) -> None:
        super().__init__()
        self.model = model
        # Heads only shape the features; checkpoints leave them out.
        classes = Classifiers(model.config.features, [1 + len(KINDS), 1 + len(COLOURS)])
        self.heads = nn.ModuleDict(
            {"classes": classes, "depth": nn.Linear(model.config.features, 1)}
        )

    def forward(self, batch: Pictures) -> dict[str, Tensor]:
        model = self.model
        tensor = partial(torch.as_tensor, device=model.act.device)
        features = model.encoder(tensor(batch.frames))
        meanings, losses = self.meanings(batch)
        if model.encoder.training:
            losses["kind"], losses["colour"] = self.heads["classes"](
                features, tensor(batch.classes)
            )
            depth = self.heads["depth"](features)[..., 0].float()
            losses["depth"] = F.smooth_l1_loss(depth, tensor(batch.depth), beta=0.1)
        patches = model.projector.hidden(features).repeat_interleave(PHRASES, dim=0)
        _, scores = model.aggregation(patches, meanings, model.projector.last)
        mask = F.binary_cross_entropy_with_logits(scores.float(), tensor(batch.masks).flatten(0, 1))
        return {"loss": MASK_WEIGHT * mask + sum(losses.values()), "mask": mask, **losses}

    def meanings(self, batch: Pictures) -> tuple[Tensor, dict[str, Tensor]]:
        """A vector for each named landmark, and any losses on how it was found."""
        texts = {
            n: torch.as_tensor(a, device=self.model.act.device) for n, a in batch.texts.items()
        }
        return self.model.read(**texts).mean, {}


def _viewpoint(scene: Scene, random: Random) -> Pose:
    """Somewhere in the open, roughly facing a landmark."""
    while True:
        landmark, yaw = random.choice(scene.landmarks), random.uniform(-math.pi, math.pi)
        pose = Pose(landmark.x, landmark.y, random.uniform(8, 33), yaw)
        pose = pose.moved(forward=-random.uniform(15, 130), turn=random.uniform(-1, 1))
        if (level := scene.level(pose.x, pose.y)) < math.inf:
            pose = pose.moved(up=max(level, 0))
            if scene.is_open(pose.position):
                return pose


def _to_name(scene: Scene, seen: list[Mark], random: Random) -> Mark:
    """Mostly a landmark in the picture; otherwise one that could be mistaken for it."""
    landmark = random.choice(seen)
    if random.random() < 0.6:
        return landmark
    return random.choice([other for other in scene.landmarks if resemble(other, landmark)])


@lru_cache(maxsize=32)
def _classes(scene: Scene) -> Array:
    """A site's landmarks have no kind or colour, and two digits of their numbers do as well."""
    kinds, colours = list(KINDS), list(COLOURS)
    named = [
        (kinds.index(each.kind), colours.index(each.colour)) if isinstance(each, Landmark)
        else (number % len(kinds), number // len(kinds) % len(colours))
        for number, each in enumerate(scene.landmarks)
    ]  # fmt: skip
    return np.array([(-1, -1), *named]) + 1
