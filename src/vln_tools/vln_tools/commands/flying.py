"""Commands that fly, or prepare to."""

import signal
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from vln_core.errors import InputError
from vln_tools.commands.options import (
    KINDS,
    Aircraft,
    Chosen,
    Episode,
    Force,
    Json,
    Kind,
    Namespace,
    Network,
    Scene,
    Settings,
    System,
    Town,
    launch_arguments,
)

app = typer.Typer()


@app.command()
def demo(
    system: Annotated[System, Argument()] = "lightvln",
    town: Town = 1_000_000,
    scene: Scene = None,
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

    demo = import_module(f"vln_tools.demo.{KINDS[system]}")
    arguments = {"town": town, "scene": str(scene or ""), "episode": episode}
    arguments |= launch_arguments(system, checkpoint, settings)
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

    result = doctor.run(system, launch_arguments(system, None, settings))
    output.show(result, json)
    raise typer.Exit(0 if result[0]["ok"] else 1)


@app.command()
def sim(
    kind: Annotated[Kind, Argument(help="One drone for routes, or two for searches.")] = "route",
    town: Town = 1_000_000,
    scene: Scene = None,
    episode: Episode = 0,
    port: Annotated[int, Option(help="0 takes any free one.")] = 41451,
    resolution: Annotated[str, Option(help="The camera's WIDTHxHEIGHT.")] = "224x224",
    dialect: Annotated[
        str, Option(help="The fork to imitate: airsim, colosseum, cosys.")
    ] = "airsim",
    like: Annotated[
        Literal["openfly", "aerialvln"] | None, Option(help="Take that dataset's camera and names.")
    ] = None,
    json: Json = False,
) -> None:
    """Serve the embedded simulator over AirSim's RPC, on loopback."""
    from vln_sim.service import Service
    from vln_tools import output
    from vln_vehicle.embedded import SimSettings

    world = {"kind": kind, "town": town, "episode": episode, "resolution": resolution}
    world["scene"] = str(scene or "")
    if like:
        from vln_tools.evaluate.simulators import embedded
        from vln_train.datasets import layout

        world |= embedded(getattr(layout, like.upper()))
    settings = SimSettings.parse(world | {"port": port, "dialect": dialect}, "option")
    with closing(Service(settings)) as service:
        served = {"port": service.port, "instruction": service.episode.instruction}
        output.show((served, str(service)), json)
        signal.pause()
