"""The pilot's data: maps from the real mapper along the expert's flights, and questions."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from aeroduo_high.bearing import stated_yaw
from aeroduo_high.mapper import Altitudes, Atlas, MapperSettings
from aeroduo_high.presets import PilotConfig
from aeroduo_high.sheet import STEP_SCALE, Sheet
from vln_core import language
from vln_core.episode import Episode
from vln_core.frames import Floats, Pose
from vln_sim import search_wording, wording
from vln_sim.landmarks import COLOURS, KINDS, Landmark
from vln_sim.multirotor import HighMultirotor
from vln_sim.objects import OBJECTS, GroundObject
from vln_sim.scene import Scene
from vln_sim.searches import describable, search
from vln_sim.town import search_town, town_of
from vln_train.feeder import Collector
from vln_train.team import Update

SIGMA = 8.0  # metres
LOW_AHEAD, HIGH_AHEAD = 90, 10  # the paper's k for each drone, in seconds of the expert's flight
REFERRALS = 4  # per map, in pretraining
NAMELESS = 0.12  # the share of targets whose kind becomes an unknown word
# A landmark's kind and colour, then an object's. The first class of each is "none".
CLASSES = [1 + len(KINDS), 1 + len(COLOURS), 1 + len(OBJECTS), 1 + len(COLOURS)]
NO_STEP = np.full(2, np.nan, np.float32)
Array = NDArray[Any]


class Question(NamedTuple):
    text: str
    label: Floats
    hints: Floats
    offsets: Floats
    step: Floats  # NaN where there is none to learn
    named: Sequence[int] = ()  # what the text names, as `CLASSES`


class Survey(NamedTuple):
    pixels: Array
    depth: Floats  # NaN where unseen
    classes: Array | None  # what each output cell holds, as `CLASSES`, if that is known
    questions: list[Question]


@dataclass
class Surveys:
    pixels: Array
    depth: Array
    classes: Array | None
    rows: Array  # each question's map
    tokens: Array
    valid: Array
    label: Array
    hints: Array
    offsets: Array
    step: Array
    named: Array

    def __len__(self) -> int:
        return len(self.pixels)


class Surveyor(Collector):
    ROUND = 24

    def collect(self, steps: range, random: Random) -> list[Update]:
        surveys: list[Survey] = []
        while len(surveys) < len(steps) * self.size:
            surveys += self._fly(self._episode(steps, random), random)
        random.shuffle(surveys)  # one flight's maps are much alike
        sizes = self.micro_batches()
        groups = [[[surveys.pop() for _ in range(n)] for n in sizes] for _ in steps]
        return [
            [collate(each, self.config, self.tokenizer) for each in update] for update in groups
        ]

    def _episode(self, steps: range, random: Random) -> Episode:
        if self.episodes:
            return random.choice(self.episodes)
        return search(self.scene(steps, random, search_town), random.getrandbits(48))

    def _fly(self, episode: Episode, random: Random) -> Iterator[Survey]:
        assert episode.search
        scene, atlas = town_of(episode.scene), Atlas(MapperSettings())
        drone = HighMultirotor(scene, episode.start, lambda: 0.0)
        for second, position in enumerate(episode.search.high):
            if not atlas.wants(position):
                continue
            drone.pose = Pose(*position, math.pi / 2)
            sheet = Sheet(atlas.add(drone.sense(depth=True)[1]), self.config)
            if self.stage.name == "pretrain":
                questions = [_referral(sheet, scene, random) for _ in range(REFERRALS)]
            else:
                questions = [_guidance(sheet, scene, episode, second, random)]
            yield survey(sheet, questions, _classes(sheet, scene) if self.config.detail else None)


def survey(sheet: Sheet, questions: list[Question], classes: Array | None = None) -> Survey:
    heights, altitude = sheet.map.elevation.values, sheet.map.path[-1][2]
    seen = sheet.from_map(~np.isnan(heights))
    depth = 1 - sheet.from_map(np.nan_to_num(heights)) / np.maximum(seen, 0.5) / altitude
    return Survey(sheet.pixels, np.where(seen > 0.5, depth, np.nan), classes, questions)


def collate(surveys: Sequence[Survey], config: PilotConfig, tokenizer: Tokenizer) -> Surveys:
    pixels, depths, classes, asked = zip(*surveys, strict=True)
    rows = np.repeat(np.arange(len(surveys)), [len(questions) for questions in asked])
    texts, *answers = zip(*(question for questions in asked for question in questions), strict=True)
    padded = language.pad(
        [language.encode(tokenizer, t, config.max_tokens, False) for t in texts], 16
    )
    known = None if classes[0] is None else np.stack(classes)
    return Surveys(
        np.stack(pixels), np.stack(depths), known, rows, *padded, *map(np.stack, answers)
    )


def gaussian(sheet: Sheet, x: float, y: float) -> Floats:
    squares = ((sheet.points - (x, y)) ** 2).sum(axis=-1)
    return np.exp(-squares / (2 * SIGMA**2)).astype(np.float32)


def guidance_label(sheet: Sheet, future: list[tuple[float, float, float]]) -> Floats:
    """A Gaussian at the last of the low drone's future points that is on the map, kept off
    obstacles, with a peak of 1."""
    elevation = sheet.map.elevation
    x, y, _ = ([point for point in future if elevation.covers(*point[:2])] or future)[-1]
    x, y = elevation.points(elevation.cell_at(x, y))
    blocked = sheet.from_map(elevation.values > Altitudes().highest_passable)
    label = gaussian(sheet, x, y) * (1 - blocked)
    return label / max(label.max(), 1e-6)


def _guidance(
    sheet: Sheet, scene: Scene, episode: Episode, second: int, random: Random
) -> Question:
    assert episode.search
    high, text = np.array(episode.search.high), episode.instruction
    step = (high[min(second + HIGH_AHEAD, len(high) - 1)] - high[second])[:2] / STEP_SCALE
    thing = min(scene.objects, key=lambda each: math.dist((each.x, each.y), episode.goal[:2]))
    text = text.lower().replace(thing.kind, "thing") if random.random() < 2 * NAMELESS else text
    return Question(
        sheet.ask(text),
        guidance_label(sheet, episode.reference[second : second + LOW_AHEAD]),
        sheet.hints(stated_yaw(episode.instruction)),
        sheet.offsets(),
        step.astype(np.float32),
        _numbers(thing.beside, thing),
    )


def _referral(sheet: Sheet, scene: Scene, random: Random) -> Question:
    """Referring segmentation: a landmark, or an object beside one. Some are off the map."""
    things = describable(scene)
    shown = [each for each in things if sheet.map.elevation.covers(each.x, each.y)]
    thing = random.choice(shown if shown and random.random() < 0.85 else things)
    assert thing.beside
    if random.random() < 0.25:
        text, named = f"the {wording.name(thing.beside, random)}", _numbers(thing.beside, None)
        apart = np.linalg.norm(sheet.points - (thing.beside.x, thing.beside.y), axis=-1)
        label = np.clip((thing.beside.radius - apart) / SIGMA + 0.7, 0, 1).astype(np.float32)
    else:
        text = search_wording.describe(thing, 5 * random.randrange(72), random)
        text = text.lower().replace(thing.kind, "thing") if random.random() < 2 * NAMELESS else text
        label, named = gaussian(sheet, thing.x, thing.y), _numbers(thing.beside, thing)
    return Question(sheet.ask(text), label, sheet.hints(None), sheet.offsets(), NO_STEP, named)


def _numbers(landmark: Landmark | None, thing: GroundObject | None) -> list[int]:
    numbers = []
    for named, kinds in (landmark, list(KINDS)), (thing, list(OBJECTS)):
        numbers += (
            [1 + kinds.index(named.kind), 1 + list(COLOURS).index(named.colour)]
            if named
            else [0, 0]
        )
    return numbers


def _classes(sheet: Sheet, scene: Scene) -> Array:
    points = sheet.points.reshape(-1, 2)
    classes = np.zeros((len(points), len(CLASSES)), np.int64)
    size = len(sheet.points)
    for thing in scene.objects:
        column, row = np.floor((sheet.corner - (thing.x, thing.y)) * (-size, size) / sheet.span)
        if 0 <= row < size and 0 <= column < size:
            classes[int(row * size + column)] = _numbers(None, thing)
    for landmark in scene.landmarks:
        assert isinstance(landmark, Landmark)  # a pilot is trained only in towns
        near = np.hypot(points[:, 0] - landmark.x, points[:, 1] - landmark.y) < landmark.radius + 5
        classes[near, :2] = _numbers(landmark, None)[:2]
    return classes
