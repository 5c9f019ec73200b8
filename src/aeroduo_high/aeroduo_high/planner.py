"""The planner: the high drone's end of the link. It answers each request with waypoints."""

import numpy as np

from aeroduo_high import planning
from aeroduo_high.mapper import Altitudes
from vln_core.component import Component, Inputs
from vln_core.frames import Matrix, Point
from vln_core.messages import Message
from vln_core.mission import Mission
from vln_core.rasters import Raster
from vln_core.search_messages import Forecast, Map, Plan, Request, Waypoints

SPARE = 1.0  # metres, for the map's errors


class PlannerArguments(Altitudes):
    plain_centroid: bool = False
    """Aim at the whole map's centroid, as the paper does, and not at its strongest peak's."""
    key_waypoints: bool = True
    """False sends the aim as the only waypoint, with no route: an ablation."""


class PlannerSettings(PlannerArguments):
    keep: float = 1.0
    """Metres that the low drone's supervisor keeps its centre from everything."""


class Planner(Component):
    Settings = PlannerSettings
    inputs, triggers, outputs = (Request, Map, Forecast), (Request,), (Waypoints, Plan)

    def __init__(self, settings: PlannerSettings, given: None = None) -> None:
        self._settings, self._searched = settings, list[Point]()
        blank = Raster(np.zeros((2, 2), np.float32), 0, 0, 1)
        self._plan(blank, blank, (0, 0, 0))  # compile before flying

    def reset(self, mission: Mission) -> None:
        self._searched, self._answer = [], Waypoints(mission.id, 0, [])

    def step(self, now: float, inputs: Inputs) -> list[Message]:
        request, found, forecast = inputs.get(Request), inputs.get(Map), inputs.get(Forecast)
        if not (request and found and forecast) or request.number < self._answer.number:
            return []
        if request.number == self._answer.number:
            return [self._answer] if request.held < request.number else []  # it was lost
        if request.searches > len(self._searched):
            self._searched.append(request.position)
        path = self._plan(forecast.probability, found.elevation, request.position)
        keys = planning.waypoints(path) if self._settings.key_waypoints else path[-1:]
        self._answer = Waypoints(request.mission, request.number, self._raised(keys))
        return [self._answer, Plan(request.mission, self._raised(path))]

    def _plan(self, probability: Raster, elevation: Raster, start: Point) -> Matrix:
        if self._settings.plain_centroid:
            aim = planning.centroid(probability)
        else:
            aim = planning.strongest_peak(probability, self._searched)
        if not self._settings.key_waypoints:
            return np.array([start[:2], aim])
        highest, margin = self._settings.highest_passable, self._settings.keep + SPARE
        return planning.route(elevation, highest, start, aim, margin)

    def _raised(self, path: Matrix) -> list[Point]:
        return [(x, y, self._settings.low_altitude) for x, y in path.tolist()]
