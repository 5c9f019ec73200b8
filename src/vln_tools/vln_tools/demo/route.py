"""The LightVLN demo."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lightvln_node.graph import Hil
from vln_core.episode import Episode
from vln_core.files import atomic
from vln_core.messages import Frame, Progress
from vln_ros.recorded import bag_of
from vln_sim.scene import Scene
from vln_sim.scenes import staged
from vln_sim.surroundings import surroundings
from vln_tools import pictures
from vln_tools.demo.verdict import verdict
from vln_tools.output import Result, note
from vln_tools.private_graph import launched, permit_for, privately


def look(arguments: Mapping[str, Any], out: Path) -> Result:
    scene, episode = _arrive(Hil.embedded(arguments))
    with atomic(out / "surroundings.png") as draft:
        pictures.panorama(scene, episode.start).save(draft)
    result = {"surroundings": str(out / "surroundings.png"), "instruction": episode.instruction}
    return result, f"for example: {episode.instruction}\npicture: {result['surroundings']}"


def fly(arguments: Mapping[str, Any], instruction: str | None, out: Path) -> Result:
    settings = Hil.embedded(arguments)
    scene, episode = _arrive(settings)
    typed = instruction not in (None, episode.instruction)
    instruction = episode.instruction if instruction is None else instruction
    settings.model_copy(update={"instruction": instruction}).graph()
    note(f"\nInstruction: {instruction}\n")

    frames: list[Frame] = []
    steps: list[Progress] = []

    def on_step(step: Progress) -> None:
        steps.append(step)
        note(step)

    graph, domain = privately(settings.model_copy(update={"bags": str(out)}))
    with launched(graph, domain) as (_, client):
        client.listen(Frame, frames.append)
        client.listen(Progress, on_step)
        outcome = client.fly(instruction, permit=permit_for(settings, client, instruction))
        outcome.raise_for_failure()
        client.wait(lambda: min(len(frames), len(steps)) >= len(outcome.actions), seconds=2)

    files = {name: out / name for name in ("route.png", "camera.gif", "surroundings.png")}
    with atomic(files["route.png"]) as draft:
        pictures.route_map(scene, outcome.path, None if typed else episode, instruction).save(draft)
    with atomic(files["camera.gif"]) as draft:
        pictures.save_animation(draft, frames, steps)
    with atomic(files["surroundings.png"]) as draft:
        pictures.panorama(scene, episode.start).save(draft)

    return verdict(
        episode, instruction, outcome, scene.landmarks, list(files.values()), bag_of(graph)
    )


def _arrive(settings: Hil) -> tuple[Scene, Episode]:
    scene, episode = staged(settings, "route")
    note(f"Around the drone in {scene.name.replace('town-', 'town ')}:")
    note("\n".join(surroundings(scene, episode.start)))
    return scene, episode
