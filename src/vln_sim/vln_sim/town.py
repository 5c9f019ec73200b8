"""Seeded towns. Episodes name a town by its seed, so a seed must give the same town for ever."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState  # unlike Generator, its streams are frozen across versions
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from vln_core.errors import InputError
from vln_core.view import Pixels
from vln_sim import streets
from vln_sim.landmarks import COLOURS, KINDS, SIZES, Landmark
from vln_sim.objects import HELD_OUT, OBJECTS, GroundObject
from vln_sim.scene import Weather
from vln_sim.shapes import Solid, box, gable, lathe, normals, placed
from vln_sim.streets import Points
from vln_sim.townscape import GROUND, PLAIN, WINDOWS, Surfaces, Town

FIRST_UNSEEN = 1_000_000  # lower seeds are for training and tuning
LAST_SEED = 2**32 - 1
REACH = 260
LANDMARKS = 72
LANDMARK_SPACING = 42.0  # over twice the success radius, so the wrong landmark is a failure

_TERRAINS = [(96, 128, 72), (132, 138, 84), (176, 158, 116), (128, 108, 84), (150, 152, 148)]
_WALLS = [(168, 164, 156), (186, 170, 142), (140, 112, 92), (122, 128, 138), (150, 140, 124)]
_SKIES = [((88, 140, 215), (198, 216, 232)), ((140, 150, 165), (200, 203, 208)),
          ((104, 128, 186), (232, 206, 180))]  # fmt: skip
_CUBE, _ROOF = box(1, 1, 0, 1), gable(1.08, 1.08, 0, 1)
_TRUNK = lathe([(0.14, 0), (0.14, 0.35)], 3)
_CROWNS = [lathe([(1, 0.2), (0, 1)], 5), lathe([(0.4, 0.3), (1, 0.6), (0.4, 1)], 5)]


class _Piece(NamedTuple):
    solid: Solid
    colour: ArrayLike
    pattern: int = PLAIN


_Thing = list[_Piece]


class _Plots:
    """Hands out circles of land that overlap neither the streets nor each other."""

    def __init__(self, random: RandomState, plan: Points) -> None:
        self._random, self._plan = random, plan
        self._taken = np.empty((0, 3))

    def offers(self, count: int) -> list[list[float]]:
        """Random places, as x, y, distance to the kerb and the street's direction."""
        points = self._random.uniform(-REACH + 18, REACH - 18, (count, 2))
        return list(np.column_stack([points, *streets.nearest(self._plan, points)]).tolist())

    def claim(self, x: float, y: float, radius: float) -> bool:
        east, north, radii = self._taken.T
        if (np.hypot(east - x, north - y) < radii + radius).any():
            return False
        self._taken = np.vstack([self._taken, (x, y, radius)])
        return True


def share_out(seeds: range, count: int) -> Iterator[tuple[int, int]]:
    """The town and number of `count` episodes, shared as evenly as possible, town by town."""
    for place, seed in enumerate(seeds[:count]):
        for number in range(len(range(place, count, len(seeds)))):
            yield seed, number


def seed_of(scene: str) -> int:
    if not (match := re.fullmatch(r"(?:search-)?town-(\d{1,10})", scene)):
        raise InputError(f"unknown scene '{scene}'; a town is named like town-{FIRST_UNSEEN}")
    return int(match[1])


def town_of(scene: str) -> Town:
    return (search_town if scene.startswith("search") else town)(seed_of(scene))


@lru_cache(maxsize=32)
def town(seed: int) -> Town:
    return _build(seed, with_objects=False)


@lru_cache(maxsize=32)
def search_town(seed: int) -> Town:
    """A town with vehicles and other things to find, most of them beside its landmarks."""
    return _build(seed, with_objects=True)


def _build(seed: int, with_objects: bool) -> Town:
    if not 0 <= seed <= LAST_SEED:
        raise InputError(f"a town's seed lies between 0 and {LAST_SEED}, not {seed}")
    random = RandomState(seed)
    plan = streets.PLANS[random.randint(len(streets.PLANS))](random, REACH)
    plots = _Plots(random, plan)
    landmarks = _landmarks(random, plots)
    objects = _objects(random, plots, landmarks, seed) if with_objects else []
    things = [*map(_pieces, landmarks), *_buildings(random, plots), *_trees(random, plots)]
    things += map(_pieces, objects)

    azimuth, elevation = random.uniform(0, math.tau), random.uniform(0.55, 1.2)
    sun = np.array([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)])
    sun /= np.linalg.norm(sun)
    light = random.uniform(0.85, 1.08) * random.uniform(0.95, 1.05, 3)
    terrain = _TERRAINS[random.randint(len(_TERRAINS))] + random.uniform(-12, 12, 3)
    land = [_Piece(box(8000, 8000, -1, 0), terrain, GROUND)]
    zenith, horizon = np.array(_SKIES[random.randint(len(_SKIES))], np.float32)
    weather = Weather(zenith, horizon, haze=random.uniform(450, 1400))
    ground = _paint_ground(random, plan, things, terrain * light, sun)
    surfaces = _surfaces([land, *things], sun, light)
    name = f"{'search-' * with_objects}town-{seed}"
    return Town(name, REACH, weather, landmarks, objects, surfaces, ground)


