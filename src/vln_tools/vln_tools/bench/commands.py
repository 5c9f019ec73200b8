"""Each command as a user waits for it, start-up included, on a small and a large input."""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_core.errors import NodeError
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
}


def rows() -> Iterator[Row]:
    yield from of_commands(COMMANDS)
    for name, system in ("hil", Hil()), ("dual", Dual()):
        began = time.perf_counter()
        with private_graph(system):
            yield row(f"commands-{name}-ready", [time.perf_counter() - began], None, "")


def of_commands(commands: Mapping[str, str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, words in track(commands.items(), "commands"):
            command = [sys.executable, "-m", "vln_tools.cli", *shlex.split(words)]
            began = time.perf_counter()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise NodeError(f"`vln {words}` failed: {done.stderr}", 1)
            yield row(f"commands-{name}", [time.perf_counter() - began], None, "")
