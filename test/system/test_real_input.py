"""`small` on its real pretrained weights, with real photographs and OpenFly's instructions."""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers import serving, vln_here, walls
from lightvln_node.graph import Hil
from vln_core.episode import write_episodes
from vln_core.frames import Pose
from vln_core.images import read_image
from vln_core.messages import Proposal
from vln_core.view import View
from vln_sim.routes import route
from vln_sim.scene import Picture
from vln_sim.town import town
from vln_sim.vehicle import SimVehicle
from vln_tools.private_graph import private_graph


@pytest.mark.long
def test_small_trains_and_runs_in_predict_and_in_the_policy_node(samples, photos):
    write_episodes(Path("short.json"), [route(town(0), 3)])
    stages = [{"name": name, "steps": 1, "batch": 2} for name in ("base", "stage2")]
    Path("recipe.yaml").write_text(json.dumps({"preset": "small", "stages": stages}))
    options = "--recipe", "recipe.yaml", "--episodes", "short.json", "--out", "run"
    checkpoint = vln_here("train", "lightvln", *options)["checkpoint"]

    episodes = json.loads((samples / "openfly/episodes.json").read_text())
    instruction = max((episode["gpt_instruction"] for episode in episodes), key=len)
    steps = vln_here("predict", "--checkpoint", "run", "--instruction", instruction, *photos)[
        "steps"
    ]
    first, second = (list(step["probabilities"].values()) for step in steps)
    assert sum(first) == pytest.approx(1)
    assert first != pytest.approx(second, abs=1e-4)

    vehicle = SimVehicle(walls(), Pose(0, 0, 50, 0), View(width=640, height=480))
    vehicle.picture = lambda: Picture(read_image(photos[0]), np.empty(0), np.empty(0))
    proposals = []
    with (
        serving(vehicle) as port,
        private_graph(
            Hil(vehicle="airsim", port=port, checkpoint=checkpoint, max_steps=2)
        ) as client,
    ):
        client.listen(Proposal, proposals.append)
        client.fly(instruction).raise_for_failure()
        assert client.wait(lambda: proposals, 5)
    assert list(proposals[0].decision.probabilities) == pytest.approx(first, abs=0.02)
