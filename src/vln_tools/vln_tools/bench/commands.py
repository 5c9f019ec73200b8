"""Each command as a user waits for it, start-up included, on a small and a large input."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from itertools import cycle, product
from pathlib import Path

import numpy as np
import trimesh

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_core.errors import NodeError
from vln_sim.landmarks import COLOURS
from vln_sim.shapes import box, lathe
from vln_tools.bench.rows import Row, row
from vln_tools.output import track
from vln_tools.private_graph import private_graph

# In order, since each may read what an earlier one wrote.
COMMANDS = {
    "help": "--help",
    "doctor": "doctor",
    "demo": "demo --out demo",
    "replay": "replay demo",
    "report": "report demo",
    "predict": "predict --instruction 'Fly to the red dome.' demo/route.png",
    "predict-100": "predict --instruction 'Fly to the red dome.'" + " demo/route.png" * 100,
    "episodes-3": "episodes --towns 1000100 --count 3 --out 3.json",
    "episodes-300": "episodes --towns 1000100-1000129 --count 300 --out 300.json",
    "eval-3": "eval lightvln --episodes 3.json --out 3",
    "eval-300": "eval lightvln --episodes 300.json --jobs 2 --out 300",
    "score-3": "score --episodes 3.json --flights 3/flights.jsonl",
    "score-300": "score --episodes 300.json --flights 300/flights.jsonl",
    "report-300": "report 300",
    "data-sample": "data sample openfly --out sample",
    "data-check": "data check sample/train.json",
    "export": "export --out export",
    "verify": "verify --precision bfloat16",
    "demo-aeroduo": "demo aeroduo --out search",
    "replay-aeroduo": "replay search",
    "searches-3": "episodes search --towns 1000100 --count 3 --out s3.json",
    "searches-200": "episodes search --towns 1000100-1000119 --count 200 --out s200.json",
    "eval-aeroduo-3": "eval aeroduo --episodes s3.json --out s3",
    "import-small": "scene import small.ply --up z --unit m --out small",
    "import-large": "scene import large.ply --up z --unit m --out large",
    "scene-check": "scene check large",
    "site-episodes-10": "episodes --scene small --count 10 --out site10.json",
    "site-episodes-100": "episodes --scene large --count 100 --out site100.json",
    "adapt": "adapt --episodes site10.json --steps 1 --batch 2 --out adapted",
    **{
        f"train-{model}": f"train {model} --steps 1 --batch 2 --out {model}"
        for model in ("lightvln", "pilot", "navigator", "detector")
    },
}
SIDES = {"small.ply": 16, "large.ply": 8000}  # of each of a site's towers
OPERATOR = {"fly": "fly 'Turn left and stop.'", "stop": "stop", "resume": "resume"}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, sides in SIDES.items():
            _site(sides).export(Path(folder, name))
        yield from of_commands(COMMANDS, folder)
    for name, system in ("hil", Hil()), ("dual", Dual()):
        began = time.perf_counter()
        with private_graph(system) as client:
            yield row(f"commands-{name}-ready", [time.perf_counter() - began], None, "")
            if name == "hil":
                ours = {
                    n: f"{words} --namespace {client.namespace}" for n, words in OPERATOR.items()
                }
                yield from of_commands(ours, ROS_DOMAIN_ID=str(client.domain))


def of_commands(commands: Mapping[str, str], folder: str = ".", **variables: str) -> Iterator[Row]:
    environment = os.environ | variables
    for name, words in track(commands.items(), "commands"):
        command = [sys.executable, "-m", "vln_tools.cli", *shlex.split(words)]
        began = time.perf_counter()
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise NodeError(f"`vln {words}` failed: {done.stderr}", 1)
        yield row(f"commands-{name}", [time.perf_counter() - began], None, "")


def _site(sides: int) -> trimesh.Trimesh:
    """Round towers of several colours, on a square of ground."""
    places = product(range(-140, 141, 70), repeat=2)
    solids = [(box(400, 400, -1, 0), (90, 110, 70))] + [
        (lathe([(6, 0), (6, 30)], sides, x, y), colour)
        for (x, y), colour in zip(places, cycle(COLOURS.values()))
    ]
    corners = np.concatenate([solid for solid, _ in solids]).reshape(-1, 3)
    colours = np.concatenate([np.tile(colour, (3 * len(solid), 1)) for solid, colour in solids])
    faces = np.arange(len(corners)).reshape(-1, 3)
    return trimesh.Trimesh(corners, faces, vertex_colors=colours, process=False)
