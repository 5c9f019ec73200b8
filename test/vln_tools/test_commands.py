import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from helpers import error_of, vln, vln_here, vln_json
from lightvln_node.checkpoint import LightVLNCheckpoint
from vln_core.images import read_image
from vln_core.view import View
from vln_sim.render import render
from vln_sim.routes import route
from vln_sim.town import town
from vln_tools.train import run_of
from vln_train.datasets.layout import ROUTES
from vln_train.lightvln.expert_flights import demonstrate
from vln_vehicle.embedded import free_port, listen

HIL = "launch", "lightvln_node", "hil.launch.py"
DUAL = "launch", "aeroduo", "dual.launch.py"


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "torch", "rclpy", "pydantic"}
    code = f"import sys, vln_tools.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ((*HIL, "instruction:="), "the instruction is empty"),
        ((*HIL, "instruction:=" + "go " * 200), "too long: 200 tokens"),
        ((*HIL, "instruction:=fly to the zeppelin"), "does not know 'zeppelin'"),
        ((*HIL, "checkpoint:=nowhere"), "checkpoint 'nowhere' is not a folder"),
        ((*HIL, "chekpoint:=nano"), "did you mean 'checkpoint'?"),
        ((*HIL, "max_steps:=ten"), "max_steps='ten'"),
        ((*HIL, "vehicle:=airsin"), "'airsim_ros' or 'dji', or 'bench'"),
        ((*HIL, "host:=lab-pc"), "needs vehicle:=airsim"),
        ((*HIL, "floor:=200"), "floor (200) must lie more than 1 m below ceiling (120)"),
        ((*HIL, "config:=none.yaml"), "cannot read none.yaml"),
        ((*HIL, "town=3"), "name:=value"),
        (("launch", "lightvln_node", "hil.py"), "unknown launch file 'hil.py'"),
        ((*DUAL, "instruction:=find the red bus"), "say which way the target lies"),
        (
            (*DUAL, "instruction:=find the mauve zeppelin, north"),
            "cannot look for 'mauve zeppelin'",
        ),
        ((*DUAL, "speed:=9"), "speed='9'"),
        ((*DUAL, "high_altitude:=20"), "must be 30 m above low_altitude"),
        ((*DUAL, "navigator:=nowhere"), "checkpoint 'nowhere' is not a folder"),
        (("launch", "nothing", "hil.launch.py"), "no package named 'nothing'"),
        (("fly", "go", "--wait", 0.2, "--namespace", "nobody"), "no graph is serving missions"),
        (("demo", "--instruction", " "), "the instruction is empty"),
        (("demo", "--instruction", "fly to the caf\udce9"), "not UTF-8"),
        (("demo", "--set", "vehicle:=airsim"), "only with `vln launch`"),
        (("demo", "--town", -1), "town=-1"),
        (("episodes", "route", "--towns", "9-3", "--count", 1, "--out", "e"), "rising range"),
        (("eval", "lightvln", "--episodes", "none.json"), "No such file or directory: none.json"),
        (("train", "lightvln", "--minivla", "none", "--out", "run"), "should be MiniVLA's"),
        (("predict", "--instruction", "go", "none.png"), "cannot read none.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_message_and_leaves_nothing(command, message):
    assert message in error_of(vln(*command))
    assert not list(Path().iterdir())


def test_a_busy_port():
    with listen(0) as taken:
        port = taken.getsockname()[1]
        for command in (*HIL, f"port:={port}"), ("sim", "--port", port):
            assert f"port {port}: address already in use" in error_of(vln(*command))


def test_an_unreachable_simulator():
    port = free_port()
    message = error_of(vln(*HIL, "vehicle:=airsim", f"port:={port}"))
    assert f"cannot reach a simulator at 127.0.0.1:{port}" in message


def test_weights_that_only_the_policy_node_finds_broken():
    folder = shutil.copytree(LightVLNCheckpoint.NANO, Path("broken"))
    (folder / "model.safetensors").write_bytes(b"version https://git-lfs")
    assert "model.safetensors is damaged" in error_of(vln(*HIL, "checkpoint:=broken"))


def test_predict_follows_a_flight_from_its_pictures():
    scene = town(3)
    flight = demonstrate(route(scene, 1)).episode
    files = [f"{number}.png" for number in range(len(flight.actions))]
    for file, pose in zip(files, flight.poses(ROUTES), strict=True):
        Image.fromarray(render(scene, pose, View(width=640, height=480)).rgb).save(file)
    steps = vln_here("predict", "--instruction", flight.instruction, *files)["steps"]
    advised = [ROUTES.actions[action].name for action in flight.actions]
    assert np.mean(np.array([step["action"] for step in steps]) == advised) > 0.6
    assert sum(steps[0]["probabilities"].values()) == pytest.approx(1)


def test_pictures_are_read_upright_whatever_their_mode():
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    exif = Image.Exif()
    exif[0x0112] = 3  # the camera was upside down
    Image.fromarray(pixels[::-1, ::-1]).convert("RGBA").save("turned.png", exif=exif)
    assert (read_image(Path("turned.png")) == pixels).all()


@pytest.mark.parametrize("model", ["lightvln", "pilot"])
def test_a_shipped_recipe_runs_from_nothing_and_is_not_run_twice(model):
    command = "train", model, "--steps", 2, "--batch", 2, "--out", "run"
    weights = Path(vln_here(*command)["checkpoint"]) / "model.safetensors"
    assert run_of(model).CHECKPOINT("run").can_fly
    written = weights.stat().st_mtime_ns
    vln_here(*command)
    assert weights.stat().st_mtime_ns == written


def test_what_a_library_prints_by_itself_stays_out_of_the_result():
    script = "import os, vln_tools.cli as c; "
    script += "c.app = lambda: (os.write(1, b'DDS'), print('result')); c.main()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("result\n", "DDS")


def test_bench_gives_rows_beside_a_peer():
    [row] = vln_json("bench", "policy", "--preset", "nano")["rows"]
    assert (row["name"], row["unit"]) == ("policy-nano", "ms")
    assert row["speedup"] == pytest.approx(row["peer"] / row["ours"])
