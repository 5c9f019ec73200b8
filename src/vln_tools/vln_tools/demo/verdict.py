"""What a demo prints when it has flown."""

from collections.abc import Sequence
from pathlib import Path

from vln_core.episode import Episode
from vln_core.flight import Flight
from vln_core.messages import Outcome
from vln_core.protocols import strict
from vln_sim.landmarks import Mark
from vln_sim.objects import GroundObject
from vln_tools.output import Result
from vln_tools.report import page


def verdict(
    episode: Episode,
    instruction: str,
    outcome: Outcome,
    things: Sequence[Mark | GroundObject],
    files: Sequence[Path],
    bag: str,
) -> Result:
    if bag := bag * Path(bag).is_dir():  # a flight goes on without its recorder
        files = [*files, Path(bag).with_name(page.PAGE)]
        page.write(files[-1], page.of_paths([Path(bag)]))
    # Only the episode's own instruction has a known goal.
    score = strict(Flight.of(episode, outcome)) if instruction == episode.instruction else {}
    x, y, _ = outcome.path[-1]
    nearest = min(things, key=lambda each: (each.x - x) ** 2 + (each.y - y) ** 2, default=None)
    text = f"{outcome}, nearest to the {nearest.name}" if nearest else str(outcome)
    if score:
        text += (
            f", {score['ne']:.1f} m from the goal: {'success' if score['success'] else 'failure'}"
        )
    result = {
        "success": score.get("success"),
        "ending": outcome.ending.value,
        "ne": score.get("ne"),
        "steps": len(outcome.actions) or round(10 * outcome.seconds),  # control runs at 10 Hz
        "bag": bag or None,
        "report": None,
        "instruction": instruction,
        "actions": outcome.actions,
        "nearest": nearest and nearest.name,
        **{path.stem: str(path) for path in files},
    }
    return result, "\n".join([f"\n{text}", *(f"  {path}" for path in [*files, bag] if path)])
