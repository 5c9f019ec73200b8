"""`vln train`."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TaskID

from vln_core.episode import read_episodes
from vln_core.errors import InputError
from vln_core.resources import share
from vln_tools.output import Result, folder_for, note
from vln_train.lightvln.recipe import Recipe
from vln_train.lightvln.train import RUN, Run
from vln_train.loop import LOG_EVERY


def choose_recipe(
    preset: str | None, file: Path | None, steps: int | None, batch: int | None
) -> Recipe:
    if preset and file:
        raise InputError("give --preset or --recipe, not both: a recipe names its own preset")
    shipped = f"config/training/lightvln_{preset or 'nano'}.yaml"
    recipe = Recipe.read(file or share("vln_train") / shipped)
    changes = {name: value for name, value in [("steps", steps), ("batch", batch)] if value}
    stages = [stage.model_copy(update=changes) for stage in recipe.stages]
    # A trial must not wait for the history cache of flights that it will never see.
    needed = (
        steps * max(stage.batch for stage in stages) // 8 + 1 if steps else recipe.demonstrations
    )
    demonstrations = min(needed, recipe.demonstrations)
    return recipe.model_copy(update={"stages": stages, "demonstrations": demonstrations})


def run(recipe: Recipe, episodes: Path | None, start: str | None, out: Path | None) -> Result:
    if out and out.is_dir() and any(out.iterdir()) and not (out / RUN).exists():
        raise InputError(f"{out} holds files that are not a training run; choose another --out")
    out = folder_for("train", out, force=True)
    note(f"training in {out}; to resume, run the same command with --out {out}")
    console = Console(stderr=True)
    bars: dict[str, TaskID] = {}
    with Progress(console=console, disable=not console.is_terminal) as progress:

        def report(stage: str, steps: int, done: int, figures: dict[str, float]) -> None:
            if stage not in bars:
                bars[stage] = progress.add_task(stage, total=steps)
            progress.update(bars[stage], completed=done)
            if done % (10 * LOG_EVERY) == 0 or done == steps:
                summary = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
                note(f"{stage} {done}/{steps}  {summary}")

        given = read_episodes(episodes) if episodes else ()
        checkpoint = Run(recipe, out, start, given, report).train()
    return {"checkpoint": str(checkpoint)}, f"checkpoint: {checkpoint}"
