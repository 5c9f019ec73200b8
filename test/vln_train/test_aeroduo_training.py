import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from aeroduo_high.mapper import Atlas, MapperSettings
from aeroduo_high.pilot import ModelGuide, PilotSettings
from aeroduo_high.presets import PilotCheckpoint
from aeroduo_low import policies
from aeroduo_low.presets import SpotterCheckpoint
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.resources import share
from vln_sim.multirotor import HighMultirotor
from vln_sim.town import search_town
from vln_tools.train import choose_recipe, run_of
from vln_train.aeroduo.detector import DetectorRun
from vln_train.aeroduo.navigator import NavigatorRecipe, NavigatorRun
from vln_train.aeroduo.pilot import PilotRecipe, PilotRun


@pytest.mark.parametrize("model", ["lightvln", "pilot", "navigator", "detector"])
def test_the_shipped_weights_are_small_and_come_from_the_shipped_recipe(model):
    checkpoint, recipe = run_of(model).CHECKPOINT("nano"), choose_recipe(model, None, None)
    assert sum(path.stat().st_size for path in checkpoint.folder.iterdir()) < 10e6
    stages = [*recipe.stages]
    if model == "lightvln":
        stages += choose_recipe(model, "nano_words", None).stages
    done = [dict(each.recipe) for each in checkpoint.card.training]
    assert {each.pop("seed") for each in done} == {recipe.seed}
    assert list(map(type(stages[0]).model_validate, done)) == stages


def test_the_papers_pilot_trains_by_lora_on_a_pretrained_qwen_and_then_guides(tmp_path):
    nano = PilotCheckpoint("nano")
    vision = nano.config.qwen["vision_config"] | {"patch_size": 14, "temporal_patch_size": 2}
    config = transformers.Qwen2VLConfig(**nano.config.qwen | {"vision_config": vision})
    published = transformers.Qwen2VLForConditionalGeneration(config)
    published.save_pretrained(tmp_path / "qwen")
    nano.tokenizer.save(str(tmp_path / "qwen/tokenizer.json"))
    recipe = PilotRecipe.read(share("vln_train") / "config/training/pilot_paper.yaml").shortened(
        2, 2
    )
    model = {"pretrained": str(tmp_path / "qwen"), "size": 112, "resolution": 112}
    final = PilotRun(recipe.model_copy(update={"model": model}), tmp_path / "run").train()

    before, after = (
        published.model.state_dict(),
        PilotCheckpoint(str(final)).model().qwen.state_dict(),
    )
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert len(changed) == 2 * 7
    assert all(
        name.startswith("language_model") and name.endswith("_proj.weight") for name in changed
    )
    with pytest.raises(InputError, match="untrained head"):
        PilotCheckpoint.for_flight(str(tmp_path / "run/1-pretrain"))

    drone = HighMultirotor(search_town(0), Pose(0, 0, 100, 0), lambda: 0)
    found = Atlas(MapperSettings()).add(drone.sense(depth=True)[1])
    probability, step = ModelGuide(PilotSettings(pilot=str(final)))(found, "a red bus to the north")
    assert probability.values.shape == found.elevation.values.shape
    assert 0 < probability.values.min() < probability.values.max() < 1
    assert step.shape == (2,)


def test_the_detector_learns(tmp_path):
    recipe = choose_recipe("detector", None, None).shortened(100, 4).model_copy(update={"towns": 2})
    SpotterCheckpoint.for_flight(str(DetectorRun(recipe, tmp_path).train()))
    first, second = map(json.loads, (tmp_path / "1-spotting/log.jsonl").read_text().splitlines())
    assert second["loss"] < 0.8 * first["loss"]


def test_ppo_resumes_to_the_same_navigator(tmp_path):
    stage = {"name": "ppo", "steps": 4, "batch": 4, "schedule": {"save_every": 2}}
    recipe = NavigatorRecipe.parse({"stages": [stage]}, "recipe")

    def interrupt(_name, _steps, done, _figures):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        NavigatorRun(recipe, tmp_path / "parts", progress=interrupt).train()
    runs = [NavigatorRun(recipe, tmp_path / name).train() for name in ("parts", "whole")]
    torch.testing.assert_close(
        *(load_file(run / "model.safetensors") for run in runs), rtol=0, atol=0
    )
    assert policies.load(str(runs[0]))


def test_the_pilot_pretrains_on_refcoco_with_depth_anythings_labels(refcoco_folder, tmp_path):
    backbone = transformers.Dinov2Config(
        hidden_size=8, num_hidden_layers=4, num_attention_heads=1, patch_size=14,
        out_indices=[1, 2, 3, 4], reshape_hidden_states=False,
    )  # fmt: skip
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone, reassemble_hidden_size=8, neck_hidden_sizes=[4] * 4,
        fusion_hidden_size=4, head_hidden_size=4, initializer_range=0.3,
    )  # fmt: skip
    transformers.DepthAnythingForDepthEstimation(config).save_pretrained("depth")
    recipe = choose_recipe("pilot", None, None).shortened(1, 4)
    changes = {"towns": 1, "depth_model": "depth", "stages": recipe.stages[:1]}
    run = PilotRun(
        recipe.model_copy(update=changes), tmp_path / "run", cache=tmp_path, refcoco=refcoco_folder
    )
    assert PilotCheckpoint(str(run.train())).card.training[0].samples > 2  # RefCOCO's half is 2
    [labels] = tmp_path.glob("depth-*/0.bin")
    depth = np.fromfile(labels, np.float16)
    assert (len(depth), depth.min(), depth.max()) == (112 * 112, 0, 1)
