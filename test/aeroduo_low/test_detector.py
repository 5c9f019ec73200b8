import math
from random import Random

import numpy as np
import pytest
import transformers

from aeroduo.graph import Dual
from aeroduo_low.detector import Detector, DetectorSettings, footing
from aeroduo_low.presets import SpotterCheckpoint
from aeroduo_low.prompt import prompt
from vln_core.component import Host
from vln_core.errors import InputError
from vln_core.frames import Pose, rotation_of
from vln_core.messages import Photo, Start
from vln_core.view import Shot
from vln_sim import search_wording
from vln_sim.multirotor import SimMultirotor
from vln_sim.objects import HELD_OUT
from vln_sim.searches import describable
from vln_sim.town import search_town

SHOT = Shot(np.zeros((100, 200, 3), np.uint8), (10, 20, 6), rotation_of(math.pi / 2), 90)


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Find the red bus beside the blue dome, on a bearing of 60 degrees.", "red bus"),
        (
            "THE TARGET LIES TO THE NORTHEAST IT IS A PINK FUEL TANKER NEAR THE ARCH",
            "pink fuel tanker",
        ),
        ("At a heading of 5° there is an orange tent.", "orange tent"),
        ("Go north. Next to the blue dome find a green kiosk.", "green kiosk"),
        ("white car", "white car"),
    ],
)
def test_the_prompt_is_the_target_without_its_surroundings(instruction, expected):
    assert prompt(instruction) == expected


def test_every_generated_instruction_gives_a_prompt_that_nano_takes():
    random, checkpoint = Random(0), SpotterCheckpoint("nano")
    for thing in describable(search_town(0)):
        assert 2 <= len(checkpoint.encode(prompt(search_wording.describe(thing, 45, random)))) <= 3
    assert not set(HELD_OUT) & set(checkpoint.tokenizer.get_vocab())
    with pytest.raises(InputError, match="name a colour and a kind"):
        checkpoint.encode("mauve zeppelin")


def test_a_box_stands_where_its_lower_edge_meets_the_ground():
    # 30 pixels down and 20 right, at a focal length of 100.
    assert footing(SHOT, [0.55, 0.7, 0.65, 0.8], 0) == pytest.approx((14, 40, 0))
    assert footing(SHOT, [0.4, 0.2, 0.6, 0.4], 0) is None  # the sky
    assert footing(SHOT, [0.4, 0.5, 0.6, 0.55], 0) is None  # 120 m away


def test_nano_finds_what_it_is_asked_for_and_not_another_colour():
    scene, host, found, mistaken = search_town(900_000), Host(Detector(DetectorSettings())), [], []
    for thing in describable(scene)[:60]:
        pose = Pose(
            thing.x, thing.y, 6, math.atan2(thing.beside.y - thing.y, thing.beside.x - thing.x)
        )
        pose = pose.moved(forward=-16)
        if scene.contact((thing.x, thing.y, 4.5), pose.position):
            continue
        shot = SimMultirotor(scene, pose, lambda: 0).sense()[1]
        for colour, hits in (
            (thing.colour, found),
            ("blue" if thing.colour != "blue" else "red", mistaken),
        ):
            host.step(0, Start(1, f"the {colour} {thing.kind}"))
            seen = host.step(0, Photo(1, 1, shot))
            hits.append(any(math.dist(each.position[:2], (thing.x, thing.y)) < 6 for each in seen))
    assert len(found) > 15
    assert np.mean(found) > 0.8
    assert np.mean(mistaken) < 0.05


def test_grounding_dino_is_the_default_outside_the_towns():
    chosen = [
        Dual(vehicle=vehicle)._settings(DetectorSettings).detector for vehicle in ("sim", "airsim")
    ]
    assert chosen == ["nano", "grounding-dino"]


def test_grounding_dino_runs_through_transformers(tmp_path):
    swin = transformers.SwinConfig(
        embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
    )
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    config = transformers.GroundingDinoConfig(
        backbone_config=swin, text_config=transformers.BertConfig(vocab_size=1100, **sizes),
        d_model=32, encoder_layers=1, decoder_layers=2,
        encoder_ffn_dim=32, decoder_ffn_dim=32, num_queries=10,
    )  # fmt: skip
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(tmp_path)
    # The model finds a phrase's ends by BERT's own token numbers.
    words = {
        "[PAD]": 0,
        "red": 1,
        "bus": 2,
        "[UNK]": 100,
        "[CLS]": 101,
        "[SEP]": 102,
        "[MASK]": 103,
        ".": 1012,
    }
    images = transformers.GroundingDinoImageProcessorPil(
        size={"shortest_edge": 128, "longest_edge": 256}
    )
    transformers.GroundingDinoProcessor(images, transformers.BertTokenizer(words)).save_pretrained(
        tmp_path
    )

    finder = DetectorSettings(detector=f"grounding-dino:{tmp_path}").load()
    image, answers = np.random.default_rng(0).integers(0, 256, (100, 200, 3), np.uint8), []
    for phrase in "red bus", "bus":
        finder.ask(phrase)
        answers.append(finder(image))
    score, (left, top, right, bottom) = answers[0]
    assert 0 < score <= 1
    assert 0 < right - left <= 0.6
    assert 0 < bottom - top <= 0.5
    assert answers[0] != answers[1]
