"""The file in which users name a site's landmarks, and a first draft of it."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from vln_core.config import read_any_yaml
from vln_core.errors import InputError
from vln_core.frames import Point, Pose
from vln_core.sites import Place
from vln_core.tables import read_table
from vln_core.view import View
from vln_sim.landmarks import COLOURS
from vln_sim.render import render
from vln_sim.sites.site import STANDING, Site

FILES = "landmarks.yaml", "landmarks.yml", "landmarks.csv"  # the first that exists counts
MOST_PLACES, MOST_BYTES = 1000, 2**20
SMALLEST, LARGEST = 4.0, 25.0  # of a radius that is measured
SUGGESTED, APART, TALL = 40, 45.0, 8.0
_DULL = {"grey": (130, 130, 130), "brown": (125, 85, 55), "black": (35, 35, 35)}


def read_places(file: Path, site: Site, origin: Point) -> tuple[Place, ...]:
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file} is too large for at most {MOST_PLACES} landmarks")
    table = read_table(file, ("name", "x", "y"), ("x", "y", "radius"))
    rows = list(_listing(file) if file.suffix.lower() in (".yaml", ".yml", ".json") else table)
    if len(rows) > MOST_PLACES:
        raise InputError(f"{file} has {len(rows)} landmarks, and the limit is {MOST_PLACES}")
    places = {source: _place(row, source) for source, row in rows}
    # The whole file is in the scene's coordinates, or in those of the model that it came from.
    shift = max(
        (0.0, 0.0), origin[:2],
        key=lambda by: sum(_inside(site, p.x - by[0], p.y - by[1]) for p in places.values()),
    )  # fmt: skip
    return tuple(_located(place, site, shift, source) for source, place in places.items())


def draft(site: Site) -> str:
    """The tallest things that stand apart, named for their colour and shape."""
    statures = site.land.statures
    peaks = np.argwhere((statures == ndimage.maximum_filter(statures, 25)) & (statures >= TALL))
    found: list[Place] = []
    for cell in peaks[np.argsort(-statures[tuple(peaks.T)], kind="stable")][:50_000]:
        x, y = site.heights.points(cell).tolist()
        if len(found) < SUGGESTED and all(math.hypot(x - p.x, y - p.y) > APART for p in found):
            x, y = _outline(site, x, y).mean(axis=0).round().tolist()
            place = Place(name="thing", x=x, y=y, radius=_radius(site, x, y))
            kind = "tower" if statures[tuple(cell)] > 2.5 * place.radius else "building"
            found.append(place.model_copy(update={"name": f"{_colour(site, place)} {kind}"}))
    return "name,x,y,region,also\n" + "".join(f"{p.name},{p.x:g},{p.y:g},,\n" for p in found)


def _listing(file: Path) -> Iterator[tuple[str, Any]]:
    """A list of landmarks, or a mapping from each name to its [x, y] or its other fields."""
    rows = read_any_yaml(file)
    rows = rows.get("landmarks", rows) if isinstance(rows, dict) else rows
    if isinstance(rows, dict):
        rows = [{"name": name} | _fields(row) for name, row in rows.items()]
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{file} should list landmarks, each with a name, x and y")
    for number, row in enumerate(rows, 1):
        given = {str(key).strip().lower(): value for key, value in row.items() if value is not None}
        yield f"{file}, landmark {number}", given


def _fields(row: Any) -> dict[str, Any]:
    pair = isinstance(row, list) and len(row) == 2
    return row if isinstance(row, dict) else dict(zip("xy", row, strict=True)) if pair else {}


def _place(row: dict[str, Any], source: str) -> Place:
    also = row.get("also", [])
    also = also if isinstance(also, list) else re.split("[;,|]", str(also))
    words = {key: _tidy(row[key]) for key in ("name", "region") if key in row}
    return Place.parse(row | words | {"also": [*filter(None, map(_tidy, also))]}, source)


def _tidy(name: object) -> str:
    """Instructions put their own article before it."""
    printed = "".join(each if each.isprintable() else " " for each in str(name))
    return re.sub(r"(?i)^the ", "", " ".join(printed.split()))


def _inside(site: Site, x: float, y: float) -> bool:
    return site.heights.covers(x, y) and site.level(x, y) < math.inf


def _located(place: Place, site: Site, shift: Sequence[float], source: str) -> Place:
    x, y = place.x - shift[0], place.y - shift[1]
    if not _inside(site, x, y):
        raise InputError(
            f"{source}: ({place.x:g}, {place.y:g}) is outside the site; see its top.png"
        )
    return place.model_copy(update={"x": x, "y": y, "radius": place.radius or _radius(site, x, y)})


def _outline(site: Site, x: float, y: float) -> Any:
    """The points of the thing that stands at a place, if anything does."""
    (row, column), span = site.heights.cell_at(x, y), int(LARGEST)
    corner = np.maximum([row - span, column - span], 0)
    window = site.land.statures[corner[0] : row + span + 1, corner[1] : column + span + 1]
    near = site.land.statures[site.cells_within(x, y, SMALLEST)].max()
    # Trees and sheds that touch it are left out by their height, and its courtyard is put in.
    things, _ = ndimage.label(ndimage.binary_fill_holes(window >= max(STANDING, near / 3)))
    cells = np.argwhere(things)
    if near < STANDING and not things[tuple((row, column) - corner)]:
        return np.array([[x, y]])
    nearest = cells[np.hypot(*(cells + corner - (row, column)).T).argmin()]
    return site.heights.points(np.argwhere(things == things[tuple(nearest)]) + corner)


def _radius(site: Site, x: float, y: float) -> float:
    farthest = np.hypot(*(_outline(site, x, y) - (x, y)).T).max() + 0.5
    return round(float(np.clip(farthest, SMALLEST, LARGEST)), 1)


def _colour(site: Site, place: Place) -> str:
    scene, view, seen = site.named([place]), View(width=32, height=32), [np.zeros((1, 3))]
    top = site.heights.values[site.cells_within(place.x, place.y, place.radius)].max()
    for yaw in np.arange(4) * math.pi / 2:
        pose = Pose(place.x, place.y, 0.7 * top, yaw).moved(forward=-place.radius - 10)
        picture = render(scene, pose, view)
        seen.append(picture.rgb[picture.instances == 1])
    colour, known = np.median(np.concatenate(seen), axis=0), COLOURS | _DULL
    return min(known, key=lambda name: math.dist(known[name], 1.15 * colour))  # walls are shaded
