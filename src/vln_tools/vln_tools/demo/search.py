"""The AeroDuo demo, and its picture of what the high drone knew."""

import textwrap
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from aeroduo.graph import Dual
from vln_core.episode import Episode
from vln_core.files import atomic
from vln_core.frames import Point
from vln_core.messages import Outcome
from vln_core.protocols import SUCCESS_RADIUS
from vln_core.rasters import Raster
from vln_core.search_messages import Forecast, Map, Waypoints
from vln_ros.recorded import bag_of
from vln_sim.scenes import staged
from vln_sim.searches import suggestions
from vln_tools.demo.verdict import verdict
from vln_tools.output import Result, note
from vln_tools.pictures import FLOWN, GOAL, captioned, label
from vln_tools.private_graph import launched, permit_for, privately

PANEL = 720
HIGH, PLAN = "#ffd54a", "#ff4fd8"


def look(arguments: Mapping[str, Any], out: Path) -> Result:
    scene, episode = staged(Dual.embedded(arguments), "search")
    found = suggestions(scene, episode.start)
    return {"instructions": found}, "\n".join(["From here, the drones could be told:", *found])


def fly(arguments: Mapping[str, Any], instruction: str | None, out: Path) -> Result:
    settings = Dual.embedded(arguments)
    scene, episode = staged(settings, "search")
    instruction = episode.instruction if instruction is None else instruction
    settings.instruction_check()(instruction)
    note(f"Instruction: {instruction}\n")
    maps: deque[Map] = deque(maxlen=1)
    forecasts: deque[Forecast] = deque(maxlen=1)
    plans: list[Waypoints] = []
    high: list[Outcome] = []
    graph, domain = privately(settings.model_copy(update={"bags": str(out)}))
    with launched(graph, domain) as (_, client):
        client.listen(Map, maps.append, "high")
        client.listen(Forecast, forecasts.append, "high")
        client.listen(Outcome, high.append, "high")
        client.listen(Waypoints, plans.append)
        outcome = client.fly(instruction, note, permit_for(settings, client, instruction))
        outcome.raise_for_failure()
        client.wait(lambda: high and maps and forecasts, seconds=2)
    files = []
    if high and maps and forecasts:
        files.append(out / "search.png")
        goal = episode if instruction == episode.instruction else None
        with atomic(files[0]) as draft:
            picture(
                maps[-1], forecasts[-1], plans, outcome.path, high[0].path, goal, instruction
            ).save(draft)
    return verdict(episode, instruction, outcome, scene.objects, files, bag_of(graph))


def picture(
    found: Map,
    forecast: Forecast,
    plans: Sequence[Waypoints],
    low: Sequence[Point],
    high: Sequence[Point],
    episode: Episode | None,
    title: str,
) -> Image.Image:
    """The last orthophoto with both tracks, beside the probability map with every plan."""
    corners = np.array([[0, 0], found.elevation.values.shape])
    points = np.vstack([found.elevation.points(corners), np.array(low)[:, :2]])
    (west, south), span = points.min(axis=0), np.ptp(points, axis=0).max()

    def at(x: float, y: float, *_: float) -> tuple[float, float]:
        return PANEL * (x - west) / span, PANEL * (1 - (y - south) / span)

    def panel(raster: Raster) -> np.ndarray:
        step = span / PANEL / raster.cell
        shift = (west - raster.x) / raster.cell, (south + span - raster.y) / raster.cell
        affine = (step, 0, shift[0], 0, -step, shift[1])
        image = Image.fromarray(raster.values)
        return np.asarray(
            image.transform(
                (PANEL, PANEL), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR
            )
        )

    photo, chance = panel(found.orthophoto), panel(forecast.probability)
    heat = np.sqrt(chance / max(chance.max(), 1e-9))[..., None]
    glow = 0.4 * photo.mean(axis=2, keepdims=True) * (1 - heat) + heat * (255, 90, 0)
    left, right = Image.fromarray(photo), Image.fromarray(glow.astype(np.uint8))
    pen = ImageDraw.Draw(left)
    for path, colour, name in (high, HIGH, "high"), (low, FLOWN, "low"):
        pen.line([at(*point) for point in path], colour, 3, joint="curve")
        label(pen, at(path[-1][0], path[-1][1] + 8), name)
    label(pen, at(*low[0]), "start")
    if episode:
        pen.circle(at(*episode.goal), SUCCESS_RADIUS * PANEL / span, outline=GOAL, width=2)
    pen = ImageDraw.Draw(right)
    for plan in plans:
        pen.line([at(*point) for point in plan.waypoints], PLAN, 1)
        for point in plan.waypoints:
            pen.circle(at(*point), 2, PLAN)
    sheet = Image.fromarray(np.hstack([np.asarray(left), np.asarray(right)]))
    legend = (
        "Left: the last orthophoto, the low (blue) and high (yellow) drones' tracks, and the goal "
        "(green). Right: the probability map, and every plan's waypoints."
    )
    return captioned(sheet, [*textwrap.wrap(title, 190), legend])
