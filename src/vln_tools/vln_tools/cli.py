"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import signal
import sys
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from typer import Argument, Option

from vln_core.errors import InputError, NodeError, VehicleError, missing_extra
from vln_core.processes import keep_freed_memory

app = typer.Typer(
    help="Language-guided drone flight on ROS 2.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

System = Literal["lightvln", "aeroduo"]
Kind = Literal["route", "search"]
Device = Literal["auto", "cpu", "cuda"]
Preset = Literal["nano", "small", "paper"]
Control = Literal["blind", "swapped"]
Benchmark = Literal[
    "loop", "policy", "map", "plan", "navigator", "dual", "replay", "faults", "soak"
]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Force = Annotated[bool, Option("--force", help="Replace earlier results.")]
Checkpoint = Annotated[str, Option(help="A checkpoint's folder, hf:OWNER/NAME, or nano.")]
Town = Annotated[int, Option(help="The town's seed. Those from 1000000 up were never trained on.")]
Episode = Annotated[int, Option(help="Start where this episode of the town does.")]
Chosen = Annotated[str | None, Option(help="LightVLN's checkpoint, or AeroDuo's pilot.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME:=VALUE", help="An argument of the launch file."),
]

Aircraft = Annotated[bool, Option("--aircraft", help="The real one, and not a simulation.")]
Namespace = Annotated[str, Option(help="The graph's ROS namespace.")]
Network = Annotated[
    Literal["loopback", "subnet"], Option(envvar="VLN_NETWORK", help="As the launch argument.")
]

_KINDS: dict[str, Kind] = {"lightvln": "route", "aeroduo": "search"}


def _arguments(
    system: System, checkpoint: str | None, settings: list[str] | None
) -> dict[str, Any]:
    from vln_ros.launch_files import parse_arguments

    chosen = {"checkpoint" if system == "lightvln" else "pilot": checkpoint} if checkpoint else {}
    return chosen | parse_arguments(settings or [])


@app.command()
def demo(
    system: Annotated[System, Argument()] = "lightvln",
    town: Town = 1_000_000,
    episode: Episode = 0,
    instruction: Annotated[
        str | None, Option(help="Fly this instead of the episode's own.")
    ] = None,
    look: Annotated[bool, Option("--look", help="Only show what is around to name.")] = False,
    checkpoint: Chosen = None,
    settings: Settings = None,
    out: Annotated[Path | None, Option(help="For the pictures; by default, in runs/.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fly one mission over the real ROS 2 graph."""
    from vln_tools import output

    demo = import_module(f"vln_tools.demo.{_KINDS[system]}")
    arguments = {"town": town, "episode": episode} | _arguments(system, checkpoint, settings)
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
    with Launcher(settings.graph()) as launcher:
        launcher.wait()


@app.command()
def fly(
    instruction: str,
    enable: Annotated[
        bool, Option("--enable", help="Let an aircraft fly this. Otherwise it only shadows.")
    ] = False,
    take_off: Annotated[bool, Option("--take-off", help="With --enable: from the ground.")] = False,
    aircraft: Aircraft = False,
    namespace: Namespace = "",
    network: Network = "loopback",
    wait: Annotated[float, Option(min=0, help="Seconds to wait for the graph.")] = 20,
    json: Json = False,
) -> None:
    """Send a mission to a running graph. Ctrl-C cancels it."""
    from vln_ros.client import MissionClient
    from vln_tools import output

    if take_off and not enable:
        raise InputError("--take-off needs --enable")
    with closing(MissionClient(namespace, _domain(aircraft), network=network)) as client:
        client.connect(wait)
        permit = client.enable(instruction, take_off) if enable else 0
        outcome = client.fly(instruction, output.note, permit)
    outcome.raise_for_failure()
    output.show((vars(outcome) | {"steps": len(outcome.actions)}, str(outcome)), json)


@app.command()
def stop(namespace: Namespace = "", network: Network = "loopback", json: Json = False) -> None:
    """Brake every drone, real or simulated, until `vln resume`."""
    from vln_ros.domains import simulation_domain, users_domain

    _tell("stop", list({users_domain(), simulation_domain()}), namespace, network, json)


@app.command()
def resume(
    aircraft: Aircraft = False,
    namespace: Namespace = "",
    network: Network = "loopback",
    json: Json = False,
) -> None:
    """Accept missions again after a stop or a takeover. Nothing moves."""
    _tell("resume", [_domain(aircraft)], namespace, network, json)


@app.command()
def land(
    aircraft: Aircraft = False,
    namespace: Namespace = "",
    network: Network = "loopback",
    json: Json = False,
) -> None:
    """Land straight down, after a mission."""
    _tell("land", [_domain(aircraft)], namespace, network, json)


def _domain(aircraft: bool) -> int:
    from vln_ros.domains import flight_domain, simulation_domain

    return flight_domain() if aircraft else simulation_domain()


def _tell(verb: str, domains: list[int], namespace: str, network: str, json: bool) -> None:
    from vln_core.safety_messages import Operate
    from vln_ros.operator import tell
    from vln_tools import output

    _, answers = tell(Operate(0, verb), domains, namespace, network)
    modes = {name: answer.mode.value for name, answer in answers.items()}
    text = "\n".join(f"{name}supervisor: {answer}" for name, answer in answers.items())
    output.show(({"supervisors": modes}, text), json)


@app.command()
def doctor(
    system: Annotated[System, Argument()] = "lightvln",
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Check the install, DDS and the vehicle that these launch arguments name. Nothing moves."""
    from vln_tools import doctor, output

    result = doctor.run(system, _arguments(system, None, settings))
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def sim(
    kind: Annotated[Kind, Argument(help="One drone for routes, or two for searches.")] = "route",
    town: Town = 1_000_000,
    episode: Episode = 0,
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
    from vln_vehicle.embedded import SimSettings

    world = {"kind": kind, "town": town, "episode": episode, "resolution": resolution}
    settings = SimSettings.parse(world | {"port": port, "dialect": dialect}, "option")
    with closing(Service(settings)) as service:
        served = {"port": service.port, "instruction": service.episode.instruction}
        output.show((served, str(service)), json)
        signal.pause()


@app.command()
def episodes(
    kind: Kind,
    count: Annotated[int, Option(min=1, max=1_000_000)],
    out: Annotated[Path, Option(help="The JSON file to write.")],
    towns: Annotated[str, Option(help="Seeds, as A-B.")] = "1000000-1000029",
    force: Force = False,
    json: Json = False,
) -> None:
    """Generate episodes in seeded towns."""
    from vln_tools import episodes, output

    output.show(episodes.generate(kind, towns, count, out, force), json)


@app.command()
def train(
    model: Literal["lightvln", "pilot", "navigator", "detector"],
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

    chosen = train.choose_recipe(model, preset, recipe).shortened(steps, batch)
    output.show(train.run(model, chosen, episodes, checkpoint, out), json)


@app.command("eval")
def evaluate(
    system: System,
    episodes: Annotated[Path, Option(help="A file from `vln episodes`.")],
    agent: Literal["model", "expert", "random", "stop", "forward", "bearing"] = "model",
    control: Annotated[
        Control | None, Option(help="Black frames, or others' instructions.")
    ] = None,
    controls: Annotated[bool, Option("--controls", help="Fly both of those besides.")] = False,
    protocol: Literal["strict"] = "strict",
    checkpoint: Chosen = None,
    settings: Settings = None,
    link_loss: Annotated[float, Option(min=0, max=1, help="The share of messages lost.")] = 0,
    link_delay: Annotated[float, Option(min=0, max=60, help="Seconds.")] = 0,
    jobs: Annotated[int, Option(min=1, max=256, help="Processes that fly at once.")] = 1,
    out: Annotated[
        Path | None, Option(help="For flights and scores; by default, in runs/.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fly episodes in closed loop, and score them."""
    from vln_core.episode import read_episodes
    from vln_tools import output
    from vln_tools.evaluate.trial import Trial, fly, record

    folder, chosen = output.folder_for("eval", out, force), read_episodes(episodes, _KINDS[system])
    trial = Trial(agent, control, _arguments(system, checkpoint, settings), link_loss, link_delay)
    task = import_module(f"vln_tools.evaluate.{_KINDS[system]}")
    task.check(trial, chosen)
    if controls and (control or agent != "model"):
        raise InputError("--controls goes with the model, and without --control")
    flights, summaries = fly(task.build, trial, chosen, jobs), {}
    for name in get_args(Control):
        (folder / name / "scores.json").unlink(
            missing_ok=True
        )  # after --force, it is another run's
        if controls:
            other = replace(trial, control=name)
            summaries[name] = record(other, fly(task.build, other, chosen, jobs), folder / name)[0][
                "summary"
            ]
    output.show(record(trial, flights, folder, summaries), json)


@app.command()
def replay(
    bag: Annotated[Path, Argument(help="A bag's folder or file, ours or anyone's.")],
    checkpoint: Chosen = None,
    instruction: Annotated[str | None, Option(help="What would it have done on this?")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME:=VALUE", help="Change a parameter.")
    ] = None,
    mapper: Annotated[bool, Option("--map", help="Run the mapper over its pictures.")] = False,
    topic: Annotated[list[str] | None, Option(help="Which to read, if several fit.")] = None,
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
    name: Annotated[Benchmark | None, Argument(help="By default, all but faults and soak.")] = None,
    preset: Annotated[Preset | None, Option(help="For policy; by default, all.")] = None,
    navrl: Annotated[Path | None, Option(help="For navigator: NavRL's checkpoint.")] = None,
    flights: Annotated[int, Option(min=1, help="For faults. Under 1000 is a short form.")] = 1000,
    jobs: Annotated[int, Option(min=1, max=256, help="For faults: processes.")] = 2,
    minutes: Annotated[float, Option(min=0.1, help="For soak.")] = 30,
    system: Annotated[System, Option(help="For soak.")] = "lightvln",
    json: Json = False,
) -> None:
    """Time us beside the best alternative."""
    from vln_tools import output
    from vln_tools.bench.rows import present

    benchmarks = {
        "loop": ("loop", "rows"),
        "policy": ("policy", "rows", [preset] if preset else get_args(Preset)),
        "map": ("mapping", "map_rows"),
        "plan": ("mapping", "plan_rows"),
        "navigator": ("navigator", "rows", navrl),
        "dual": ("dual", "rows"),
        "replay": ("replay", "rows"),
    }
    long = {
        "faults": ("faults.campaign", "rows", flights, jobs),
        "soak": ("soak", "rows", system, minutes),
    }
    rows = []
    for chosen in [name] if name else benchmarks:
        module, function, *arguments = (benchmarks | long)[chosen]
        rows += getattr(import_module(f"vln_tools.bench.{module}"), str(function))(*arguments)
    output.show(present(rows), json)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads would slow torch's
    keep_freed_memory()
    # Fast DDS writes its complaints to stdout, which is for a command's result alone.
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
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
