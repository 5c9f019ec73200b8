"""Commands that look into a flight, or time the suite."""

from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from typer import Argument, Option

from vln_core.errors import InputError
from vln_tools.commands.options import (
    Chosen,
    Force,
    Json,
    Namespace,
    Preset,
    System,
    Topic,
)

app = typer.Typer()
Benchmark = Literal[
    "loop", "policy", "policy-cpu", "policy-gpu", "pilot-gpu", "train-gpu", "eval", "map", "plan",
    "navigator", "dual", "replay", "commands", "split", "faults", "soak",
]  # fmt: skip


@app.command()
def replay(
    bag: Annotated[Path, Argument(help="A bag's folder or file, ours or anyone's.")],
    checkpoint: Chosen = None,
    instruction: Annotated[str | None, Option(help="What would it have done on this?")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME:=VALUE", help="Change a parameter.")
    ] = None,
    mapper: Annotated[bool, Option("--map", help="Run the mapper over its pictures.")] = False,
    topic: Topic = None,
    every: Annotated[float, Option(min=0, help="Seconds between pictures, in others' bags.")] = 1,
    out: Annotated[Path | None, Option(help="For --map; by default, in runs/.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Feed a bag through the same code again. Exits with 1 on a divergence or a gap."""
    from vln_ros.launch_files import parse_arguments
    from vln_tools import output
    from vln_tools.replay import exact, foreign
    from vln_tools.replay.log import Log

    log, changes = Log(bag), parse_arguments(settings or [])
    if mapper:
        result = foreign.survey(log.bag, topic or [], changes, output.folder_for("map", out, force))
    elif log.is_ours() and not topic:
        result = exact.run(log, changes, checkpoint, instruction)
    elif instruction is None:
        raise InputError("to run over this bag's pictures, pass --instruction TEXT or --map")
    else:
        changes |= {"checkpoint": checkpoint} if checkpoint else {}
        result = foreign.decide(log.bag, topic or [], instruction, every, changes)
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def pause(namespace: Namespace = "replay", json: Json = False) -> None:
    """Pause replay.launch.py, or go on."""
    from vln_ros.client import MissionClient
    from vln_tools import output
    from vln_tools.replay.graph import PAUSE

    with closing(MissionClient(namespace)) as client:
        state = client.trigger(PAUSE)
    output.show(({"paused": state == "paused"}, state), json)


@app.command()
def report(
    paths: Annotated[list[Path], Argument(help="A bag, or evaluations to set side by side.")],
    mission: Annotated[int | None, Option(min=1, help="Only this one of a bag's.")] = None,
    out: Annotated[
        Path | None, Option(help="An .html file or a folder; by default, in runs/.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write one page that shows a flight or an evaluation, and needs nothing else."""
    from vln_core.files import refuse_to_overwrite
    from vln_tools import output
    from vln_tools.report import page

    file = (
        out
        if out and out.suffix == ".html"
        else (out or output.folder_for("report", None)) / page.PAGE
    )
    refuse_to_overwrite(file, force)
    page.write(file, page.of_paths(paths, mission))
    output.show(({"report": str(file)}, str(file)), json)


@app.command()
def bench(
    name: Annotated[Benchmark | None, Argument(help="By default, all the quick ones.")] = None,
    preset: Annotated[Preset | None, Option(help="For policy; by default, all.")] = None,
    navrl: Annotated[Path | None, Option(help="For navigator: NavRL's checkpoint.")] = None,
    bag: Annotated[Path | None, Option(help="For split: a flight that you recorded.")] = None,
    flights: Annotated[int, Option(min=1, help="For faults. Under 1000 is a short form.")] = 1000,
    jobs: Annotated[int, Option(min=1, max=256, help="For eval and faults: processes.")] = 2,
    minutes: Annotated[float, Option(min=0.1, help="For soak.")] = 30,
    system: Annotated[System, Option(help="For soak.")] = "lightvln",
    json: Json = False,
) -> None:
    """Time us beside the best alternative."""
    from vln_tools import output
    from vln_tools.bench.rows import present

    presets = [preset] if preset else get_args(Preset)
    quick = {
        "loop": ("loop", "rows"),
        "policy-cpu": ("policy", "rows", "policy-cpu", presets, "cpu"),
        "eval": ("evaluation", "rows", jobs),
        "map": ("mapping", "map_rows"),
        "plan": ("mapping", "plan_rows"),
        "navigator": ("navigator", "rows", navrl),
        "dual": ("dual", "rows"),
        "replay": ("replay", "rows"),
    }
    others = {
        "policy": ("policy", "rows", "policy", presets, "auto"),
        "policy-gpu": ("policy", "rows", "policy-gpu", [preset or "paper"], "cuda"),
        "pilot-gpu": ("pilot", "rows", "cuda"),
        "train-gpu": ("training", "rows"),
        "commands": ("commands", "rows"),
        "split": ("split", "rows", bag),
        "faults": ("faults.campaign", "rows", flights, jobs),
        "soak": ("soak", "rows", system, minutes),
    }
    if (name == "split") != bool(bag):
        raise InputError("`vln bench split` and --bag go together")
    if name and name.endswith("-gpu"):
        import_module("vln_core.runtime").choose_device("cuda")
    rows = []
    for chosen in [name] if name else quick:
        module, function, *arguments = (quick | others)[chosen]
        rows += getattr(import_module(f"vln_tools.bench.{module}"), str(function))(*arguments)
    output.show(present(rows), json)
