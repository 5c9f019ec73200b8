"""What each release wrote still opens whole. `write.sh` made the folders beside this."""

import json
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from safetensors import safe_open

from aeroduo_high.presets import PilotCheckpoint
from aeroduo_low.policies import NavigatorCheckpoint
from aeroduo_low.presets import SpotterCheckpoint
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from lightvln_node.model.tuned import heavy_layers
from vln_core import runtime
from vln_core.episode import read_episodes
from vln_core.errors import InputError
from vln_sim.scenes import scene_of
from vln_tools.evaluate import score
from vln_tools.evaluate.run import Evaluation
from vln_tools.evaluate.trial import Trial
from vln_tools.replay import exact
from vln_tools.replay.log import Log
from vln_tools.report import page
from vln_train.datasets.dataset import Dataset
from vln_train.lightvln.train import LightVLNRun

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
CHECKPOINTS = LightVLNCheckpoint, PilotCheckpoint, NavigatorCheckpoint, SpotterCheckpoint


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def release(request, in_scratch_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def stored(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize("kind", CHECKPOINTS)
def test_checkpoints(kind):
    assert all(each.isfinite().all() for each in kind.for_flight(kind.NAME).model().parameters())


def test_an_export_still_agrees_with_its_checkpoint():
    def probabilities(name):
        policy = PolicySettings(checkpoint=name, device="cpu").load()
        policy.reset(["climb"])
        return policy.act([np.full((48, 96, 3), 99, np.uint8)])[0].probabilities

    assert probabilities("export") == pytest.approx(probabilities("lightvln"), abs=1e-4)


@pytest.mark.parametrize("name", ["routes.json", "searches.json", "site.json"])
def test_episodes_and_their_scenes(name):
    for episode, written in zip(read_episodes(Path(name)), stored(name)["episodes"], strict=True):
        assert episode.model_dump(mode="json", exclude={"site"}, exclude_defaults=True) == written
        assert scene_of(episode).first_contact(episode.course) is None


def test_flights_and_scores():
    summary = stored("evaluation/scores.json")["summary"]
    again, _ = score.run(Dataset(Path("routes.json")), Path("evaluation/flights.jsonl"), "strict")
    assert [again["summary"][k] for k in ("sr", "spl")] == [summary["sr"], summary["spl"]]
    [run] = page.of_paths([Path("evaluation")])["runs"]
    assert (run["summary"], len(run["flights"])) == (summary, 2)


@pytest.mark.parametrize(
    ("bag", "models"), [("bag", ["lightvln"]), ("dual_bag", ["pilot", "navigator", "detector"])]
)
def test_bags(bag, models, monkeypatch):
    monkeypatch.setattr(exact, "machine", lambda: "")  # a later release may round otherwise
    moved = {"checkpoint" if name == "lightvln" else name: name for name in models}
    result, _ = exact.run(Log(Path(bag)), moved, None, None)
    assert result["ok"], result
    assert all(each["steps"] and each["same_weights"] for each in result["nodes"].values())
    assert page.of_paths([Path(bag)])["flights"]


def test_an_eight_bit_check():
    with safe_open("towers/int8.safetensors", "pt") as file:
        kind = json.loads(file.metadata()["verified"])["weights_only"]
    with patch.object(runtime, "is_weights_only", return_value=kind):
        sizes = (checkpoint := LightVLNCheckpoint("towers")).sizes("int8")
    assert sizes.keys() == heavy_layers(checkpoint.model()).keys()


def test_an_interrupted_run_and_evaluation_go_on():
    steps, recipe = [], LightVLNRun.RECIPE.read(Path("recipe.yaml"))
    LightVLNRun(recipe, Path("training"), progress=lambda *told: steps.append(told[:3])).train()
    assert [done for stage, _, done in steps if stage == "stage2"] == [2, 3]
    evaluation = Evaluation(Dataset(Path("routes.json")), Trial("expert"), Path("unfinished"))
    assert evaluation.run(False, False)[0]["summary"]["sr"] == 1


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("routes.json", lambda: read_episodes(Path("routes.json"))),
        ("scene/scene.json", lambda: scene_of(read_episodes(Path("site.json"))[0])),
        ("lightvln/config.json", lambda: LightVLNCheckpoint("lightvln")),
        ("export/export.json", lambda: LightVLNCheckpoint("export")),
        ("evaluation/scores.json", lambda: page.of_paths([Path("evaluation")])),
    ],
)
def test_a_later_version_is_refused_by_name(file, read):
    Path(file).write_text(json.dumps(stored(file) | {"version": 99, "novelty": 1}))
    with pytest.raises(InputError, match="version=99"):
        read()
