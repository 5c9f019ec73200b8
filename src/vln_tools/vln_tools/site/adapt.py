"""`vln adapt`: fine-tune with DAgger on a site's routes, and fly others before and after."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from lightvln_node.checkpoint import LightVLNCheckpoint
from vln_core.config import read_text
from vln_core.episode import Episode, write_episodes
from vln_core.errors import InputError
from vln_tools import train
from vln_tools.evaluate import results
from vln_tools.evaluate.run import Evaluation
from vln_tools.evaluate.trial import Trial
from vln_tools.output import Result, note
from vln_tools.report import page
from vln_train.datasets.dataset import Dataset
from vln_train.recipe import Recipe

HELD_OUT, TRAINING = "held-out.json", "training"
EVERY = 5  # one route in so many is held out


def run(dataset: Dataset, checkpoint: str, recipe: Recipe, controls: bool, out: Path) -> Result:
    """The same `out` resumes."""
    dataset.require("route")
    if dataset.layout.protocol:
        raise InputError(
            f"{dataset.layout.name} has no expert for DAgger; use `vln train lightvln`"
        )
    if len(episodes := dataset.distinct()) < 2 * EVERY:
        raise InputError(f"{dataset.path} needs at least {2 * EVERY} routes, to hold some out")
    if out.is_dir() and any(out.iterdir()) and not (out / TRAINING).exists():
        raise InputError(f"{out} holds other files; choose another --out")
    note(f"adapting in {out}; to resume, run the same command with --out {out}")
    kept = [episode for number, episode in enumerate(episodes) if number % EVERY]
    # Training first, since it refuses a folder that holds a run on other inputs.
    adapted = train.teach("lightvln", recipe, out / TRAINING, checkpoint, kept)
    if not (out / "checkpoint").exists():
        (out / "checkpoint").symlink_to(adapted.relative_to(out))

    def scores(name: str, weights: object, held: list[Episode], controls: bool) -> dict[str, Any]:
        folder, trial = out / name, Trial(arguments={"checkpoint": str(weights)})
        wanted = [folder / each / page.SCORES for each in ("", *page.CONTROLS * controls)]
        if not all(map(Path.exists, wanted)):
            note(f"flying the held-out routes {name}")
            write_episodes(folder / HELD_OUT, held)
            Evaluation(Dataset(folder / HELD_OUT), trial, folder).run(controls, False)
        return {each.parent.name: json.loads(read_text(each))["summary"] for each in wanted}

    held = episodes[::EVERY]
    readable = _readable(held, LightVLNCheckpoint(checkpoint))
    before = scores("before", checkpoint, readable, False) if readable else {}
    summaries = before | scores("after", adapted, held, controls)
    page.write(out / page.PAGE, page.of_evaluations([out / n for n in [*before, "after"]]))
    files = {"checkpoint": str(out / "checkpoint"), "report": str(out / page.PAGE)}
    lines = [results.summary_table("held out", summaries), *map(": ".join, files.items())]
    if refused := len(held) - len(readable):
        lines.insert(1, f"before, {checkpoint} refused {refused} more, whose names it did not know")
    return {"before": None, "refused_before": refused} | summaries | files, "\n".join(lines)


def _readable(episodes: list[Episode], checkpoint: LightVLNCheckpoint) -> list[Episode]:
    readable = []
    for episode in episodes if checkpoint.can_fly else ():
        with suppress(InputError):
            checkpoint.encode(episode.instruction)
            readable.append(episode)
    return readable
