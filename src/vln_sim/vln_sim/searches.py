"""Search episodes: an object 100 to 300 m away, and the expert's paths for both drones."""

import math
from collections.abc import Iterator
from functools import lru_cache
from random import Random

import numpy as np

from vln_core import routing
from vln_core.episode import Episode, Search
from vln_core.frames import Matrix, Point, Pose
from vln_sim import search_wording
from vln_sim.objects import HELD_OUT, GroundObject
from vln_sim.routes import ATTEMPTS, NoRoute
from vln_sim.scene import Scene
from vln_sim.town import search_town, share_out

LOW_ALTITUDE, HIGH_ALTITUDE = 6.0, 100.0
NEAREST, FARTHEST = 100.0, 300.0
BEARING_ERROR = 20  # degrees either way
TWIN_SPACING = 45.0  # nearer than this, a twin would fit the description too
SPEED = 5.0  # the expert's
HIGH_LEAD = 1.6  # how much sooner the high drone arrives
HIGH_WANDER = 45.0  # metres; it keeps the route well inside its picture
LONGEST_DETOUR = 1.5


def searches(seeds: range, count: int) -> Iterator[Episode]:
    return (search(search_town(seed), number) for seed, number in share_out(seeds, count))


def search(scene: Scene, number: int) -> Episode:
    """The scene's search of that number, which is always the same one."""
    name = f"{scene.name}/{number}"
    random = Random(name)
    for _ in range(ATTEMPTS if describable(scene) else 0):
        thing = random.choice(describable(scene))
        start = Pose(thing.x, thing.y, LOW_ALTITUDE, random.uniform(-math.pi, math.pi))
        start = start.moved(forward=-random.uniform(NEAREST, FARTHEST))
        if not (scene.is_open(start.position) and abs(scene.level(*start[:2])) < LOW_ALTITUDE / 2):
            continue
        if (low := _low_path(scene, start, thing)) is not None:
            break
    else:
        raise NoRoute(f"{scene.name} has no search: it needs {NEAREST:g} m of open, level ground")
    # Rounding to five degrees is part of the error.
    error = random.uniform(-1, 1) * (BEARING_ERROR - 2.5)
    degrees = _compass(start.yaw - math.radians(error))
    facts = Search(
        target=thing.name,
        held_out=thing.kind in HELD_OUT,
        seconds=len(low) - 1,
        high=_points(_high_path(low, random), HIGH_ALTITUDE),
    )
    return Episode(
        id=name,
        instruction=search_wording.describe(thing, degrees, random),
        scene=scene.name,
        start=start._replace(yaw=random.uniform(-math.pi, math.pi)),
        goal=(thing.x, thing.y, 1.0),
        reference=_points(low, LOW_ALTITUDE),
        search=facts,
    )


def suggestions(scene: Scene, start: Pose, count: int = 8) -> list[str]:
    """Instructions for some of the things that lie at a search's distance from `start`."""
    things = [
        each for each in describable(scene) if NEAREST < start.range(each.x, each.y) < FARTHEST
    ]
    return [
        f"Find the {thing.name}{f' beside the {thing.beside.name}' if thing.beside else ''}, "
        f"on a bearing of {_compass(start.yaw + start.bearing(thing.x, thing.y))} degrees."
        for thing in things[:count]
    ]


@lru_cache(maxsize=32)
def describable(scene: Scene) -> list[GroundObject]:
    """The objects that their appearance singles out; in a town, with their landmark."""
    return [
        thing
        for thing in [each for each in scene.objects if each.beside] or scene.objects
        if not any(
            other is not thing
            and (other.kind, other.colour) == (thing.kind, thing.colour)
            and math.hypot(other.x - thing.x, other.y - thing.y) < TWIN_SPACING
            for other in scene.objects
        )
    ]


@lru_cache(maxsize=32)
def _grid(scene: Scene) -> routing.Grid:
    return routing.occupancy(scene.heights.values, LOW_ALTITUDE - 2, 2)


def _low_path(scene: Scene, start: Pose, thing: GroundObject) -> Matrix | None:
    """A point for each second of flight, unless the way is long or shut."""
    heights = scene.heights
    cells = routing.route(
        _grid(scene), heights.cell_at(*start[:2]), heights.cell_at(thing.x, thing.y)
    )
    path = np.vstack([start[:2], heights.points(cells)[4::4], heights.points(cells[-1])])
    length = routing.length(path)
    reaches = math.dist(path[-1], (thing.x, thing.y)) < 5
    if not reaches or length > LONGEST_DETOUR * start.range(thing.x, thing.y):
        return None
    return np.vstack([start[:2], routing.resample(path, round(length / SPEED))])


def _high_path(low: Matrix, random: Random) -> Matrix:
    """Ahead of the low drone, and drifting to a random place near the target."""
    progress = np.minimum(HIGH_LEAD * np.arange(len(low)) / (len(low) - 1), 1)[:, None]
    end = low[-1] + [random.uniform(-HIGH_WANDER, HIGH_WANDER) for _ in "xy"]
    return low[0] + progress * (end - low[0])


def _compass(yaw: float) -> int:
    return round((90 - math.degrees(yaw)) / 5) * 5 % 360


def _points(path: Matrix, altitude: float) -> list[Point]:
    return [(x, y, altitude) for x, y in path.round(2).tolist()]
