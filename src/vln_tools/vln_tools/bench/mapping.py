"""The high drone's geometry, on the released AeroDuo's scale: 1024² frames and 0.3 m cells."""

import math
import tracemalloc
from functools import cache
from statistics import median
from typing import Any

import numpy as np

from aeroduo_high import ortho, planning
from vln_core import routing
from vln_core.frames import Pose, rotation_of
from vln_core.rasters import Raster
from vln_core.view import Shot, View
from vln_sim.render import render
from vln_sim.town import FIRST_UNSEEN, town
from vln_tools.bench.rows import Row, row, timed

CELL, ALTITUDE, HIGHEST = 0.3, 80.0, 4.0
RELEASED = "the released AeroDuo, as measured on a like processor"
RELEASED_MAP, RELEASED_PLAN = 0.82, 0.9  # seconds; its quickest plan
ROUTES = 20


@cache
def _shots() -> list[Shot]:
    view, shots = View(width=1024, height=1024, fov=120), []
    for step in range(5):
        pose = Pose(13 * step - 26, 20 * step - 40, ALTITUDE, math.pi / 2)
        rgb, depth, _ = render(town(FIRST_UNSEEN), pose, view, math.pi / 2)
        shots.append(Shot(rgb, pose.position, rotation_of(pose.yaw, math.pi / 2), view.fov, depth))
    return shots


def _map() -> tuple[Raster, Raster]:
    return ortho.stitch([ortho.rectify(shot, CELL) for shot in _shots()], CELL)


def map_rows() -> list[Row]:
    whole, tiles = timed(_map), [ortho.rectify(shot, CELL) for shot in _shots()]
    added = timed(lambda: ortho.stitch([*tiles[1:], ortho.rectify(_shots()[0], CELL)], CELL))
    tracemalloc.start()
    cells = _map()[1].values.shape
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return [
        row("map", whole, RELEASED_MAP, RELEASED) | {"cells": cells, "peak_mb": megabytes},
        row("map-one-new-frame", added, RELEASED_MAP, RELEASED),
    ]


def plan_rows() -> list[Row]:
    elevation, random = _map()[1], np.random.default_rng(0)
    grid = routing.occupancy(elevation.values, HIGHEST, math.ceil(planning.MARGIN / CELL))
    free, trials = np.argwhere(grid == routing.FREE), list[dict[str, float]]()
    while len(trials) < ROUTES:
        start, goal = map(tuple, free[random.integers(len(free), size=2)].tolist())
        # The peers have no answer where there is no route.
        reachable = tuple(routing.search(grid, start, goal)[-1]) == goal
        if reachable and 110 < CELL * math.dist(start, goal) < 300:
            trials.append(_time_route(elevation, grid, start, goal))
    seconds = {name: [trial[name] for trial in trials] for name in trials[0]}
    peer, name = min((median(seconds[name]), name) for name in ("pyastar2d", "dijkstra3d"))
    return [
        row("plan", seconds["plan"], RELEASED_PLAN, RELEASED),
        row("plan-search", seconds["search"], peer, name),
    ]


def _time_route(elevation: Raster, grid: routing.Grid, start: Any, goal: Any) -> dict[str, float]:
    from dijkstra3d import dijkstra
    from pyastar2d import astar_path

    weights = np.where(grid, grid, np.inf).astype(np.float32)
    squares = ((np.moveaxis(np.indices(grid.shape), 0, -1) - goal) ** 2).sum(axis=-1)
    probability = elevation._replace(values=np.exp(-squares * CELL**2 / 128).astype(np.float32))
    x, y = elevation.points(start)

    def plan() -> None:
        aim = planning.strongest_peak(probability)
        planning.waypoints(planning.route(elevation, HIGHEST, (x, y, 0), aim))

    calls = {
        "plan": plan,
        "search": lambda: routing.search(grid, start, goal),
        "pyastar2d": lambda: astar_path(weights, start, goal, allow_diagonal=True),
        "dijkstra3d": lambda: dijkstra(weights, start, goal, connectivity=8, compass=True),
    }
    return {name: median(timed(call, seconds=0, runs=3)) for name, call in calls.items()}
