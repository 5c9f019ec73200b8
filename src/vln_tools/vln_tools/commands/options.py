"""The options that several commands have."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

System = Literal["lightvln", "aeroduo"]
Kind = Literal["route", "search"]
Device = Literal["auto", "cpu", "cuda"]
Preset = Literal["nano", "small", "paper"]
Control = Literal["blind", "swapped"]
Json = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Force = Annotated[bool, Option("--force", help="Replace earlier results.")]
Checkpoint = Annotated[str, Option(help="A checkpoint's folder, hf:OWNER/NAME, or nano.")]
Town = Annotated[int, Option(help="The town's seed. Those from 1000000 up were never trained on.")]
Episode = Annotated[int, Option(help="Start where this episode of the town does.")]
Scene = Annotated[Path | None, Option(help="A folder from `vln scene import`, not a town.")]
Steps = Annotated[int | None, Option(min=1, help="Updates in every stage, for a trial.")]
Batch = Annotated[int | None, Option(min=1, help="Every stage's batch, for a trial.")]
Recipe = Annotated[Path | None, Option(help="Use your own recipe.")]
RunFolder = Annotated[Path | None, Option(help="The run's folder. Name it again to resume.")]
Controls = Annotated[bool, Option("--controls", help="Also fly blind, and on swapped words.")]
Topic = Annotated[list[str] | None, Option(help="Which of a bag's to read, if several fit.")]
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

KINDS: dict[str, Kind] = {"lightvln": "route", "aeroduo": "search"}
Protocol = Annotated[
    Literal["strict", "openfly", "aerialvln", "hal13k"],
    Option(help="An official one is printed beside the strict one."),
]
Episodes = Annotated[
    Path, Option(help="From `vln episodes`, or OpenFly's, AerialVLN's or HaL-13k's JSON.")
]
Root = Annotated[
    Path | None, Option(help="Where the dataset's pictures or folders are, if not by its JSON.")
]
Timeout = Annotated[
    float, Option(min=0.1, max=3600, help="Seconds allowed for each call to AirSim.")
]
SCENES = "A YAML file of each scene's AirSim addresses."


def launch_arguments(
    system: System, checkpoint: str | None, settings: list[str] | None
) -> dict[str, Any]:
    from vln_ros.launch_files import parse_arguments

    chosen = {"checkpoint" if system == "lightvln" else "pilot": checkpoint} if checkpoint else {}
    return chosen | parse_arguments(settings or [])
