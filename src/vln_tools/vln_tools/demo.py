"""`vln demo`: one mission in an embedded town, over real ROS 2 nodes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lightvln_node.graph import Hil
from vln_core import metrics
from vln_core.episode import Episode
from vln_core.files import atomic
from vln_core.flight import Flight
from vln_core.messages import Frame, Progress
from vln_sim.routes import route
from vln_sim.scene import Scene
from vln_sim.surroundings import surroundings
from vln_sim.town import town
from vln_tools import pictures
from vln_tools.output import Result, note
from vln_tools.private_graph import private_graph


def look(arguments: Mapping[str, Any], out: Path) -> Result:
    scene, episode = _arrive(Hil.from_arguments(arguments))
    with atomic(out / "surroundings.png") as draft:
        pictures.panorama(scene, episode.start).save(draft)
    result = {"surroundings": str(out / "surroundings.png"), "instruction": episode.instruction}
    return result, f"for example: {episode.instruction}\npicture: {result['surroundings']}"


def fly(arguments: Mapping[str, Any], instruction: str | None, out: Path) -> Result:
    settings = Hil.from_arguments(arguments)
    scene, episode = _arrive(settings)
    typed = instruction not in (None, episode.instruction)
    instruction = episode.instruction if instruction is None else instruction
    settings.model_copy(update={"instruction": instruction}).check()
    note(f"\nInstruction: {instruction}\n")

    frames: list[Frame] = []
    steps: list[Progress] = []

    def on_step(step: Progress) -> None:
        steps.append(step)
        note(step)

    with private_graph(settings) as client:
        client.listen(Frame, frames.append)
        client.listen(Progress, on_step)
        outcome = client.fly(instruction)
        outcome.raise_for_failure()
        client.wait(lambda: min(len(frames), len(steps)) >= len(outcome.actions), seconds=2)

    # Only the route's own instruction has a known goal.
    score = {} if typed else metrics.score(Flight(episode, outcome))
    files = {name: out / name for name in ("route.png", "camera.gif", "surroundings.png")}
    with atomic(files["route.png"]) as draft:
        pictures.route_map(scene, outcome.path, None if typed else episode, instruction).save(draft)
    with atomic(files["camera.gif"]) as draft:
        pictures.save_animation(draft, frames, steps)
    with atomic(files["surroundings.png"]) as draft:
        pictures.panorama(scene, episode.start).save(draft)

    x, y, _ = outcome.path[-1]
    nearest = min(scene.landmarks, key=lambda each: (each.x - x) ** 2 + (each.y - y) ** 2)
    verdict = f"{outcome}, nearest to the {nearest.name}"
    if score:
        verdict += (
            f", {score['ne']:.1f} m from the goal: {'success' if score['success'] else 'failure'}"
        )
    result = {
        "success": score.get("success"),
        "ending": outcome.ending.value,
        "ne": score.get("ne"),
        "steps": len(outcome.actions),
        "bag": None,
        "report": None,
        "instruction": instruction,
        "actions": outcome.actions,
        "nearest": nearest.name,
        **{path.stem: str(path) for path in files.values()},
    }
    return result, "\n".join([f"\n{verdict}", *(f"  {path}" for path in files.values())])


def _arrive(settings: Hil) -> tuple[Scene, Episode]:
    scene = town(settings.town)
    episode = route(scene, settings.route)
    note(
        "\n".join(
            [f"Around the drone in town {settings.town}:", *surroundings(scene, episode.start)]
        )
    )
    return scene, episode
