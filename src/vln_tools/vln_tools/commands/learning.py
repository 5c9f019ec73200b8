"""Commands that train and evaluate."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from vln_core.errors import require_extra
from vln_tools.commands.options import (
    KINDS,
    SCENES,
    Batch,
    Checkpoint,
    Chosen,
    Control,
    Controls,
    Device,
    Episodes,
    Force,
    Json,
    Preset,
    Protocol,
    Recipe,
    Root,
    RunFolder,
    Settings,
    Steps,
    System,
    Timeout,
    launch_arguments,
)

app = typer.Typer()


@app.command()
def train(
    model: Literal["lightvln", "pilot", "navigator", "detector"],
    preset: Annotated[
        Preset | None, Option(help="Use its shipped recipe.  [default: nano]")
    ] = None,
    recipe: Recipe = None,
    episodes: Annotated[Path | None, Option(help="Train on these, ours or a dataset's.")] = None,
    root: Root = None,
    checkpoint: Annotated[str | None, Option(help="Fine-tune this checkpoint.")] = None,
    minivla: Annotated[Path | None, Option(help="Start from MiniVLA's file or folder.")] = None,
    refcoco: Annotated[Path | None, Option(help="Pretrain the pilot on this too.")] = None,
    cache: Annotated[Path | None, Option(help="Keep prepared frames here, for other runs.")] = None,
    steps: Steps = None,
    batch: Batch = None,
    out: RunFolder = None,
    json: Json = False,
) -> None:
    """Train, resume or fine-tune a model."""
    require_extra("train")
    from vln_tools import output, train
    from vln_train.datasets.dataset import Dataset

    dataset = Dataset(episodes, root) if episodes else None
    foreign = bool(dataset and dataset.layout.protocol)
    tuning = "finetune" if model == "lightvln" and foreign and checkpoint and not recipe else None
    chosen = train.choose_recipe(model, preset or tuning, recipe, foreign)
    sources = {"cache": cache, "minivla": minivla, "refcoco": refcoco}
    output.show(
        train.run(model, chosen.shortened(steps, batch), dataset, checkpoint, out, **sources), json
    )


@app.command()
def convert(
    folder: Annotated[Path, Argument(help="AeroDuo-PilotLLM, as it was released.")],
    out: Annotated[Path, Option(help="The checkpoint's folder.")],
    base: Annotated[
        str, Option(help="For its configuration and tokenizer.")
    ] = "Qwen/Qwen2-VL-2B-Instruct",
    force: Force = False,
    json: Json = False,
) -> None:
    """Make a checkpoint of the Pilot-LLM that AeroDuo released."""
    from vln_tools import output

    output.folder_to_replace(out, force, "model.safetensors")
    from aeroduo_high import released

    used, unused = released.convert(folder, base, out)
    text = f"{used} tensors were used, and not {', '.join(unused) or 'any other'}: {out}"
    output.show(({"checkpoint": str(out), "used": used, "unused": unused}, text), json)


@app.command("eval")
def evaluate(
    system: System,
    episodes: Episodes,
    agent: Literal["model", "expert", "random", "stop", "forward", "bearing"] = "model",
    control: Annotated[
        Control | None, Option(help="Black frames, or others' instructions.")
    ] = None,
    controls: Controls = False,
    protocol: Protocol = "strict",
    scenes: Annotated[Path | None, Option(help=SCENES)] = None,
    root: Root = None,
    timeout: Timeout = 30,
    checkpoint: Chosen = None,
    settings: Settings = None,
    link_loss: Annotated[float, Option(min=0, max=1, help="The share of messages lost.")] = 0,
    link_delay: Annotated[float, Option(min=0, max=60, help="Seconds.")] = 0,
    jobs: Annotated[
        int | None, Option(min=1, max=256, help="Processes or simulators at once.")
    ] = None,
    out: Annotated[Path | None, Option(help="For the results. Name it again to resume.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fly episodes in closed loop, and score them."""
    from vln_tools import output
    from vln_tools.evaluate.logbook import LOGBOOK
    from vln_tools.evaluate.run import Evaluation
    from vln_tools.evaluate.trial import Trial
    from vln_train.datasets.dataset import Dataset

    folder = output.folder_for("eval", out, force or bool(out and (out / LOGBOOK).exists()))
    dataset = Dataset(episodes, root)
    dataset.require(KINDS[system])
    trial = Trial(
        agent, control, launch_arguments(system, checkpoint, settings), link_loss, link_delay
    )
    evaluation = Evaluation(dataset, trial, folder, protocol, scenes, jobs, timeout)
    output.show(evaluation.run(controls, force), json)


@app.command()
def score(
    episodes: Episodes,
    flights: Annotated[Path, Option(help="A line of JSON for each flight.")],
    protocol: Protocol = "strict",
    root: Root = None,
    json: Json = False,
) -> None:
    """Score any agent's flights, with no simulator."""
    from vln_tools import output
    from vln_tools.evaluate import score
    from vln_train.datasets.dataset import Dataset

    output.show(score.run(Dataset(episodes, root), flights, protocol), json)


@app.command()
def predict(
    images: Annotated[list[Path], Argument(help="Frames of one flight, oldest first.")],
    instruction: Annotated[str, Option()],
    checkpoint: Checkpoint = "nano",
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Give action probabilities for your own frames."""
    from vln_tools import output, predict

    output.show(predict.run(images, instruction, checkpoint, device), json)
