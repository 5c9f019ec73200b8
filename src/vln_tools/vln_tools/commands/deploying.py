"""Commands that prepare a checkpoint to run faster."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from vln_core.errors import require_extra
from vln_tools.commands.options import Checkpoint, Device, Force, Json, Root

app = typer.Typer()
Flights = Annotated[
    Path | None, Option(help="Check on these, ours or a dataset's; by default, in the towns.")
]
Steps = Annotated[int, Option(min=1, max=100_000, help="Decisions to check.")]
STEPS, TOKENS = 500, 128


@app.command()
def verify(
    precision: Annotated[Literal["bfloat16", "int16", "int8", "float8"], Option()],
    checkpoint: Checkpoint = "nano",
    episodes: Flights = None,
    root: Root = None,
    steps: Steps = STEPS,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Check that a precision takes float32's actions. Exits with 1 if it does not."""
    require_extra("train")
    from lightvln_node.checkpoint import LightVLNCheckpoint
    from vln_tools import output
    from vln_train.datasets.dataset import Dataset

    opened = LightVLNCheckpoint.for_flight(checkpoint)
    dataset = Dataset(episodes, root) if episodes else None
    from vln_tools.deploy import agreement, verify

    result = verify.run(agreement.Trial(opened, dataset, steps, device), precision)
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def export(
    out: Annotated[Path, Option(help="The folder to make. Name it as a checkpoint to fly it.")],
    checkpoint: Checkpoint = "nano",
    precision: Literal["float32", "float16"] = "float32",
    tokens: Annotated[int, Option(min=2, help="The longest instruction it will take.")] = TOKENS,
    episodes: Flights = None,
    root: Root = None,
    steps: Steps = STEPS,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Write LightVLN as ONNX, for ONNX Runtime and TensorRT, and check it."""
    require_extra("train")
    from lightvln_node.checkpoint import EXPORT, LightVLNCheckpoint
    from vln_tools import output
    from vln_train.datasets.dataset import Dataset

    output.folder_to_replace(out, force, EXPORT)
    opened = LightVLNCheckpoint.for_flight(checkpoint)
    dataset = Dataset(episodes, root) if episodes else None
    from vln_tools.deploy import agreement, export

    longest = min(tokens, opened.config.max_tokens)
    opened.config = opened.config.model_copy(update={"max_tokens": longest})
    output.show(export.run(agreement.Trial(opened, dataset, steps, device), precision, out), json)
