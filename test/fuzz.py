"""Damages files and RPC requests at random, under a cap on memory and on each case's time.

`python test/fuzz.py CASES SEED` prints whatever ends otherwise than in a result or a clear error.
"""

import json
import os
import resource
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import msgpack

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.graph import Hil
from vln_core.config import read_yaml
from vln_core.errors import InputError, VehicleError
from vln_core.resources import share
from vln_sim.scenes import name_site
from vln_sim.service import Service
from vln_tools.data import sample
from vln_tools.evaluate import score
from vln_tools.evaluate.simulators import read_scenes
from vln_tools.report import page
from vln_train.datasets.dataset import Dataset
from vln_train.lightvln.recipe import LightVLNRecipe
from vln_vehicle.airsim.rpc import Connection
from vln_vehicle.embedded import SimSettings

MEMORY, SECONDS = 3 * 2**30, 20
ODD = [
    None, True, 0, -1, 3, 0.5, 1e30, -1e300, 2**62, "", " ", "x", "7", "é\0", "town-9", [], [[]],
    {}, [0] * 3, [1e30] * 4, {"x": 1}, "9" * 5000, float("nan"),
]  # fmt: skip


def scored(episodes="routes.json", flights="evaluation/flights.jsonl"):
    return lambda: score.run(Dataset(Path(episodes)), Path(flights), "strict")


def reported(path):
    return lambda: page.write(Path("page.html"), page.of_paths([Path(path)]))


def readers():
    """Each file, and what a command does with it."""
    shutil.copytree(Path(__file__).parent / "stored/0.1", ".", dirs_exist_ok=True)
    shutil.copy(share("lightvln_node") / "config/hil.yaml", ".")
    Path("scenes.yaml").write_text("a: [127.0.0.1:41451, 41452]\nb: town-1\n")
    Path("places.yaml").write_text("tower: {x: 40, y: 40, radius: 6, also: [mast]}\npond: [0, 0]\n")
    Path("actions.jsonl").write_text('{"episode": "town-1000000/0", "actions": [9, 2, 0]}\n')
    for name in "openfly", "aerialvln":
        sample.run(name, range(1), {"train": 1}, 1, False, Path(name))
    return {
        "routes.json": scored(),
        "evaluation/flights.jsonl": scored(),
        "actions.jsonl": scored(flights="actions.jsonl"),
        "searches.json": lambda: Dataset(Path("searches.json")).distinct(),
        "site.json": lambda: Dataset(Path("site.json")).distinct(),
        "openfly/train.json": lambda: Dataset(Path("openfly/train.json")).distinct(),
        "aerialvln/train.json": lambda: Dataset(Path("aerialvln/train.json")).distinct(),
        "evaluation/scores.json": reported("evaluation"),
        "evaluation/stories.json": reported("evaluation"),
        str(next(Path("bag").glob("*.mcap"))): reported("bag"),
        "lightvln/config.json": lambda: LightVLNCheckpoint("lightvln").model(),
        "lightvln/tokenizer.json": lambda: LightVLNCheckpoint("lightvln").encode("climb"),
        "lightvln/model.safetensors": lambda: LightVLNCheckpoint("lightvln").model(),
        "recipe.yaml": lambda: LightVLNRecipe.read(Path("recipe.yaml")).model_settings(),
        "hil.yaml": lambda: Hil.from_arguments({"config": "hil.yaml"}).nodes(),
        "scenes.yaml": lambda: read_scenes(Path("scenes.yaml")),
        "places.yaml": lambda: name_site(Path("scene"), Path("places.yaml")),
        "scene/landmarks.csv": lambda: name_site(Path("scene")),
        "scene/scene.json": lambda: name_site(Path("scene")),
    }


def altered(value, random):
    """With one part, at any depth, left out or replaced."""
    if not (value and isinstance(value, dict | list)) or random.random() < 0.08:
        return random.choice(ODD)
    value = value.copy()
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = altered(value[key], random)
    if random.random() < 0.05:
        del value[key]
    return value


def garbled(data, random):
    at, span = random.randrange(len(data)), random.choice([1, 1, 4, 50, len(data)])
    instead = [
        b"",
        random.randbytes(min(span, 50)),
        data[at : at + span] * 2,
        b"[" * 5000,
        b"\xff" * 8,
    ]
    return data[:at] + random.choice(instead) + data[at + span :]


def damaged(path, random):
    data = path.read_bytes()
    if random.random() < 0.25 or path.suffix not in (".json", ".jsonl", ".yaml"):
        return garbled(data, random)
    text = data.splitlines()[0] if path.suffix == ".jsonl" else data
    value = read_yaml(path) if path.suffix == ".yaml" else json.loads(text)
    return json.dumps(altered(value, random)).encode()


def requests():
    pose = {
        "position": dict(x_val=1, y_val=2, z_val=-9),
        "orientation": dict(w_val=1, x_val=0, y_val=0, z_val=0),
    }
    image = dict(camera_name="0", image_type=0, pixels_as_float=False, compress=False)
    return [
        ["simSetVehiclePose", [pose, False, "low"]], ["simGetImages", [[image], "low", False]],
        ["moveByVelocity", [1, 0, 0, 0.01, 0, dict(is_rate=True, yaw_or_rate=9), "low"]],
        ["simContinueForTime", [0.01]], ["simPause", [False]], ["takeoff", [0.01, "low"]],
        ["getLidarData", ["lidar", "low"]], ["simSpawnObject", ["a", "b", pose, {}, False, False]],
    ]  # fmt: skip


def ask(rpc, port, random):
    """After any request, the server still gives a true state and a picture."""
    method, arguments = request = random.choice(requests())
    with socket.create_connection(("127.0.0.1", port)) as other, suppress(OSError):
        other.sendall(garbled(msgpack.packb([0, 1, *request]), random))
    with suppress(TypeError, VehicleError):
        rpc.call(method, *altered(arguments, random), wait=False)
        rpc.call("ping")  # which reports a refusal
    rpc.call("enableApiControl", True, "low")
    assert "nan" not in str(rpc.call("getMultirotorState", "low"))
    assert rpc.call("simGetImages", *requests()[1][1])[0]["width"]


def failure(case):
    signal.alarm(SECONDS)
    try:
        with suppress(InputError):
            case()
    except Exception as error:
        if not (isinstance(error, OSError) and error.filename):  # `vln` gives that as one message
            return traceback.format_exc(-3)[-900:]
    finally:
        signal.alarm(0)


def main(cases, seed):
    found = {}
    for name, read in readers().items():
        read()
        path, random = Path(name), Random(f"{seed}/{name}")
        whole = path.read_bytes()
        for _ in range(cases):
            path.write_bytes(damaged(path, random))
            found[failure(read)] = name
            path.write_bytes(whole)
    with closing(Service(SimSettings(kind="search", port=0))) as service:
        rpc, random = Connection("127.0.0.1", service.port, SECONDS), Random(seed)
        for _ in range(3 * cases):
            found[failure(lambda: ask(rpc, service.port, random))] = "RPC"
    return "\n".join(f"{name}: {fault}" for fault, name in found.items() if fault)


def too_slow(*_):
    raise RuntimeError(f"it took over {SECONDS} s")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGALRM, too_slow)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        sys.exit(main(*map(int, sys.argv[1:])) or 0)
