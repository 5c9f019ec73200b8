"""The GPU's benchmarks, as far as a CPU can run them."""

import pytest
import torch

from aeroduo_high.presets import PilotCheckpoint
from helpers import error_of, needs_gpu, tiny_paper, vln, vln_json
from lightvln_node.presets import PRESETS
from vln_core.errors import NodeError
from vln_tools.bench import commands, pilot, policy, training

NANO = PilotCheckpoint("nano").config
QWEN = pilot.PAPER.model_copy(
    update={"qwen": NANO.qwen, "size": 80, "resolution": 8, "max_tokens": 200}
)


def test_a_step_of_the_paper_preset_costs_what_its_matrices_do():
    dino, siglip = 23 * 261 * 12 * 1024**2, 26 * 256 * (4 * 1152**2 + 2 * 1152 * 4304)
    decoder, projector = 23 * 131 * (2 * 896 * 1024 + 3 * 896 * 4864), 256 * 8704 * (2176 + 896)
    matrices = 2 * (dino + siglip + decoder + projector)
    assert matrices < policy.flops(PRESETS["paper"]) < 1.05 * matrices  # the rest is attention


def test_the_pilot_is_timed_beside_stock_qwen():
    [row] = pilot.rows("cpu", QWEN)
    assert row["speedup"] == pytest.approx(row["peer"] / row["ours"])


def test_every_stage_of_both_papers_takes_optimiser_steps():
    rows = {row["name"]: row for row in training.rows(tiny_paper(), QWEN, 2)}
    assert len(rows) == 6
    assert rows["train-gpu"]["hours"] == pytest.approx(6.4e6 / 3600 / rows["train-gpu"]["ours"])
    assert rows["train-gpu"]["peer"] > 0


def test_a_command_is_timed_only_if_it_succeeds():
    rows = commands.of_commands({"help": "--help", "bad": "replay nothing"})
    assert next(rows)["name"] == "commands-help"
    with pytest.raises(NodeError, match="no bag at nothing"):
        next(rows)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_gpu_row_is_never_given_from_a_cpu():
    assert "finds no GPU" in error_of(vln("bench", "train-gpu"))


@needs_gpu
def test_the_paper_presets_train_on_a_gpu():
    assert all(row["peak_gb"] < 80 for row in vln_json("bench", "train-gpu", timeout=1200)["rows"])
