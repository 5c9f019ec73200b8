"""Scoring one flight: strictly, or as an official evaluator does, quirks included."""

import math
from collections.abc import Callable
from typing import Any

from vln_core import paths
from vln_core.flight import Flight
from vln_core.mission import Ending

SUCCESS_RADIUS = 20.0
DETECTION_RADIUS, LONGEST_SEARCH = 25.0, 255.0  # HaL-13k's; the second is 51 points, 5 m apart
Scores = dict[str, Any]


def strict(flight: Flight) -> Scores:
    """Success is the agent's own stop within 20 m in 3D, in time and without touching anything."""
    episode, path, ending = flight.episode, flight.path, flight.ending
    if flight.contact is not None:
        path, ending = path[: flight.contact + 1], Ending.COLLISION
    ne, nearest = paths.errors(path, *episode.goal)
    success, was_near = ending is Ending.STOPPED and ne <= SUCCESS_RADIUS, nearest <= SUCCESS_RADIUS
    row = {
        "episode": episode.id,
        "success": success,
        "oracle_success": was_near,
        "spl": _share(paths.length(episode.course), paths.length(path)) if success else 0.0,
        "ne": ne,
        "ending": ending.value,
        "cause": "" if success else _cause(flight, ending, was_near),
        "steps": len(flight.actions),
        "vetoes": flight.vetoes,
    }
    if episode.search:
        row["sst"] = success * _share(episode.search.seconds, flight.seconds)
    return row


def openfly(flight: Flight) -> Scores:
    """It need not stop, it may fly through walls, and its SPL may exceed 1."""
    episode, path = flight.episode, flight.path
    ne, nearest = paths.errors(path[len(path) > 1 :], *episode.goal)
    length, success = 0.001 + paths.length(path), ne < SUCCESS_RADIUS
    spl = success * math.dist(episode.start.position, episode.goal) / length
    return {"success": success, "oracle_success": nearest < SUCCESS_RADIUS, "spl": spl, "ne": ne}


def aerialvln(flight: Flight) -> Scores:
    """Height counts only in nDTW."""
    episode, path = flight.episode, flight.path
    ne, nearest = paths.errors(path, *episode.goal, True)
    success = flight.ending in (Ending.STOPPED, Ending.LOST) and ne <= SUCCESS_RADIUS
    warping = paths.fast_dtw(paths.without_repeats(path), episode.course)
    ndtw = math.exp(-warping / (SUCCESS_RADIUS * len(episode.course)))
    row = {"success": success, "oracle_success": nearest <= SUCCESS_RADIUS, "ne": ne}
    return row | {"ndtw": ndtw, "sdtw": success * ndtw}


def hal13k(flight: Flight) -> Scores:
    """The evaluator, which knows where the target is, ends the flight at a near detection."""
    episode, path, seconds, success = flight.episode, flight.path, flight.seconds, False
    assert episode.search
    detections = flight.detections
    if detections is None:
        detections = [(len(path) - 1, seconds)] * (flight.ending is Ending.STOPPED)
    else:
        path = path[
            : 1 + sum(paths.length(path[:n]) <= LONGEST_SEARCH for n in range(2, len(path) + 1))
        ]
    for point, time in detections:
        ne, nearest = paths.errors(path[: point + 1], *episode.goal)
        if point < len(path) and (ne <= DETECTION_RADIUS or nearest <= SUCCESS_RADIUS):
            path, seconds, success = path[: point + 1], time, ne <= DETECTION_RADIUS
            break
    ne, nearest = paths.errors(path, *episode.goal)
    return {
        "success": success,
        "oracle_success": success or nearest <= SUCCESS_RADIUS,
        "spl": success * _share(paths.length(episode.course) - 20, paths.length(path)),
        "sst": success * _share(episode.search.seconds, seconds),
        "ne": ne,
    }


OFFICIAL: dict[str, Callable[[Flight], Scores]] = {
    "openfly": openfly,
    "aerialvln": aerialvln,
    "hal13k": hal13k,
}


def _share(best: float, taken: float) -> float:
    return max(best, 0) / taken if taken > max(best, 0) else 1.0


def _cause(flight: Flight, ending: Ending, was_near: bool) -> str:
    if ending in (Ending.COLLISION, Ending.LOST):
        return ending.value
    if ending not in (Ending.STOPPED, Ending.STEP_LIMIT, Ending.TIME_LIMIT):
        return "infrastructure"
    if was_near:
        return "passed the goal"
    if ending is not Ending.STOPPED:
        return "timeout"
    _, astray = paths.errors(flight.episode.course, *flight.path[-1].tolist())
    return "stopped early" if astray <= SUCCESS_RADIUS else "wrong landmark"
