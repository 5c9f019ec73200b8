"""The tuned path chooses what the plain forward pass of training does."""

import copy

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode

from helpers import needs_avx2, needs_gpu, tiny_paper
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.model.network import LightVLN
from lightvln_node.policy import LightVLNPolicy
from lightvln_node.presets import PRESETS, Additions
from vln_core import language, runtime
from vln_core.actions import OPENFLY
from vln_sim import wording
from vln_sim.routes import routes
from vln_train.lightvln.batches import collate
from vln_train.lightvln.expert_flights import demonstrate
from vln_train.lightvln.library import Library
from vln_train.lightvln.objective import Objective
from vln_train.lightvln.recipe import LightVLNStage, Losses
from vln_train.lightvln.stages import unfreeze
from vln_train.recipe import Lora
from vln_train.team import Team

NANO = LightVLNCheckpoint("nano")


def demonstrated(folder, config, count):
    library = Library(folder, map(demonstrate, routes(range(2), count)), None, Team())
    library.cache_frames(config)
    return list(map(library.trajectory, range(count)))


@pytest.fixture(scope="module")
def flights(tmp_path_factory):
    return demonstrated(tmp_path_factory.mktemp("nano"), NANO.config, 8)


@pytest.fixture(scope="module")
def flight(tmp_path_factory):
    return demonstrated(tmp_path_factory.mktemp("paper"), tiny_paper(), 1)[0]


def fly(policy, flight):
    policy.reset([flight.episode.instruction])
    return [policy.act([flight.sights[step].frame])[0] for step in range(len(flight.steps))]


@torch.no_grad()
def plain(model, tokenizer, flight, decisions):
    """All steps at once, from the frames and the actions that were taken."""
    steps = zip(flight.steps, decisions, strict=True)
    flight.steps[:] = [step._replace(taken=OPENFLY.index(chosen.action)) for step, chosen in steps]
    batch = collate([(flight, step) for step in range(len(decisions))], model.config, tokenizer)
    return Objective(model, Losses()).eval().predict(batch).logits.softmax(dim=-1).numpy()


@pytest.mark.parametrize("addition", [None, *Additions.model_fields])
def test_each_addition_is_a_switch_of_its_own(flight, addition):
    model = LightVLN(tiny_paper(additions=Additions(**{addition: True} if addition else {})))
    tokenizer = language.word_tokenizer(wording.vocabulary())
    decisions = fly(LightVLNPolicy(copy.deepcopy(model), tokenizer, "cpu"), flight)
    assert len(decisions) > model.config.history
    expected = plain(model, tokenizer, flight, decisions)
    assert np.array([d.probabilities for d in decisions]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("device", "precision", "rounding"),
    [
        ("cpu", "auto", 1e-4),
        ("cpu", "bfloat16", 0.2),
        pytest.param("cpu", "int16", 0.01, marks=needs_avx2),
        pytest.param("cuda", "auto", 2e-2, marks=needs_gpu),
        pytest.param("cuda", "bfloat16", 0.2, marks=needs_gpu),
    ],
)
def test_the_trained_policy_takes_the_plain_passs_actions(flights, device, precision, rounding):
    policy, compared = LightVLNPolicy(NANO.model(), NANO.tokenizer, device, precision), 0
    for flight in flights:
        decisions = fly(policy, flight)
        for decision, row in zip(
            decisions, plain(NANO.model(), NANO.tokenizer, flight, decisions), strict=True
        ):
            second, first = np.sort(row)[-2:]
            if first - second > rounding:
                assert np.argmax(decision.probabilities) == row.argmax()
                compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    ("precision", "rounding"), [("bfloat16", 3e-3), pytest.param("int16", 1e-4, marks=needs_avx2)]
)
def test_the_papers_shape_differs_only_by_rounding(flight, precision, rounding, monkeypatch):
    monkeypatch.setattr(runtime, "SMALL_MODEL", 0)
    model, tokenizer = LightVLN(tiny_paper()), language.word_tokenizer(wording.vocabulary())
    decisions = fly(LightVLNPolicy(copy.deepcopy(model), tokenizer, "cpu", precision), flight)
    expected = plain(model, tokenizer, flight, decisions)
    assert 0 < abs(np.array([d.probabilities for d in decisions]) - expected).max() < rounding


def test_memory_resets_and_flights_in_a_batch_do_not_mix(flights):
    policy = LightVLNPolicy(NANO.model(), NANO.tokenizer, "cpu")
    alone = [fly(policy, flight) for flight in flights[:2]]
    assert fly(policy, flights[0]) == alone[0]
    policy.reset([flight.episode.instruction for flight in flights[:2]])
    for step in range(6):
        together = policy.act([f.sights[step].frame for f in flights[:2]])
        for decision, own in zip(together, alone, strict=True):
            assert decision.probabilities == pytest.approx(own[step].probabilities, abs=1e-4)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_step_never_needs_a_value_on_the_host(preset):
    # A CUDA graph can record only such a step. Fake tensors have no values to give.
    config = PRESETS[preset]
    with FakeTensorMode(), torch.no_grad():
        model = LightVLN(config).eval()
        tokens, empty = torch.ones(1, 32, dtype=torch.long), model.memory.empty(1)
        frames = torch.zeros(1, config.view.height, config.view.width, 3, dtype=torch.uint8)
        _, _, history = model(frames, model.read(tokens, tokens > 0), empty)
    assert [(t.shape, t.dtype) for t in history] == [(t.shape, t.dtype) for t in empty]


@torch.no_grad()
def test_skipping_the_decoder_behind_a_closed_gate_changes_nothing(flight):
    model = LightVLN(tiny_paper(additions=Additions(shortcut=True, act_context=True)))
    batch = collate([(flight, 3)], model.config, language.word_tokenizer(wording.vocabulary()))
    objective, frozen = (
        Objective(model, Losses()),
        LightVLNStage(name="stage2", rates={"decoder": 0}),
    )
    closed = objective.predict(batch).logits
    unfreeze(model, frozen, Lora())
    assert model.gate_stays_closed
    assert torch.equal(objective.predict(batch).logits, closed)
    model.gate += 1
    unfreeze(model, frozen, Lora())
    assert not torch.allclose(objective.predict(batch).logits, closed)
