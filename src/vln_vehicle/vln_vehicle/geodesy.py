"""Places on the Earth as users type them, and the world frame that is anchored to one."""

import math
import re
from collections.abc import Sequence

import pymap3d

from vln_core.errors import InputError
from vln_core.frames import Point

FARTHEST = 20_000.0  # metres from the origin; more is a slip, such as longitude first
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)"


def to_world(place: Sequence[float], origin: Sequence[float], sphere: float = 0) -> Point:
    """From latitude, longitude and altitude, on WGS 84 or else on a sphere of that radius."""
    shape = [pymap3d.Ellipsoid(sphere, sphere)] if sphere else []
    east, north, up = pymap3d.geodetic2enu(*place, *origin, *shape)
    return float(east), float(north), float(up)


def to_earth(position: Point, origin: Sequence[float], sphere: float = 0) -> Point:
    shape = [pymap3d.Ellipsoid(sphere, sphere)] if sphere else []
    latitude, longitude, altitude = pymap3d.enu2geodetic(*position, *origin, *shape)
    return float(latitude), float(longitude), float(altitude)


def read_origin(text: str) -> list[float]:
    [origin] = _rows("origin", text, "LATITUDE,LONGITUDE,ALTITUDE", most=1)
    return _on_earth("origin", origin)


def read_fence(text: str, origin: Sequence[float] | None) -> list[float]:
    """East and north of each corner. With an origin, they are typed as latitude and longitude."""
    if origin is None:
        return [value for corner in _rows("fence", text, "EAST,NORTH") for value in corner]
    corners = [_on_earth("fence", row) for row in _rows("fence", text, "LATITUDE,LONGITUDE")]
    points = [to_world([*corner, origin[2]], origin) for corner in corners]
    if (far := max(math.hypot(*point) for point in points)) > FARTHEST:
        raise InputError(
            f"a fence corner is {far / 1000:.0f} km from the origin; latitude comes first"
        )
    return [value for point in points for value in point[:2]]


def _rows(name: str, text: str, form: str, most: int | None = None) -> list[list[float]]:
    rows = [row.strip() for row in re.split(r"[;\n]", text) if row.strip()]
    pattern = r"\s*,\s*".join([_NUMBER] * len(form.split(",")))
    for row in rows or [text]:
        if not re.fullmatch(pattern, row) or len(rows) > (most or math.inf):
            between = "" if most else ", with semicolons between corners"
            raise InputError(f"write {name} as {form} in decimals{between}, not '{row[:60]}'")
    return [list(map(float, row.split(","))) for row in rows]


def _on_earth(name: str, place: list[float]) -> list[float]:
    if abs(place[0]) > 90 or abs(place[1]) > 180:
        raise InputError(f"{name}: {place[0]:g}, {place[1]:g} is no latitude and longitude")
    return place
