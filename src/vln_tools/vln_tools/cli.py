"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from typer import Argument, Option

from vln_core.errors import InputError, NodeError, VehicleError, missing_extra

app = typer.Typer(
    help="Language-guided drone flight on ROS 2.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

System = Literal["lightvln"]
Device = Literal["auto", "cpu", "cuda"]
Preset = Literal["nano", "small", "paper"]
Benchmark = Literal["loop", "policy"]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Force = Annotated[bool, Option("--force", help="Replace earlier results.")]
Checkpoint = Annotated[str, Option(help="A checkpoint's folder, hf:OWNER/NAME, or nano.")]
Town = Annotated[int, Option(help="The town's seed. Those from 1000000 up were never trained on.")]
Route = Annotated[int, Option(help="Start where this route of the town does.")]


@app.command()
def demo(
    system: Annotated[System, Argument()] = "lightvln",
    town: Town = 1_000_000,
    route: Route = 0,
    instruction: Annotated[str | None, Option(help="Fly this instead of the route's own.")] = None,
    look: Annotated[bool, Option("--look", help="Only show what is around to name.")] = False,
    checkpoint: Checkpoint = "nano",
    out: Annotated[Path | None, Option(help="For the pictures; by default, in runs/.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fly one mission over the real ROS 2 graph."""
    from vln_tools import demo, output

    arguments = {"town": town, "route": route, "checkpoint": checkpoint}
    folder = output.folder_for("demo", out, force)
    result = demo.look(arguments, folder) if look else demo.fly(arguments, instruction, folder)
    output.show(result, json)


@app.command()
def launch(
    package: str,
    file: str,
    arguments: Annotated[list[str] | None, Argument(metavar="[NAME:=VALUE]...")] = None,
    show_args: Annotated[bool, Option("--show-args", "-s", help="List the arguments.")] = False,
) -> None:
    """Start a graph, as `ros2 launch` does."""
    from vln_ros import launch_files
    from vln_ros.launcher import Launcher

    system = launch_files.system_of(package, file)
    if show_args:
        print(launch_files.describe_arguments(system))
        return
    settings = system.from_arguments(launch_files.parse_arguments(arguments or []))
    settings.check()
    with Launcher(settings.graph()) as launcher:
        launcher.wait()


@app.command()
def fly(
    instruction: str,
    namespace: Annotated[str, Option(help="The graph's ROS namespace.")] = "",
    wait: Annotated[float, Option(min=0, help="Seconds to wait for the graph.")] = 20,
    json: Json = False,
) -> None:
    """Send a mission to a running graph. Ctrl-C cancels it."""
    from vln_ros.client import MissionClient
    from vln_tools import output

    with closing(MissionClient(namespace)) as client:
        client.connect(wait)
        outcome = client.fly(instruction, output.note)
    outcome.raise_for_failure()
    result = {
        "ending": outcome.ending.value,
        "steps": len(outcome.actions),
        "vetoes": outcome.vetoes,
    }
    output.show(({**result, "actions": outcome.actions, "path": outcome.path}, str(outcome)), json)


@app.command()
def sim(
    town: Town = 1_000_000,
    route: Route = 0,
    port: Annotated[int, Option(help="0 takes any free one.")] = 41451,
    resolution: Annotated[str, Option(help="The camera's WIDTHxHEIGHT.")] = "224x224",
    dialect: Annotated[
        str, Option(help="The fork to imitate: airsim, colosseum, cosys.")
    ] = "airsim",
    json: Json = False,
) -> None:
    """Serve the embedded simulator over AirSim's RPC, on loopback."""
    from vln_sim.service import Service
    from vln_tools import output
    from vln_vehicle.airsim.embedded import SimSettings

    values = {"town": town, "route": route, "port": port, "resolution": resolution}
    with closing(Service(SimSettings.parse(values | {"dialect": dialect}, "option"))) as service:
        output.show(({"port": service.port, "instruction": service.example}, str(service)), json)
        signal.pause()


@app.command()
def episodes(
    kind: Literal["route"],
    count: Annotated[int, Option(min=1, max=1_000_000)],
    out: Annotated[Path, Option(help="The JSON file to write.")],
    towns: Annotated[str, Option(help="Seeds, as A-B.")] = "1000000-1000029",
    force: Force = False,
    json: Json = False,
) -> None:
    """Generate episodes in seeded towns."""
    from vln_tools import episodes, output

    output.show(episodes.generate(towns, count, out, force), json)


@app.command()
def train(
    system: System,
    preset: Annotated[
        Preset | None, Option(help="Use its shipped recipe.  [default: nano]")
    ] = None,
    recipe: Annotated[Path | None, Option(help="Use your own recipe.")] = None,
    episodes: Annotated[Path | None, Option(help="Train on these, not on generated ones.")] = None,
    checkpoint: Annotated[str | None, Option(help="Fine-tune this checkpoint.")] = None,
    steps: Annotated[int | None, Option(min=1, help="Updates in every stage, for a trial.")] = None,
    batch: Annotated[int | None, Option(min=1, help="Every stage's batch, for a trial.")] = None,
    out: Annotated[Path | None, Option(help="The run's folder. Name it again to resume.")] = None,
    json: Json = False,
) -> None:
    """Train, resume or fine-tune a model."""
    from vln_tools import output, train

    chosen = train.choose_recipe(preset, recipe, steps, batch)
    output.show(train.run(chosen, episodes, checkpoint, out), json)


@app.command("eval")
def evaluate(
    system: System,
    episodes: Annotated[Path, Option(help="A file from `vln episodes`.")],
    agent: Literal["model", "expert", "random", "stop", "forward"] = "model",
    control: Annotated[
        Literal["blind", "swapped"] | None, Option(help="Black frames, or others' instructions.")
    ] = None,
    protocol: Literal["strict"] = "strict",
    checkpoint: Checkpoint = "nano",
    device: Device = "auto",
    out: Annotated[
        Path | None, Option(help="For flights and scores; by default, in runs/.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fly episodes in closed loop, and score them."""
    from vln_tools import evaluate, output

    trial = evaluate.Trial(agent, control, checkpoint, device)
    output.show(evaluate.run(trial, episodes, output.folder_for("eval", out, force)), json)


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


@app.command()
def bench(
    name: Annotated[Benchmark | None, Argument(help="By default, all of them.")] = None,
    preset: Annotated[Preset | None, Option(help="For policy; by default, all.")] = None,
    json: Json = False,
) -> None:
    """Time us beside the best alternative."""
    from vln_tools import output
    from vln_tools.bench import rows

    names, presets = (
        [name] if name else get_args(Benchmark),
        [preset] if preset else get_args(Preset),
    )
    output.show(rows.run(names, presets), json)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would slow torch's
    for request in signal.SIGINT, signal.SIGTERM:
        signal.signal(request, signal.default_int_handler)  # so that nodes are stopped
    try:
        app()
    except ModuleNotFoundError as error:
        _fail(missing_extra(error.name or ""), 2)
    except (InputError, VehicleError) as error:
        _fail(error, 2)
    except OSError as error:
        _fail(f"{error.strerror}: {error.filename}" if error.filename else error, 2)
    except NodeError as error:
        _fail(error, error.status)


def _fail(error: object, status: int) -> None:
    if str(error):
        print(f"error: {error}", file=sys.stderr)
    sys.exit(status)


if __name__ == "__main__":
    main()
