"""Finding the scene that an episode or a user names: a seeded town, or an imported site."""

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from random import Random

import numpy as np

from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.sites import SiteName
from vln_sim.landmarks import COLOURS
from vln_sim.objects import HELD_OUT, OBJECTS, GroundObject
from vln_sim.routes import NoRoute, route
from vln_sim.scene import Scene
from vln_sim.searches import search
from vln_sim.sites import places
from vln_sim.sites.folder import card_of, land_of
from vln_sim.sites.mesh import Mesh, joined
from vln_sim.sites.site import Land, Site
from vln_sim.sites.window import Window
from vln_sim.town import search_town, town, town_of
from vln_vehicle.embedded import TownSettings

OBJECT_ROOM, OBJECTS_PER_HECTARE = 6.0, 4


def scene_of(episode: Episode) -> Scene:
    """A surveyed site's routes are seen through the simulator that it was made from."""
    if not episode.site:
        return town_of(episode.scene)
    return site(episode.site, "search" if episode.search else "route", live=not episode.search)


def name_site(folder: Path, landmarks: Path | None = None) -> SiteName:
    """As it is now, with the landmarks in that file, or else in its own."""
    folder = folder.expanduser().resolve()
    card = card_of(folder)
    bare = SiteName(folder=str(folder), mesh=card.mesh)
    own = (folder / name for name in places.FILES if (folder / name).exists())
    if not (file := landmarks or next(own, None)):
        return bare
    return bare.model_copy(update={"landmarks": places.read_places(file, site(bare), card.origin)})


@lru_cache(maxsize=4)
def site(name: SiteName, kind: str = "route", live: bool = False) -> Site:
    folder = Path(name.folder)
    if (card := card_of(folder)).mesh != name.mesh:
        raise InputError(f"{folder} has been imported again since the episodes were made")
    scene = Site.on(land_of(folder, card.mesh), folder.name, name.landmarks)
    if live and card.airsim:
        scene.window = Window(card.airsim, card.origin)
    return _with_objects(scene) if kind == "search" else scene


def staged(settings: TownSettings, kind: str) -> tuple[Scene, Episode]:
    """What the embedded simulator shows, and the episode at whose start it begins."""
    make = route if kind == "route" else search
    if not settings.scene:
        scene: Scene = (town if kind == "route" else search_town)(settings.town)
        return scene, make(scene, settings.episode)
    scene = site(name := name_site(Path(settings.scene)), kind)
    try:
        episode = make(scene, settings.episode)
    except NoRoute:  # it can still be flown by hand
        start = Pose(0, 0, math.ceil(scene.safe_altitudes[scene.reach, scene.reach]) + 5, 0)
        here = start.position
        episode = Episode(
            id=scene.name, instruction="", scene=scene.name, start=start, goal=here,
            reference=[here, here],
        )  # fmt: skip
    return scene, episode.model_copy(update={"site": name})


def _with_objects(scene: Site) -> Site:
    """Things to find, on open ground at the origin's level, as HaL-13k spawns its targets."""
    random, tops, objects, solids = Random(0), scene.land.tops.copy(), list[GroundObject](), []
    kinds = [kind for kind in OBJECTS if kind not in HELD_OUT]
    wanted = OBJECTS_PER_HECTARE * np.isfinite(tops).sum() / 1e4
    for _ in range(math.ceil(20 * wanted)):
        x, y = (random.uniform(-1, 1) * (scene.reach - OBJECT_ROOM) for _ in "xy")
        if len(objects) < wanted and abs(tops[scene.cells_within(x, y, OBJECT_ROOM)]).max() < 1.5:
            colour, yaw = random.choice(list(COLOURS)), random.uniform(0, math.tau)
            thing = GroundObject(random.choice(kinds), colour, x, y, yaw, None)
            lift = 0, 0, tops[scene.heights.cell_at(x, y)]
            tint, tops[scene.cells_within(x, y, 3)] = np.array(COLOURS[colour]), lift[2] + 3
            solids += [Mesh.solid(thing.place(p.solid) + lift, tint * p.tone) for p in thing.parts]
            objects.append(thing)
    land = Land(joined([scene.land.mesh, *solids]), scene.land.atlas, tops)
    return replace(scene, objects=objects, land=land)
