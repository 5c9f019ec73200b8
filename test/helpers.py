"""What several test modules share."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from lightvln_node.presets import DecoderConfig, ModelConfig, TowerConfig
from vln_core.view import View
from vln_sim.airsim_api import AirSimApi
from vln_sim.scene import Weather
from vln_sim.server import Server
from vln_sim.shapes import box
from vln_sim.townscape import Surfaces, Town
from vln_tools.cli import app
from vln_vehicle.airsim.wire import AIRSIM
from vln_vehicle.embedded import listen

DOMAIN, SIMULATION_DOMAIN = 100, 225  # the second follows from the first
VLN = [sys.executable, "-m", "vln_tools.cli"]
ENVIRONMENT = {**os.environ, "ROS_DOMAIN_ID": str(DOMAIN)}
needs_avx2 = pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="needs AVX2")
needs_vnni = pytest.mark.skipif(not torch.cpu._is_vnni_supported(), reason="needs AVX-512 VNNI")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def vln(*arguments, timeout=300):
    command = [*VLN, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, env=ENVIRONMENT)


def vln_json(*arguments, **options):
    done = vln(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def vln_here(*arguments):
    """As `vln_json`, but in this process, which has paid for its imports already."""
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def error_of(done):
    """The one message of a command that refused its input."""
    assert done.returncode == 2, done.stderr
    assert "Traceback" not in done.stderr
    [message] = [line for line in done.stderr.splitlines() if line.lower().startswith("error")]
    return message


HIL = "launch", "lightvln_node", "hil.launch.py"


@contextmanager
def launched(*arguments, file=HIL, namespace=None, awaited="ready for missions"):
    """`vln launch`, ready for missions: the process, its nodes by name, and its namespace."""
    namespace = namespace or f"test_{uuid.uuid4().hex}"
    command = [*VLN, *file, f"namespace:={namespace}", *arguments]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as launcher:
        try:
            lines = []
            assert not awaited or any(lines.append(x) or awaited in x for x in launcher.stderr), (
                lines
            )
            children = psutil.Process(launcher.pid).children() if awaited else []
            yield launcher, {c.cmdline()[2].rpartition(".")[2]: c for c in children}, namespace
        finally:
            launcher.terminate()


def gone(nodes):
    _, alive = psutil.wait_procs(nodes.values(), timeout=10)
    return all(node.status() == psutil.STATUS_ZOMBIE for node in alive)


def soon(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def as_published(module, folder):
    """A transformers module's tensors, under the names that its files give them."""
    module.save_pretrained(folder)
    return load_file(folder / "model.safetensors")


def tiny_decoder(**changes):
    sizes = dict(width=16, layers=2, heads=4, kv_heads=2, mlp=24, vocabulary=512, bos=1)
    return DecoderConfig(**sizes | changes)


def tiny_tower(family, **changes):
    sizes = dict(width=8, layers=2, heads=2, mlp=32, patch=14, prefix=int(family == "dinov2"))
    return TowerConfig(family=family, pretrained="none", **sizes | changes)


def tiny_paper(**changes):
    """The paper's shape at a size for tests."""
    towers = (tiny_tower("dinov2", prefix=5), tiny_tower("siglip"))
    parts = dict(towers=towers, projector=32, decoder=tiny_decoder(), history=4, lstm=8)
    return ModelConfig(**parts | changes)


def walls(*solids, landmarks=()):
    """A scene of level ground with red solids on it, which are instances 1, 2, …"""
    solids = [box(4000, 4000, -1, 0), *solids]
    instances = np.repeat(np.arange(len(solids), dtype=np.int32), [len(s) for s in solids])
    colours = np.where(instances[:, None] > 0, [200, 0, 0], [0, 90, 0]).astype(np.float32)
    flat = np.zeros((len(instances), 2), np.float32)
    surfaces = Surfaces(
        np.concatenate(solids).astype(np.float32), colours, flat, 0 * instances, instances
    )
    sky = np.array([0, 0, 250], np.float32)
    ground = np.zeros((2, 2, 3), np.uint8)
    return Town("walls", 150, Weather(sky, sky, 1e9), list(landmarks), [], surfaces, ground)


@contextmanager
def serving(vehicle, dialect=AIRSIM, **wrappers):
    """Serve a vehicle on a free port. Each wrapper takes a call's answer and gives another."""
    calls = AirSimApi([vehicle], dialect).calls()
    for name, wrap in wrappers.items():
        calls[name] = (calls[name][0], wrap(calls[name][1]))
    with closing(Server(listen(0), calls)) as server:
        yield server.port


SMALL_VIEW = View(width=32, height=24)
