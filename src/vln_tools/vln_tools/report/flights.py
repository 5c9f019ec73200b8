"""A flight's part of the page: its story, on the map of its scene if that was one of ours."""

import json
from typing import Any

import numpy as np
from PIL import Image

from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.flight import Flight
from vln_core.frames import Point
from vln_core.messages import Start
from vln_tools.output import track
from vln_tools.replay.log import Log, Manifest, Said, Step
from vln_tools.report.story import TOLD, Story, data_url
from vln_vehicle.embedded import TownSettings

MARGIN, MAP_SIZE = 45.0, 768  # metres around the flight, and pixels
MOST_MISSIONS = 40  # on one page


def judged(flight: Flight) -> dict[str, Any]:
    """All that is shown of a flight that has no story."""
    from vln_core.protocols import strict  # it needs numba, which an aircraft's own report does not

    episode, score, stride = flight.episode, strict(flight), 1 + len(flight.path) // 150
    path = [*flight.path[:-1:stride].tolist(), flight.path[-1].tolist()]
    taken = f"{len(flight.actions)} steps" if len(flight.actions) else f"{flight.seconds:.0f} s"
    return {
        "title": episode.id, "instruction": episode.instruction,
        "outcome": f"{score['ending']} after {taken}",
        "success": score["success"], "cause": score["cause"], "ne": score["ne"],
        "goal": episode.goal[:2], "reference": [point[:2] for point in episode.reference],
        "tracks": {"": [[0, round(x, 1), round(y, 1), round(z, 1), None] for x, y, z in path]},
    }  # fmt: skip


def on_its_map(page: dict[str, Any], episode: Episode, origin: Point = (0, 0, 0)) -> dict[str, Any]:
    from vln_sim.render import top_view
    from vln_sim.scenes import scene_of

    scene = scene_of(episode)
    flown = [point[1:3] for each in page["tracks"].values() for point in each]
    points = np.array([*flown, *page.get("reference", [])] or [(0, 0)])
    (x, y), span = (
        (points.min(axis=0) + points.max(axis=0)) / 2,
        np.ptp(points, axis=0).max() + 2 * MARGIN,
    )
    picture = Image.fromarray(top_view(scene, x + origin[0], y + origin[1], span, MAP_SIZE))
    ground = {"image": data_url(picture), "box": [x - span / 2, y - span / 2, span, span]}
    names = [[each.x - origin[0], each.y - origin[1], each.name] for each in scene.landmarks]
    near = [each for each in names if max(abs(each[0] - x), abs(each[1] - y)) < span / 2]
    return page | {"ground": ground, "landmarks": near}


def of_bag(log: Log, mission: int | None = None) -> dict[str, Any]:
    """Its first missions, or the one of that number."""
    pages: list[dict[str, Any]] = []
    numbers: dict[int, int] = {}
    manifests: dict[str, Manifest] = {}
    story, drones = None, set[str]()

    def close() -> None:
        nonlocal story
        if story:
            pages.append(_page(story, len(numbers), manifests.get("")))
        story = None

    for time, item in track(log, "messages"):
        if isinstance(item, Manifest):
            manifests[item.node] = item
        elif isinstance(item, Said) and item.kind is Start:
            if item.message.mission not in numbers:
                close()
                number, drones = numbers.setdefault(item.message.mission, len(numbers) + 1), set()
                if number == mission or (not mission and number <= MOST_MISSIONS):
                    story = Story(item.message.instruction, time)
            drones.add(item.drone)
        elif story and isinstance(item, Said) and item.kind in TOLD:
            story.hear(time, item.drone, item.message)
            if story.outcomes.keys() >= drones:
                close()
        elif (
            story and isinstance(item, Step) and item.produced and not item.node.endswith("policy")
        ):
            story.timed(item.node, item.seconds)
    close()
    if not pages:
        wanted = f"no mission {mission}, but {len(numbers)}" if mission else "no mission of ours"
        raise InputError(
            f"{log.bag.path} holds {wanted}" + "".join(f"; {d}" for d in log.bag.damage[:1])
        )
    notes = list(log.bag.damage)
    if not mission and len(numbers) > len(pages):
        notes.append(f"These are the first {len(pages)} of {len(numbers)} missions; see --mission.")
    weights = {name: each.provenance for name, each in manifests.items() if each.provenance}
    return {"title": log.bag.path.name, "flights": pages, "notes": notes, "models": weights}


def _page(story: Story, number: int, launch: Manifest | None) -> dict[str, Any]:
    outcome = story.outcomes.get("low") or next(iter(story.outcomes.values()), None)
    page = story.told() | {
        "title": f"mission {number}",
        "outcome": str(outcome or "the bag ends in flight"),
    }
    if not launch:
        return page
    page["fence"], arguments = launch.settings["fence"], json.loads(launch.settings["arguments"])
    if not (arguments["rehearsal"] or arguments["vehicle"] == "sim"):
        return page
    if not (episode := _episode(launch.settings["system"], arguments)):
        return page
    shifted = arguments["origin"] and arguments["vehicle"] == "dji"
    if outcome and episode.instruction == story.instruction and number == 1 and not shifted:
        page = judged(Flight.of(episode, outcome)) | page
    return on_its_map(page, episode, (*episode.start[:2], 0) if shifted else (0, 0, 0))


def _episode(system: str, arguments: dict[str, Any]) -> Episode | None:
    from vln_sim.scenes import staged

    settings = TownSettings(**{name: arguments[name] for name in TownSettings.model_fields})
    try:
        return staged(settings, "route" if system == "hil" else "search")[1]
    except InputError:  # the bag has outlived its scene, or come from another computer
        return None
