import math

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from aeroduo_high.bearing import stated_yaw
from aeroduo_high.pilot_llm import MaskDecoder, PilotLLM
from aeroduo_high.presets import PRESETS, PilotCheckpoint
from aeroduo_high.sheet import Sheet
from vln_core import runtime
from vln_core.errors import InputError
from vln_core.rasters import Raster
from vln_core.search_messages import Map
from vln_train.aeroduo.surveys import guidance_label

NANO = PilotCheckpoint("nano").config


def sheet(heights=None):
    """Of a map 400 m wide and 200 m high, from (-100, 0)."""
    heights = np.zeros((200, 400), np.float32) if heights is None else heights
    colours = np.zeros((200, 400, 3), np.uint8)
    colours[150:, :100] = 255
    path = [(0, 0, 100), (0, 0, 100), (100, 100, 100)]
    return Sheet(Map(1, 1, Raster(colours, -100, 0, 1), Raster(heights, -100, 0, 1), path), NANO)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("on a bearing of 60 degrees", 60),
        ("BEARING: 060", 60),
        ("roughly north-east, at about 52.5°", 52.5),
        ("150 m to the southwest", 225),
        ("due west", 270),
    ],
)
def test_the_stated_bearing(text, degrees):
    assert math.remainder(stated_yaw(text) - math.radians(90 - degrees), math.tau) == pytest.approx(
        0
    )


@pytest.mark.parametrize(
    "text",
    [
        "find the bus",
        "bearing 400",
        "bearing -30",
        "heading 10 or 80 degrees",
        "30 degrees west of north",
    ],
)
def test_a_missing_or_ambiguous_bearing_is_refused(text):
    with pytest.raises(InputError):
        stated_yaw(text)


def test_a_sheet_has_north_up_and_leads_back_to_the_world():
    page = sheet()
    assert page.pixels[170, 10].tolist() == [255, 255, 255, 64]
    assert page.pixels[100, 10].tolist() == [0, 0, 0, 0]  # padding is unseen
    assert page.trajectory() == "path 25 99, 50 75"
    output = np.zeros((40, 40), np.float32)
    output[30, 5] = 1
    found = page.to_map(output)
    assert found.values.shape == (200, 400)
    place = found.points(np.unravel_index(found.values.argmax(), (200, 400)))
    assert place == pytest.approx(page.points[30, 5], abs=0.6) == (-45, 95)


def test_the_label_is_a_masked_gaussian_at_the_last_future_point_on_the_map():
    heights = np.zeros((200, 400), np.float32)
    heights[90:100, 60:70] = 20
    label = guidance_label(sheet(heights), [(-60, 60, 6), (-45.4, 95.4, 6), (-45, 300, 6)])
    assert label[30, 4:7] == pytest.approx([math.exp(-90 / 128), 1, 0], abs=0.02)


def test_3_the_mask_decoder_is_two_linear_layers_then_upsampling():
    decoder = MaskDecoder(width=2, resolution=4)
    with torch.no_grad():
        decoder[0].weight[:], decoder[2].weight[:] = torch.tensor([[1.0, -1]]), 2
        decoder[0].bias[:], decoder[2].bias[:] = 0, -1
    features = torch.tensor([[[3.0, 1], [0, 5], [3, 1], [0, 5]]])  # 3 on the left, -1 on the right
    assert decoder(features)[0].tolist() == [[3, 2, 0, -1]] * 4


def test_2_each_mask_token_has_its_image_tokens_position():
    positions = PilotLLM(NANO).positions(torch.ones(1, 131), words=3)[:, 0].T.tolist()
    assert positions[:64] == positions[67:]
    assert positions[10] == [0, 1, 2]
    assert positions[64:67] == [[8] * 3, [9] * 3, [10] * 3]


@torch.no_grad()
def test_image_tokens_are_what_transformers_own_processor_gives():
    vision = NANO.qwen["vision_config"] | {"patch_size": 14, "temporal_patch_size": 2}
    config = PRESETS["paper"].model_copy(
        update={"size": 112, "qwen": NANO.qwen | {"vision_config": vision}}
    )
    model, pixels = PilotLLM(config).eval(), torch.randint(256, (1, 112, 112, 4), dtype=torch.uint8)
    given = transformers.Qwen2VLImageProcessorPil()(
        Image.fromarray(pixels[0, ..., :3].numpy()), return_tensors="pt"
    )
    expected = model.qwen.visual(given["pixel_values"], given["image_grid_thw"]).pooler_output
    torch.testing.assert_close(model.see(pixels).tokens[0], expected)


@torch.no_grad()
def test_a_text_with_no_padding_needs_no_mask():
    model, own = PilotCheckpoint("nano").model(), sheet()
    pixels, hints, offsets = (
        torch.tensor(a)[None] for a in (own.pixels, own.hints(0), own.offsets())
    )
    tokens = torch.tensor([[5, 9, 12]])
    given = model.see(pixels), torch.tensor([0]), tokens
    masked, plain = (model(*given, valid, hints, offsets).logits for valid in (tokens > 0, None))
    torch.testing.assert_close(masked, plain, atol=1e-4, rtol=0)


def test_in_bfloat16_far_tokens_turn_by_the_angles_that_training_used(monkeypatch):
    monkeypatch.setattr(runtime, "place", lambda *_: (torch.device("cpu"), torch.bfloat16))
    model, far = PilotCheckpoint("nano").model(), torch.full((3, 1, 1), 1600)
    turns = model.qwen.language_model.rotary_emb
    expected = turns(torch.ones(1), far)
    model.tune("cpu")
    assert model.qwen.dtype == torch.bfloat16
    torch.testing.assert_close(turns(torch.ones(1), far), expected)
