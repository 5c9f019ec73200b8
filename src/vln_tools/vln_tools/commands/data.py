"""`vln data`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from vln_tools.commands.options import (
    SCENES,
    Force,
    Json,
    Root,
    Timeout,
)

app = typer.Typer()


@app.command()
def check(
    path: Annotated[Path, Argument(help="A JSON file of episodes, or RefCOCO's folder.")],
    root: Root = None,
    pictures: Annotated[
        Literal["whole", "headers", "none"], Option(help="How much of each to read.")
    ] = "whole",
    json: Json = False,
) -> None:
    """Say what a dataset holds. Exits with 1 if anything is wrong with it."""
    from vln_tools import output
    from vln_tools.data import check

    result = check.run(path, root, pictures)
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def render(
    episodes: Annotated[Path, Argument(help="One of AerialVLN's splits.")],
    scenes: Annotated[Path, Option(help=SCENES)],
    root: Root = None,
    timeout: Timeout = 30,
    json: Json = False,
) -> None:
    """Take AerialVLN's pictures in AirSim. Exits with 1 if some are still missing."""
    from vln_tools import output
    from vln_tools.data import render
    from vln_train.datasets.dataset import Dataset

    result = render.run(Dataset(episodes, root), scenes, timeout)
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def sample(
    dataset: Literal["openfly", "aerialvln", "hal13k"],
    out: Annotated[Path, Option(help="The folder to make.")],
    towns: Annotated[str, Option(help="Seeds, as A-B.")] = "0",
    train: Annotated[int, Option(min=1, max=100_000, help="Episodes to train on.")] = 20,
    test: Annotated[int, Option(min=1, max=100_000, help="Others, in the same towns.")] = 10,
    legs: Annotated[int, Option(min=1, max=3, help="The most in a route.")] = 3,
    parquet: Annotated[
        bool, Option("--parquet", help="For openfly: not folders of pictures.")
    ] = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """Render a miniature of a dataset, in its real layout, from towns."""
    from vln_tools import output
    from vln_tools.data import sample
    from vln_tools.episodes import seeds_of

    output.folder_to_replace(out, force, "scenes.yaml")
    counts = {"train": train, "test": test}
    output.show(sample.run(dataset, seeds_of(towns), counts, legs, parquet, out), json)
