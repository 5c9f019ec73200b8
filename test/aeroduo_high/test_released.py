"""The released Pilot-LLM's names and layout at a tiny size, since its weights are not at hand."""

from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers
from peft import LoraConfig, inject_adapter_in_model
from PIL import Image
from torch import nn

from aeroduo_high import released
from aeroduo_high.pilot import ModelGuide, PilotSettings
from aeroduo_high.presets import PilotCheckpoint
from aeroduo_high.wording import wording
from vln_core import checkpoint
from vln_core.briefing import COMPASS, DESCRIBED
from vln_core.errors import InputError
from vln_core.rasters import Raster
from vln_core.search_messages import Map

DIRECTION, TARGET = "The target location is 30 degrees north by east.", "A red bus."
INSTRUCTION = f"{COMPASS} {DIRECTION} {DESCRIBED}. {TARGET}"


@pytest.fixture
def theirs():
    """Qwen2-VL with unmerged adapters and AeroDuo's heads, saved as DeepSpeed saves it."""
    nano = PilotCheckpoint("nano")
    vision = nano.config.qwen["vision_config"] | {"patch_size": 14, "temporal_patch_size": 2}
    config = transformers.Qwen2VLConfig(**nano.config.qwen | {"vision_config": vision})
    config.save_pretrained("qwen")
    nano.tokenizer.save("qwen/tokenizer.json")
    qwen, model = transformers.Qwen2VLModel(config), nn.Module()
    model.visual, model.model, model.lm_head = qwen.visual, qwen.language_model, nn.Linear(64, 9)
    model.seg_query = nn.Parameter(torch.randn(16, 64))
    for head in "seg_head", "depth_head":
        layers = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))
        model.add_module(head, nn.ModuleDict({"mlp": layers}))
    adapted = [f"{name}_proj" for name in "q k v o gate up down".split()]
    lora = LoraConfig(r=8, lora_alpha=32, target_modules=adapted, init_lora_weights=False)
    inject_adapter_in_model(lora, model)
    lora.save_pretrained("released")
    save(model)
    return model.eval().requires_grad_(False)


def save(model):
    Path("released/pytorch_model").mkdir(exist_ok=True)
    tensors = dict(model.state_dict(prefix="base_model.model."))
    torch.save({"module": tensors, "global_steps": 1}, Path("released", released.STATES))


def test_it_gives_the_released_models_map_and_follows_the_stated_bearing(theirs):
    _, unused = released.convert(Path("released"), "qwen", Path("out"))
    assert unused == ["base_model.model.lm_head.bias", "base_model.model.lm_head.weight"]
    picture = np.random.default_rng(0).integers(0, 256, (84, 112, 3), np.uint8)
    level = Raster(np.zeros((84, 112), np.float32), 0, 0, 1)
    found = Map(0, 0, Raster(picture[::-1], 0, 0, 1), level, [(0, 0, 0)] * 2)
    probability, step = ModelGuide(PilotSettings(pilot="out"))(found, INSTRUCTION)

    padded = Image.fromarray(np.pad(picture, [(0, 28), (0, 0), (0, 0)]))
    given = transformers.Qwen2VLImageProcessorPil()(padded, return_tensors="pt")
    image = theirs.visual(given["pixel_values"], given["image_grid_thw"]).pooler_output
    texts = released.OPENING, wording(INSTRUCTION, PilotCheckpoint("out").config)
    tokenizer = checkpoint.read_tokenizer(Path("qwen"))
    before, after = (
        theirs.model.embed_tokens(torch.tensor(tokenizer.encode(t, add_special_tokens=False).ids))
        for t in texts
    )
    sequence = torch.cat([before, image, after, theirs.seg_query])[None]
    hidden = theirs.model(inputs_embeds=sequence).last_hidden_state[0, -16:]
    plane = theirs.seg_head.mlp(hidden).view(1, 1, 4, 4)
    for side in 8, 112:
        plane = F.interpolate(plane, side, mode="bilinear")
    assert probability.values[::-1] == pytest.approx(plane[0, 0, :84].sigmoid().numpy(), abs=1e-4)
    assert step / np.hypot(*step) == pytest.approx([0.5, 0.75**0.5])
    assert f"Target Information: {DIRECTION}{DESCRIBED}: {TARGET}\n" in texts[1]


def test_a_tensor_that_we_would_not_use_is_refused(theirs):
    theirs.heading_head = nn.Linear(1, 1)
    save(theirs)
    with pytest.raises(InputError, match=r"unexpected tensor .*heading_head.bias"):
        released.convert(Path("released"), "qwen", Path("out"))
    assert not Path("out").exists()
