"""Scoring by the strict protocol."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from vln_core.actions import STOP
from vln_core.flight import Flight
from vln_core.frames import Point
from vln_core.mission import Ending

SUCCESS_RADIUS = 20.0
Scores = dict[str, Any]


def length(path: Sequence[Point]) -> float:
    return sum(map(math.dist, path, path[1:]))


def score(flight: Flight) -> Scores:
    """Success is the agent's own stop within 20 m in 3D, in time and without touching anything."""
    episode, outcome = flight.episode, flight.outcome
    path = outcome.path or [episode.start.position]
    errors = [math.dist(point, episode.goal) for point in path]
    success = outcome.ending is Ending.STOPPED and errors[-1] <= SUCCESS_RADIUS
    shortest = max(length(episode.reference), 1e-9)
    extra = {}
    if search := episode.search:
        sst = success * search.seconds / max(search.seconds, outcome.seconds)
        extra = {"sst": sst, "held_out": search.held_out}
    return {
        "episode": episode.id,
        "success": success,
        "oracle_success": min(errors) <= SUCCESS_RADIUS,
        "spl": success * shortest / max(shortest, length(path)),
        "ne": errors[-1],
        "ending": outcome.ending.value,
        "cause": "" if success else _cause(flight, path, min(errors) <= SUCCESS_RADIUS),
        "steps": len(outcome.actions),
        "vetoes": outcome.vetoes,
        **extra,
    }


def _cause(flight: Flight, path: Sequence[Point], was_near: bool) -> str:
    ending = flight.outcome.ending
    if ending is Ending.COLLISION:
        return "collision"
    if ending not in (Ending.STOPPED, Ending.STEP_LIMIT, Ending.TIME_LIMIT):
        return "infrastructure"
    if was_near:
        return "passed the goal"
    if ending is not Ending.STOPPED:
        return "timeout"
    on_the_way = any(
        math.dist(path[-1], point) <= SUCCESS_RADIUS for point in flight.episode.reference
    )
    return "stopped early" if on_the_way else "wrong landmark"


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    z = 1.959964
    centre = successes + z * z / 2
    spread = z * math.sqrt(successes * (1 - successes / trials) + z * z / 4)
    return max(0.0, (centre - spread) / (trials + z * z)), min(
        1.0, (centre + spread) / (trials + z * z)
    )


def summarise(flights: Sequence[Flight]) -> Scores:
    rows = [score(flight) for flight in flights]
    endings = Counter(row["ending"] for row in rows)
    actions = Counter(action for flight in flights for action in flight.outcome.actions)
    return {
        "episodes": len(rows),
        "sr": fmean(row["success"] for row in rows),
        "sr_interval": wilson(sum(row["success"] for row in rows), len(rows)),
        "osr": fmean(row["oracle_success"] for row in rows),
        "spl": fmean(row["spl"] for row in rows),
        **({"sst": fmean(row["sst"] for row in rows)} if "sst" in rows[0] else {}),
        "ne": fmean(row["ne"] for row in rows),
        "collision_rate": endings[Ending.COLLISION.value] / len(rows),
        "vetoes": sum(row["vetoes"] for row in rows),
        "immediate_stops": sum(flight.outcome.actions == [STOP.id] for flight in flights),
        "endings": dict(endings.most_common()),
        "actions": {str(action): count for action, count in sorted(actions.items())},
    }


def report(flights: Sequence[Flight]) -> Scores:
    scenes: dict[str, list[Flight]] = {}
    kinds: dict[str, list[Flight]] = {}
    for flight in flights:
        scenes.setdefault(flight.episode.scene, []).append(flight)
        if search := flight.episode.search:
            kinds.setdefault("held_out" if search.held_out else "trained", []).append(flight)
    return {
        "summary": summarise(flights),
        "scenes": {name: summarise(group) for name, group in scenes.items()},
        **({"kinds": {name: summarise(group) for name, group in kinds.items()}} if kinds else {}),
        "flights": [score(flight) for flight in flights],
    }
