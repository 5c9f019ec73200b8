"""Eight bits and ONNX: each is offered only after it has taken float32's actions."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from helpers import (
    error_of,
    needs_avx2,
    needs_gpu,
    needs_vnni,
    tiny_decoder,
    tiny_paper,
    vln,
    vln_here,
    vln_json,
)
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from lightvln_node.model.network import LightVLN
from vln_core import checkpoint
from vln_core.errors import InputError
from vln_core.integers import attention, kernels
from vln_core.integers.layers import IntegerLinear
from vln_core.quantised import Float8Linear, Spread
from vln_tools.deploy import export, verify
from vln_tools.deploy.agreement import Trial, compare

NANO = LightVLNCheckpoint("nano")


def tiny(**changes):
    return tiny_paper(decoder=tiny_decoder(vocabulary=NANO.config.decoder.vocabulary), **changes)


def saved(model):
    card = NANO.card.model_copy(update={"model": model.config})
    checkpoint.save(Path("weights"), card, model, NANO.tokenizer)
    return Trial(LightVLNCheckpoint("weights"), None, 12, "cpu")


@pytest.mark.parametrize(
    ("kind", "error"), [pytest.param(IntegerLinear, 0.02, marks=needs_vnni), (Float8Linear, 0.06)]
)
def test_eight_bits_bear_large_inputs_and_large_tokens(kind, error):
    layer, x, spread = nn.Linear(256, 64), torch.randn(2, 16, 256), Spread()
    x[..., 3] *= 300
    x[0, 0] *= 1000
    layer.weight.data[:, 3] /= 300
    spread(layer, (x,))
    errors = kind(layer, sizes=spread.sizes())(x) - layer(x)
    assert (errors.norm(dim=-1) / layer(x).norm(dim=-1)).max() < error


def test_only_a_near_tie_may_change():
    reference = np.array([[0.52, 0.48], [0.6, 0.4]])
    assert compare(reference, np.array([[0.4, 0.6], [0.51, 0.49]]))[0]["ok"]
    assert not compare(reference, np.array([[0.6, 0.4], [0.49, 0.51]]))[0]["ok"]
    assert not compare(reference, np.array([[np.nan] * 2, [0.6, 0.4]]))[0]["ok"]
    assert not compare(np.array([[0.5, 0.45, 0.05]]), np.array([[0.1, 0.1, 0.8]]))[0]["ok"]


def test_a_model_that_is_never_sure_can_still_fail():
    reference = np.array([[0.51, 0.49], [0.52, 0.48], [0.53, 0.47]])
    assert compare(reference, np.array([[0.49, 0.51], *reference[1:]]))[0]["ok"]
    assert not compare(reference, reference[:, ::-1])[0]["ok"]


@needs_avx2
def test_int8_flies_only_the_weights_and_the_arithmetic_that_were_checked(monkeypatch):
    vnni = torch.cpu._is_vnni_supported()
    trial, settings = (
        saved(LightVLN(tiny())),
        PolicySettings(checkpoint="weights", device="cpu", precision="int8"),
    )
    with pytest.raises(InputError, match="run `vln verify"):
        settings.load()
    result, _ = verify.run(trial, "int8")
    assert result["ok"]
    assert 0 < result["largest_difference"] < 0.02
    assert "int8" in settings.load().provenance["runtime"]
    with monkeypatch.context() as patched, pytest.raises(InputError, match="kind of processor"):
        patched.setattr(torch.cpu, "_is_vnni_supported", lambda: not vnni)
        settings.load()
    weights = load_file("weights/model.safetensors")
    save_file(weights | {"act": weights["act"] + 1}, "other.safetensors")
    shutil.move("other.safetensors", "weights/model.safetensors")
    with pytest.raises(InputError, match="not been checked for these weights"):
        settings.load()


@needs_avx2
def test_after_warming_up_nothing_is_compiled():
    assert verify.run(saved(LightVLN(tiny())), "int8")[0]["ok"]
    policy = PolicySettings(checkpoint="weights", device="cpu", precision="int8").load()
    compiled = kernels.pack, kernels.multiply, attention._attend
    before = [len(kernel.signatures) for kernel in compiled]
    policy.reset(["fly to the red dome", "stop"])
    assert len(policy.act([np.zeros((224, 224, 3), np.uint8)] * 2)) == 2
    assert [len(kernel.signatures) for kernel in compiled] == before


@needs_gpu
@pytest.mark.parametrize("precision", ["bfloat16", "float8"])
def test_small_on_a_gpu_gives_float32s_probabilities(precision):
    from lightvln_node.presets import PRESETS
    from vln_train.lightvln.train import fresh_model

    model, tokenizer = fresh_model(PRESETS["small"])
    checkpoint.save(
        Path("weights"), NANO.card.model_copy(update={"model": model.config}), model, tokenizer
    )
    trial = Trial(LightVLNCheckpoint("weights"), None, 40, "cuda")
    assert verify.run(trial, precision)[0]["largest_difference"] < 0.05


def test_an_export_takes_the_same_actions_in_the_node_and_needs_no_torch():
    result = vln_here("export", "--out", "onnx", "--steps", 100, "--tokens", 64)
    assert (result["steps"], result["changed"], result["changed_near_ties"]) == (100, 0, 0)
    assert result["largest_difference"] < 1e-4
    assert b"network.py" not in Path("onnx/step.onnx").read_bytes()
    ours = vln_json("demo", "--checkpoint", "onnx")
    assert ours["success"]
    assert vln_here("replay", ours["bag"], "--checkpoint", "nano")["ok"]

    code = "PolicySettings(checkpoint='onnx').load(); assert 'torch' not in sys.modules"
    imports = "import sys; from lightvln_node.decider import PolicySettings"
    subprocess.run([sys.executable, "-c", f"{imports}; {code}"], check=True)
    with pytest.raises(InputError, match="the limit is 64"):
        LightVLNCheckpoint("onnx").encode("stop " * 65)
    assert "--force" in error_of(vln("export", "--out", "onnx"))


def test_the_papers_shape_exports_in_float16_unless_it_would_overflow():
    model = LightVLN(tiny(max_tokens=96))
    result, _ = export.run(saved(model), "float16", Path("half"))
    assert 0 < result["largest_difference"] < 0.01
    assert json.loads(Path("half/export.json").read_text())["precision"] == "float16"
    model.decoder.layers[0].down.weight.data *= 1e6
    with pytest.raises(InputError, match=r"decoder\S* reaches .* too near float16's limit"):
        export.run(saved(model), "float16", Path("overflows"))
    assert not Path("overflows").exists()
