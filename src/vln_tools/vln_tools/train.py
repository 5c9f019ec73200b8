"""`vln train`."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TaskID

from vln_core.episode import Episode
from vln_core.errors import InputError, unknown
from vln_core.resources import share
from vln_tools.output import Result, folder_for, note
from vln_train.datasets.dataset import Dataset
from vln_train.recipe import Recipe
from vln_train.run import RUN, Run

REPORTS = 10  # lines of figures for each stage
# Each model's run, named here so that training one does not import the others' libraries.
_RUNS = {
    "lightvln": ("vln_train.lightvln.train", "LightVLNRun"),
    "pilot": ("vln_train.aeroduo.pilot", "PilotRun"),
    "navigator": ("vln_train.aeroduo.navigator", "NavigatorRun"),
    "detector": ("vln_train.aeroduo.detector", "DetectorRun"),
}


def run_of(model: str) -> type[Run]:
    module, name = _RUNS[model]
    return getattr(import_module(module), name)


def choose_recipe(
    model: str, preset: str | None, file: Path | None, dataset: bool = False
) -> Recipe:
    if preset and file:
        raise InputError("give --preset or --recipe, not both: a recipe names its own preset")
    if not file:
        folder, preset = share("vln_train") / "config/training", preset or "nano"
        shipped = {
            path.stem.removeprefix(f"{model}_"): path for path in folder.glob(f"{model}_*.yaml")
        }
        if not (file := (dataset and shipped.get(f"{preset}_dataset")) or shipped.get(preset)):
            raise unknown(f"{model} preset", preset, shipped)
    return run_of(model).RECIPE.read(file)


def run(
    model: str, recipe: Recipe, dataset: Dataset | None, start: str | None, out: Path | None,
    **sources: Path | None,
) -> Result:  # fmt: skip
    """`sources` are a `Run`'s cache, minivla and refcoco."""
    if out and out.is_dir() and any(out.iterdir()) and not (out / RUN).exists():
        raise InputError(f"{out} holds files that are not a training run; choose another --out")
    if dataset and model not in ("lightvln", "pilot"):
        raise InputError(f"the {model} makes its own data, and takes no --episodes")
    for option, owner in ("minivla", "lightvln"), ("refcoco", "pilot"):
        if sources.get(option) and model != owner:
            raise InputError(f"--{option} goes with `vln train {owner}`")
    if not out and int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError("several processes need one --out, in a folder that they all see")
    if dataset:
        dataset.require("route" if model == "lightvln" else "search")
    given = list(dataset.episodes()) if dataset and not dataset.layout.protocol else []
    if model == "pilot" and given and given[0].site:
        raise InputError("the pilot learns from a town's labels or from HaL-13k, and not in a site")
    out, leads = folder_for("train", out, force=True), _leads()
    if leads:
        note(f"training in {out}; to resume, run the same command with --out {out}")
    checkpoint = teach(model, recipe, out, start, given, None if given else dataset, **sources)
    if not leads:
        raise SystemExit
    return {"checkpoint": str(checkpoint)}, f"checkpoint: {checkpoint}"


def teach(
    model: str, recipe: Recipe, out: Path, start: str | None, episodes: Sequence[Episode],
    dataset: Dataset | None = None, **sources: Path | None,
) -> Path:  # fmt: skip
    console, leads = Console(stderr=True), _leads()
    bars: dict[str, TaskID] = {}
    with Progress(console=console, disable=not (leads and console.is_terminal)) as progress:

        def report(stage: str, steps: int, done: int, figures: dict[str, float]) -> None:
            if stage not in bars:
                bars[stage] = progress.add_task(stage, total=steps)
            progress.update(bars[stage], completed=done)
            if leads and figures and (done % max(1, steps // REPORTS) == 0 or done == steps):
                summary = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
                note(f"{stage} {done}/{steps}  {summary}")

        return run_of(model)(recipe, out, start, episodes, report, dataset, **sources).train()


def _leads() -> bool:
    return not int(os.environ.get("RANK", 0))