def _landmarks(random: RandomState, plots: _Plots) -> list[Landmark]:
    # No pair of kind and colour repeats, so a name is never ambiguous; each half alone is.
    names = list(itertools.product(KINDS, COLOURS))
    offers = iter(plots.offers(2500))
    found: list[Landmark] = []
    for index in random.permutation(len(names))[:LANDMARKS]:
        (kind, colour), size = names[index], list(SIZES)[random.randint(len(SIZES))]
        landmark = Landmark(kind, colour, size, 0, 0, 0)
        for x, y, kerb, yaw in offers:
            if (
                kerb > landmark.radius
                and all(math.hypot(other.x - x, other.y - y) > LANDMARK_SPACING for other in found)
                and plots.claim(x, y, landmark.radius + 3)
            ):
                found.append(replace(landmark, x=x, y=y, yaw=yaw + random.randint(4) * math.pi / 2))
                break
    return found


def _objects(
    random: RandomState, plots: _Plots, landmarks: list[Landmark], seed: int
) -> list[GroundObject]:
    kinds = [kind for kind in OBJECTS if seed >= FIRST_UNSEEN or kind not in HELD_OUT]
    places: list[tuple[float, float, Landmark | None]] = []
    for landmark in landmarks * 3:
        angle, apart = random.uniform(0, math.tau), landmark.radius + random.uniform(9, 13)
        x, y = landmark.x + apart * math.cos(angle), landmark.y + apart * math.sin(angle)
        places.append((x, y, landmark))
    places += [(x, y, None) for x, y, kerb, _ in plots.offers(300) if kerb < 0]
    found = []
    for x, y, beside in places:
        kind, colour = (
            kinds[random.randint(len(kinds))],
            list(COLOURS)[random.randint(len(COLOURS))],
        )
        if max(abs(x), abs(y)) < REACH - 10 and plots.claim(x, y, 5.5):
            found.append(GroundObject(kind, colour, x, y, random.uniform(0, math.tau), beside))
    return found


def _pieces(landmark: Landmark | GroundObject) -> _Thing:
    colour = np.array(COLOURS[landmark.colour])
    return [
        _Piece(landmark.place(part.solid), colour * part.tone, WINDOWS if part.windows else PLAIN)
        for part in landmark.parts
    ]


def _buildings(random: RandomState, plots: _Plots) -> list[_Thing]:
    tall_share = random.uniform(0.12, 0.3)
    buildings = []
    for x, y, kerb, yaw in plots.offers(random.randint(900, 2200)):
        length, width = random.uniform(10, 22), random.uniform(9, 16)
        if kerb < width / 2 + 1 or not plots.claim(x, y, 0.45 * math.hypot(length, width)):
            continue
        height = random.uniform(14, 32) if random.rand() < tall_share else random.uniform(4, 11)
        colour = np.array(_WALLS[random.randint(len(_WALLS))]) * random.uniform(0.8, 1.1)
        building = [_Piece(placed(_CUBE, x, y, yaw, (length, width, height)), colour, WINDOWS)]
        if height < 8:
            roof = placed(_ROOF, x, y, yaw, (length, width, 3)) + (0, 0, height)
            building.append(_Piece(roof, colour * (0.72, 0.6, 0.56)))
        buildings.append(building)
    return buildings


def _trees(random: RandomState, plots: _Plots) -> list[_Thing]:
    trees = []
    for x, y, kerb, yaw in plots.offers(random.randint(400, 1300)):
        radius, height = random.uniform(2, 3.6), random.uniform(6, 13)
        if kerb > 1 and plots.claim(x, y, radius):
            leaves = np.array([58, 88, 50]) * random.uniform(0.75, 1.2)
            parts = (_TRUNK, (84, 64, 46)), (_CROWNS[random.randint(len(_CROWNS))], leaves)
            scale = (radius, radius, height)
            trees.append([_Piece(placed(solid, x, y, yaw, scale), tint) for solid, tint in parts])
    return trees


def _surfaces(things: list[_Thing], sun: Points, light: Points) -> Surfaces:
    rows = [(*piece, instance) for instance, thing in enumerate(things) for piece in thing]
    solids, *columns = zip(*rows, strict=True)
    counts = [len(solid) for solid in solids]
    colours, patterns, instances = (np.repeat(column, counts, axis=0) for column in columns)
    triangles = np.concatenate(solids)
    facing = normals(triangles)
    facing /= np.linalg.norm(facing, axis=1, keepdims=True)
    brightness = 0.74 + 0.3 * facing @ sun
    patterns[(patterns == WINDOWS) & (np.abs(facing[:, 2]) > 0.1)] = PLAIN
    return Surfaces(
        triangles.astype(np.float32),
        np.minimum(colours * light * brightness[:, None], 255).astype(np.float32),
        np.stack([-facing[:, 1], facing[:, 0]], axis=1).astype(np.float32),
        patterns.astype(np.int32),
        instances.astype(np.int32),
    )


def _paint_ground(
    random: RandomState, plan: Points, things: list[_Thing], terrain: Points, sun: Points
) -> Pixels:
    scale = 2  # pixels per metre
    size = (2 * REACH * scale,) * 2
    patches = terrain * random.uniform(0.86, 1.12, (40, 40, 1))
    picture = Image.fromarray(patches.astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
    pen = ImageDraw.Draw(picture)
    half = streets.HALF_WIDTH
    for width, grey in (2 * half + 3, 165), (2 * half, 78), (0.5, 190):  # pavement, road, line
        for street in (plan + REACH) * scale:
            pen.line(street.ravel().tolist(), (grey, grey, grey + 3), round(width * scale))

    shadows = Image.new("L", size)
    pen = ImageDraw.Draw(shadows)
    triangles = np.concatenate([piece.solid for thing in things for piece in thing])
    triangles = triangles[normals(triangles) @ sun > 0]
    flattened = triangles[..., :2] - triangles[..., 2:] * sun[:2] / sun[2]
    for corners in ((flattened + REACH) * scale).reshape(-1, 6).tolist():
        pen.polygon(corners, 90)
    picture.paste((10, 14, 28), mask=shadows)
    return np.array(picture)
