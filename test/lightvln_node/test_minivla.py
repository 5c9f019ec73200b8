"""MiniVLA's names and layouts at a tiny size, since its weights are not at hand."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from helpers import tiny_paper
from lightvln_node.model.minivla import MiniVLA
from vln_core.errors import InputError


@pytest.fixture(scope="module")
def published(timm, tmp_path_factory):
    folder, script = (
        tmp_path_factory.mktemp("minivla"),
        Path(__file__).with_name("minivla_by_timm.py"),
    )
    environment = os.environ | {"PYTHONPATH": str(timm)}
    subprocess.run([sys.executable, script], cwd=folder, env=environment, check=True)
    return folder


@pytest.mark.parametrize("layout", ["original", "converted"])
def test_we_give_what_timm_and_transformers_give(published, layout):
    minivla, theirs = MiniVLA(published / layout), load_file(published / "results.safetensors")
    model = minivla.model(tiny_paper())
    patches = model.projector.last(model.projector.hidden(model.encoder(theirs["frames"])))
    assert_close(patches, theirs[layout], atol=2e-4, rtol=1e-4)
    hidden = model.decoder(model.embedding(theirs["tokens"]), torch.tensor([8]))
    assert_close(hidden, theirs["hidden"], atol=1e-4, rtol=1e-4)
    assert {name.split(".")[2] for name in minivla.unused} == {
        "blocks",
        "norm",
        "attn_pool",
        "weight",
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"projector.fc2.bias": None}, "lacks the tensor 'projector.fc2.bias'"),
        ({"action_queries.weight": torch.zeros(1)}, "unexpected tensor 'action_queries.weight'"),
        ({"projector.fc3.bias": torch.zeros(3)}, r"'last.bias' is \[16\], not \[3\]"),
    ],
)
def test_every_tensor_is_accounted_for(published, change, message):
    tensors = load_file(published / "converted/model.safetensors") | change
    save_file({n: t for n, t in tensors.items() if t is not None}, "model.safetensors")
    with pytest.raises(InputError, match=message):
        MiniVLA(Path()).model(tiny_paper())


def test_a_file_that_could_run_code_is_refused():
    torch.save({"model": {"projector": Path("a")}}, "step.pt")
    with pytest.raises(InputError, match="holds more than plain data"):
        MiniVLA(Path("step.pt"))
