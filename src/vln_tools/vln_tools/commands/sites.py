"""Commands that make scenes and episodes, and adapt a policy to them."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from vln_core.errors import InputError, require_extra
from vln_tools.commands.options import (
    Batch,
    Checkpoint,
    Controls,
    Force,
    Json,
    Kind,
    Recipe,
    RunFolder,
    Scene,
    Steps,
    Timeout,
    Topic,
)

app, scene_app = typer.Typer(), typer.Typer()
Landmarks = Annotated[Path | None, Option(help="A CSV or YAML file, if not the scene's own.")]


@scene_app.command("import")
def import_scene(
    out: Annotated[Path, Option(help="The scene's folder.")],
    files: Annotated[
        list[Path] | None, Argument(help="OBJ, glTF, GLB or PLY files, or folders of tiles.")
    ] = None,
    up: Annotated[
        Literal["z", "y", "x", "-z", "-y", "-x"] | None, Option(help="The files' upward axis.")
    ] = None,
    unit: Annotated[str | None, Option(help="m, cm, mm, km, ft, in, or so many metres.")] = None,
    allow_missing: Annotated[
        bool, Option("--allow-missing", help="Leave grey what lacks its texture.")
    ] = False,
    airsim: Annotated[
        str | None, Option(metavar="HOST[:PORT]", help="Survey this simulator instead.")
    ] = None,
    reach: Annotated[
        float, Option(min=10, max=1000, help="For --airsim: metres each way from its vehicle.")
    ] = 250,
    height: Annotated[
        float, Option(min=20, max=250, help="For --airsim: metres above its vehicle.")
    ] = 80,
    camera: Annotated[str, Option(help="For --airsim.")] = "front_center",
    timeout: Timeout = 30,
    force: Force = False,
    json: Json = False,
) -> None:
    """Make a scene of a mesh, a point cloud or a running AirSim world."""
    from vln_tools import output

    if bool(files) == bool(airsim) or (airsim and (up or unit or allow_missing)):
        raise InputError("name the files to import, or else --airsim without --up and --unit")
    output.folder_to_replace(out, force, "scene.json")
    require_extra("sites")
    from vln_tools.site import importing
    from vln_vehicle.link import link_to

    if airsim:
        link = link_to(airsim, "--airsim", camera=camera, timeout=timeout)
        output.show(importing.from_airsim(link, reach, height, out), json)
    else:
        output.show(importing.from_files(files or [], up, unit, not allow_missing, out), json)


@scene_app.command()
def check(
    scene: Annotated[Path, Argument(help="A folder from `vln scene import`.")],
    landmarks: Landmarks = None,
    json: Json = False,
) -> None:
    """Read the landmarks that you have named, and draw them on the scene's top.png."""
    from vln_tools import output
    from vln_tools.site import importing

    output.show(importing.draw_top(scene, landmarks), json)


@app.command()
def episodes(
    out: Annotated[Path, Option(help="The JSON file to write; for --bag, a folder.")],
    kind: Annotated[Kind, Argument()] = "route",
    count: Annotated[int | None, Option(min=1, max=1_000_000)] = None,
    towns: Annotated[str | None, Option(help="Seeds, as A-B.  [default: 1000000-1000029]")] = None,
    scene: Scene = None,
    landmarks: Landmarks = None,
    quota: Annotated[
        list[str] | None,
        Option(help="Such as length:long=30%; also by region, landmark or manoeuvre."),
    ] = None,
    wording: Annotated[
        Path | None, Option(help="A table of episode and instruction, to use those words.")
    ] = None,
    hide_names: Annotated[
        bool, Option("--hide-names", help="A control, for routes in towns: name no landmark.")
    ] = False,
    openfly: Annotated[Path | None, Option(help="Also render them there as OpenFly's.")] = None,
    bag: Annotated[list[Path] | None, Option(help="A flight by hand, to learn from.")] = None,
    instruction: Annotated[list[str] | None, Option(help="What was flown in each --bag.")] = None,
    topic: Topic = None,
    camera_fov: Annotated[
        float, Option(min=0, max=179, help="For a --bag that has no CameraInfo.")
    ] = 0,
    checkpoint: Annotated[str, Option(help="For --bag: to compare with the pilot.")] = "nano",
    force: Force = False,
    json: Json = False,
) -> None:
    """Generate episodes in towns or in your own scene, or take them from flights by hand."""
    from vln_tools import output

    if sum(map(bool, (towns, scene, bag))) > 1 or bool(bag) == bool(count):
        raise InputError("give --count with --towns or --scene, or else --bag")
    needs = {
        "--landmarks": (landmarks, scene), "--quota": (quota, scene and kind == "route"),
        "--wording": (wording, count), "--openfly": (openfly, count and kind == "route"),
        "--instruction": (instruction, bag), "--topic": (topic, bag),
        "--bag": (bag, kind == "route"),
        "--hide-names": (hide_names, count and kind == "route" and not scene),
    }  # fmt: skip
    if idle := [name for name, (given, met) in needs.items() if given and not met]:
        raise InputError(f"{idle[0]} does not go with the other options; see --help")
    if bag:
        output.folder_to_replace(out, force, "piloted")
        from vln_tools.site import piloted

        result = piloted.run(bag, instruction or [], topic or [], camera_fov, checkpoint, out)
        return output.show(result, json)
    from vln_tools.episodes import Order

    seeds = towns or "1000000-1000029"
    order = Order(kind, count or 0, seeds, scene, landmarks, quota or [], hide_names)
    return output.show(order.write(out, wording, openfly, force), json)


@app.command()
def adapt(
    episodes: Annotated[Path, Option(help="From `vln episodes route --scene`.")],
    checkpoint: Checkpoint = "nano",
    recipe: Recipe = None,
    controls: Controls = False,
    steps: Steps = None,
    batch: Batch = None,
    out: RunFolder = None,
    json: Json = False,
) -> None:
    """Fine-tune LightVLN on your site, and compare it on held-out routes before and after."""
    require_extra("train")
    from vln_tools import output, train
    from vln_tools.site import adapt
    from vln_train.datasets.dataset import Dataset

    dataset, folder = Dataset(episodes), output.folder_for("adapt", out, force=True)
    chosen = train.choose_recipe("lightvln", None if recipe else "adapt", recipe)
    output.show(
        adapt.run(dataset, checkpoint, chosen.shortened(steps, batch), controls, folder), json
    )
