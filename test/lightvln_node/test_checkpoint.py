import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from lightvln_node.checkpoint import LightVLNCheckpoint
from vln_core.errors import InputError

NANO = LightVLNCheckpoint("nano")


def edit_card(folder, change):
    card = json.loads((folder / "config.json").read_text())
    change(card)
    (folder / "config.json").write_text(json.dumps(card))


def edit_weights(folder, change):
    weights = {name: t.clone() for name, t in load_file(folder / "model.safetensors").items()}
    change(weights)
    save_file(weights, folder / "model.safetensors")


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


DAMAGE = {
    "has no tokenizer.json": lambda f: (f / "tokenizer.json").unlink(),
    "is not a tokenizer": lambda f: truncate(f / "tokenizer.json"),
    "Invalid JSON": lambda f: truncate(f / "config.json"),
    "safetensors is damaged": lambda f: truncate(f / "model.safetensors"),
    "version=2": lambda f: edit_card(f, lambda card: card.update(version=2)),
    "untrained head": lambda f: edit_card(f, lambda card: card.update(training=[])),
    "has an untrained": lambda f: edit_card(f, lambda c: c.update(training=c["training"][:1])),
    r"is \[\d+\], not \[7\]": lambda f: edit_card(f, lambda c: c["model"].update(projector=7)),
    "it lacks 'act'": lambda f: edit_weights(f, lambda weights: weights.pop("act")),
    "unexpected tensor 'x'": lambda f: edit_weights(f, lambda w: w.update(x=torch.ones(1))),
    "not finite": lambda f: edit_weights(f, lambda weights: weights["act"].fill_(torch.nan)),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_broken_checkpoint_is_refused_with_its_fault(tmp_path, message):
    folder = shutil.copytree(LightVLNCheckpoint.NANO, tmp_path / "copy")
    DAMAGE[message](folder)
    with pytest.raises(InputError, match=message):
        LightVLNCheckpoint.for_flight(str(folder)).model()


def test_case_punctuation_and_spacing_change_nothing():
    typed = "  FLY to the   red church ,\r\nthen\u00a0stop…"
    assert NANO.encode(typed).ids == NANO.encode("fly to the red church then stop").ids


@pytest.mark.parametrize(
    ("instruction", "message"),
    [
        ("", "empty"),
        (" ?! ", "empty"),
        ("go " * 129, "129 tokens, and the limit is 128"),
        ("x" * 10**7, "10000000 characters"),
        ("fly 50 furlongs", "does not know '50', 'furlongs'"),
    ],
    ids=range(5),
)
def test_an_instruction_that_it_would_have_to_guess_at_is_refused(instruction, message):
    with pytest.raises(InputError, match=message):
        NANO.encode(instruction)
