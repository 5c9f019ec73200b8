"""Choosing a site's routes so that each region, landmark, length and manoeuvre gets its share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, islice

from vln_core.episode import Episode
from vln_core.errors import InputError, unknown
from vln_core.paths import length
from vln_sim.routes import route
from vln_sim.sites.site import Site

LENGTHS = {"short": 100.0, "medium": 200.0, "long": float("inf")}  # under that many metres
MANOEUVRES = "straight", "left", "right", "climb", "descend"
POOL, FRESH, PATIENCE = 48, 2, 5000  # candidates: at hand, new for each route, and in a row in vain
OTHERS = ""
Facets = dict[str, str]


def read_quotas(texts: Sequence[str], site: Site) -> dict[str, dict[str, float]]:
    """Each is FACET:CLASS=SHARE. What a facet's quotas leave is for its other classes."""
    classes = {
        "region": {_region(site, n) for n in range(len(site.landmarks))},
        "landmark": {each.name.lower() for each in site.landmarks},
        "length": set(LENGTHS),
        "manoeuvre": set(MANOEUVRES),
    }
    quotas: dict[str, dict[str, float]] = {}
    for text in texts:
        typed = text.lower().replace("maneuver", "manoeuvre")
        if not (match := re.fullmatch(r"\s*(\w+)\s*:\s*(.+?)\s*=\s*(\d*\.?\d+)\s*(%?)\s*", typed)):
            raise InputError(f"a quota is written like length:long=30%, not '{text}'")
        facet, name, share, percent = match.groups()
        if facet not in classes:
            raise unknown("kind of quota", facet, classes)
        if name not in classes[facet]:
            raise unknown(facet, name, classes[facet])
        quotas.setdefault(facet, {})[name] = float(share) / (100 if percent else 1)
    for facet, shares in quotas.items():
        shares[OTHERS] = left = 1 - sum(shares.values())
        if left < -1e-6 or (left > 0.015 and classes[facet] <= shares.keys()):
            raise InputError(f"the quotas by {facet} add up to {1 - left:.0%}")
    return quotas


def shared_out(
    site: Site, total: int, quotas: dict[str, dict[str, float]]
) -> Iterator[tuple[Episode, Facets]]:
    """Quotas are met exactly. Beyond them, the classes that have the fewest routes come first."""
    room = {facet: _whole(shares, total) for facet, shares in quotas.items()}
    candidates = ((each := route(site, number), facets(site, each)) for number in count())
    pool, taken = list(islice(candidates, POOL)), defaultdict[str, Counter[str]](Counter)

    def rooms(found: Facets) -> list[tuple[dict[str, int], str]]:
        return [(left, found[f] if found[f] in left else OTHERS) for f, left in room.items()]

    def fits(candidate: tuple[Episode, Facets]) -> bool:
        return all(left[name] for left, name in rooms(candidate[1]))

    def need(candidate: tuple[Episode, Facets]) -> tuple[int, float]:
        crowding = sum(
            taken[facet][name] * len(taken[facet]) for facet, name in candidate[1].items()
        )
        return sum(left[name] for left, name in rooms(candidate[1])), -crowding

    for _ in range(total):
        pool = [*filter(fits, [*pool, *islice(candidates, FRESH)])][-POOL:]
        if not (pool := pool or list(islice(filter(fits, islice(candidates, PATIENCE)), 1))):
            lacking = (f"{f}:{n or 'other'}" for f in room for n in room[f] if room[f][n])
            raise InputError(f"the site has too few routes for the quotas on {', '.join(lacking)}")
        chosen = pool.pop(max(range(len(pool)), key=lambda n: need(pool[n])))
        for left, name in rooms(chosen[1]):
            left[name] -= 1
        for facet, name in chosen[1].items():
            taken[facet][name] += 1
        yield chosen


def facets(site: Site, episode: Episode) -> Facets:
    """Its region and landmark are its goal's. A change of height outranks its first turn."""
    goal, metres = episode.legs[-1].landmark, length(episode.course)
    first = site.landmarks[episode.legs[0].landmark]
    bearing = episode.start.bearing(first.x, first.y)
    turn = "straight" if abs(bearing) < 0.26 else "left" if bearing > 0 else "right"
    rise = next(filter(None, (leg.altitude - episode.start.z for leg in episode.legs)), 0)
    return {
        "region": _region(site, goal),
        "landmark": site.landmarks[goal].name.lower(),
        "length": next(name for name, longest in LENGTHS.items() if metres < longest),
        "manoeuvre": "climb" if rise > 0 else "descend" if rise else turn,
    }


def _region(site: Site, landmark: int) -> str:
    place = site.landmarks[landmark]
    quarter = f"{'north' if place.y > 0 else 'south'}-{'east' if place.x > 0 else 'west'}"
    return place.region.lower() or quarter


def _whole(shares: dict[str, float], total: int) -> dict[str, int]:
    """Counts that add up to the total."""
    counts, so_far = {}, 0.0
    for name, share in shares.items():
        counts[name] = round((so_far + share) * total) - round(so_far * total)
        so_far += share
    return counts
