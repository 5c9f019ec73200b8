import json
import math
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import ENVIRONMENT, VLN, soon, tiny_decoder, tiny_paper
from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.model.network import LightVLN
from lightvln_node.presets import Additions
from vln_core import language
from vln_core.errors import InputError
from vln_core.resources import share
from vln_sim import wording
from vln_sim.routes import routes
from vln_sim.town import FIRST_UNSEEN
from vln_tools.bench.stock import stock_decoder, stock_tower
from vln_train.lightvln import stages
from vln_train.lightvln.batches import collate
from vln_train.lightvln.demonstrations import Demonstrations
from vln_train.lightvln.expert_flights import demonstrate
from vln_train.lightvln.library import Library
from vln_train.lightvln.objective import Objective, leg_loss
from vln_train.lightvln.recipe import LightVLNRecipe as Recipe
from vln_train.lightvln.recipe import LightVLNStage as Stage
from vln_train.lightvln.recipe import Losses
from vln_train.lightvln.train import LightVLNRun as Run
from vln_train.lightvln.train import fresh_model
from vln_train.loop import Schedule
from vln_train.recipe import Lora
from vln_train.team import Team
from vln_train.tuning import optimizers

TOKENIZER = language.word_tokenizer(wording.vocabulary())
NANO_ABLATIONS = Path(__file__).parents[2] / "config/training/nano_ablations"


def weights_of(run, stage):
    return load_file(run / stage / "checkpoint/model.safetensors")


@pytest.fixture(scope="module")
def paper_recipe(tmp_path_factory):
    """The paper's recipe over tiny pretrained parts, in the published layouts."""
    folder, config = tmp_path_factory.mktemp("parts"), tiny_paper().model_dump()
    parts = [
        *(stock_tower(t, t.layers + 1) for t in tiny_paper().towers),
        stock_decoder(tiny_decoder()),
    ]
    for number, (part, settings) in enumerate(
        zip(parts, [*config["towers"], config["decoder"]], strict=True)
    ):
        part.save_pretrained(folder / str(number))
        settings["pretrained"] = str(folder / str(number))
    TOKENIZER.save(str(folder / "2/tokenizer.json"))
    short = {"steps": 4, "batch": 6, "micro_batch": 4, "schedule": Schedule(save_every=2)}
    shipped = Recipe.read(share("vln_train") / "config/training/lightvln_paper.yaml")
    changes = {"model": config, "towns": 2, "demonstrations": 2}
    return shipped.model_copy(
        update=changes | {"stages": [s.model_copy(update=short) for s in shipped.stages]}
    )


@pytest.fixture(scope="module")
def paper_run(paper_recipe, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    Run(paper_recipe, out).train()
    return out


def test_the_shipped_paper_recipe_has_the_papers_numbers():
    recipe = Recipe.read(share("vln_train") / "config/training/lightvln_paper.yaml")
    assert [(s.name, s.epochs, s.batch) for s in recipe.stages] == [
        ("base", 3, 256), ("stage1", 1, 256), ("stage2", 4, 256),
    ]  # fmt: skip
    assert recipe.lora == Lora(rank=64, alpha=16, dropout=0.05)
    assert recipe.model_settings().additions == Additions()
    model, stage = LightVLN(tiny_paper()), recipe.stages[2]
    [adam] = optimizers(Objective(model, Losses()), stage, lambda name: stages.rate_of(name, stage))
    rates = {id(p): group["lr"] for group in adam.param_groups for p in group["params"]}
    parameters = model.memory.tokenizer.seed, model.projector.last.bias, model.memory.bos, model.act
    assert [rates[id(parameter)] for parameter in parameters] == [1e-4, 1e-4, 5e-5, 2e-4]


def test_schedules():
    cosine = [Schedule().factor(step, 200) for step in (0, 5, 6, 103, 199)]
    assert cosine == pytest.approx([1 / 6, 1, 1, 0.5, 0], abs=1e-4)
    assert [Schedule(decay="linear").factor(step, 200) for step in (100, 150)] == [1, 0.5]


def test_each_stage_changes_just_what_the_paper_trains(paper_recipe, paper_run):
    torch.manual_seed(paper_recipe.seed)
    before = fresh_model(paper_recipe.model_settings())[0].state_dict()
    expected = {
        "1-base": {"projector", "aggregation", "decoder", "action"},
        "2-stage1": {"tokenizer", "memory"},
        "3-stage2": {"projector", "memory", "conditioning", "aggregation", "decoder", "action"},
    }
    for stage, groups in expected.items():
        after = weights_of(paper_run, stage)
        changed = [name for name in after if not torch.equal(before[name], after[name])]
        assert {stages.group_of(name) for name in changed} == groups
        assert not [name for name in changed if "decoder" in name and "norm" in name]  # only LoRA
        assert LightVLNCheckpoint(str(paper_run / stage)).config.memory == (stage != "1-base")
        before = after


def interrupt_at(stage, step):
    def progress(name, _steps, done, _figures):
        if (name, done) == (stage, step):
            raise KeyboardInterrupt

    return progress


def test_an_interrupted_run_resumes_to_the_same_weights(paper_recipe, paper_run, tmp_path):
    for stage in "base", "stage2":
        with pytest.raises(KeyboardInterrupt):
            Run(paper_recipe, tmp_path, progress=interrupt_at(stage, 3)).train()
    steps = []
    Run(paper_recipe, tmp_path, progress=lambda *report: steps.append(report[2])).train()
    assert steps == [3, 4]
    torch.testing.assert_close(
        weights_of(tmp_path, "3-stage2"), weights_of(paper_run, "3-stage2"), rtol=0, atol=0
    )
    with pytest.raises(InputError, match="other settings"):
        Run(paper_recipe.model_copy(update={"seed": 1}), tmp_path).train()


def test_a_second_run_cannot_enter_a_folder_that_is_being_trained_in(paper_recipe, tmp_path):
    def start_another(*_):
        Run(paper_recipe, tmp_path).train()

    with pytest.raises(InputError, match="another command is still writing"):
        Run(paper_recipe, tmp_path, progress=start_another).train()


def library_of(folder, config):
    library = Library(folder, map(demonstrate, routes(range(1), 2)), None, Team())
    library.cache_frames(config)
    return library


def test_cached_features_and_history_give_what_encoding_each_frame_gives(tmp_path):
    model = LightVLN(tiny_paper())
    library, objective = library_of(tmp_path, model.config), Objective(model, Losses())

    def batch():
        first, second = map(library.trajectory, range(2))
        return collate([(second, 7), (first, 0), (first, 2)], model.config, TOKENIZER)

    batches = [batch()]
    library.cache_features(model, nullcontext)
    batches.append(batch())
    library.cache_history(model, nullcontext, tmp_path / "history")
    batches.append(batch())
    assert [len(each.places) for each in batches] == [8, 8, 3]
    assert [each.sights.frame.dtype for each in batches] == [np.uint8, np.float16, np.float16]
    exact, *cached = (objective.predict(each).logits for each in batches)
    torch.testing.assert_close(cached, [exact] * 2, atol=1e-3, rtol=0)


@pytest.mark.parametrize("memory", [False, True])
def test_an_epoch_shows_each_step_once_across_processes(tmp_path, memory):
    stage, config = Stage(name="base", batch=16, micro_batch=3), tiny_paper(memory=memory)
    library = library_of(tmp_path, config)
    parts = [Demonstrations(library, config, TOKENIZER, stage, 0, Team(n, 2)) for n in (0, 1)]
    batches = [b for part in parts for u in part.updates(range(part.per_epoch)) for b in u]
    seen = [(b.valid[flight].sum(), step) for b in batches for flight, step in b.places[: len(b)]]
    assert len(seen) == len(set(seen)) == library.starts[-1]


@pytest.mark.long
def test_two_processes_killed_and_resumed_give_the_weights_of_one(
    paper_recipe, paper_run, tmp_path
):
    (tmp_path / "recipe.yaml").write_text(paper_recipe.model_dump_json())
    torchrun = "torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    command = [sys.executable, "-m", *torchrun.split(), *VLN[1:], "train", "lightvln"]
    command += ["--recipe", "recipe.yaml", "--out", "run"]
    environment = ENVIRONMENT | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    with psutil.Popen(command, env=environment) as launcher:
        assert soon(lambda: (tmp_path / "run/1-base/unfinished/state.pt").exists(), 120)
        for process in [*launcher.children(), launcher]:
            process.kill()
    assert not (tmp_path / "run/checkpoint").exists()
    subprocess.run(command, env=environment, check=True, timeout=200)
    two, one = weights_of(tmp_path / "run", "3-stage2"), weights_of(paper_run, "3-stage2")
    # A single update moves a weight by 2e-4.
    torch.testing.assert_close(two, one, rtol=0, atol=2e-5)


ABLATIONS = sorted((share("vln_train") / "config/training/ablations").glob("*.yaml"))


def test_each_ablation_is_another_model_that_learns(tmp_path):
    sizes = tiny_paper().model_dump(include={"towers", "projector", "decoder"})
    library, configs = library_of(tmp_path, tiny_paper()), set()
    for recipe in map(Recipe.read, ABLATIONS):
        config = recipe.model_copy(update={"model": recipe.model | sizes}).model_settings()
        configs.add((config, len(recipe.stages)))
        model = LightVLN(config)
        batch = collate([(library.trajectory(0), 2)], config, TOKENIZER)
        Objective(model, Losses())(batch)["loss"].backward()
        assert model.projector.last.weight.grad.any()
    assert len(configs) == len(ABLATIONS) == 11


def test_a_fine_tune_may_change_the_historys_capacity_and_not_a_width(paper_recipe, paper_run):
    def fine_tuned(out, **model):
        recipe = paper_recipe.model_copy(update={"model": model, "stages": paper_recipe.stages[2:]})
        return Run(recipe.shortened(1, 2), Path(out), str(paper_run / "2-stage1")).train()

    assert LightVLNCheckpoint(str(fine_tuned("longer", history=8))).config.history == 8
    with pytest.raises(InputError, match="does not fit the checkpoint's 'projector"):
        fine_tuned("wider", projector=64)


def test_a_fine_tune_may_drop_an_addition_and_keeps_the_other_weights():
    recipe = Recipe.read(NANO_ABLATIONS / "no_film.yaml")
    nano = LightVLNCheckpoint("nano")
    model = Run(recipe, Path("out"), "nano").inherit(nano)
    assert model.config.additions == nano.config.additions.model_copy(update={"film": False})
    before, after = nano.model().state_dict(), model.state_dict()
    changed = {n for n in after if n not in before or not torch.equal(before[n], after[n])}
    assert changed == {"aggregation.query.weight"}


def test_the_papers_method_at_nanos_size_takes_only_its_encoder():
    model, _ = Run(Recipe.read(NANO_ABLATIONS / "paper_method.yaml"), Path("out")).fresh_model()
    nano = LightVLNCheckpoint("nano").model()
    assert model.config.additions == Additions()
    assert torch.equal(model.encoder.positions, nano.encoder.positions)
    assert not torch.equal(model.act, nano.act)


def test_recipes_that_extend_each_other_are_refused():
    Path("a.yaml").write_text("extends: b.yaml")
    Path("b.yaml").write_text("extends: a.yaml")
    with pytest.raises(InputError, match=r"a\.yaml extends itself"):
        Recipe.read(Path("a.yaml"))


def test_tensorboard_has_the_logs_figures(paper_run):
    [line] = map(json.loads, (paper_run / "1-base/log.jsonl").read_text().splitlines())
    [event] = EventAccumulator(str(paper_run / "1-base/tensorboard")).Reload().Tensors("loss")
    assert (event.step, *event.tensor_proto.float_val) == pytest.approx((4, line["loss"]))


def test_the_leg_loss_is_zero_only_for_even_attention_on_the_landmarks_words():
    words = torch.tensor([[False, True, True, False]])
    assert leg_loss(torch.tensor([[-99.0, 1, 1, -torch.inf]]), words) == pytest.approx(0, abs=1e-6)
    assert leg_loss(torch.zeros(1, 4), words) == pytest.approx(math.log(2))


@pytest.mark.long
def test_grounding_and_dagger_learn_and_resume_exactly(tmp_path):
    fast = {"rate": 5e-3, "muon": True, "losses": Losses(leg=0.5, mask=10, target=1)}
    recipe = Recipe(
        preset="nano",
        towns=2,
        stages=[
            Stage(name="grounding", steps=100, batch=4, **fast),
            Stage(name="dagger", steps=12, batch=2, schedule=Schedule(save_every=9), **fast),
        ],
    )
    Run(recipe, tmp_path / "whole").train()
    log = (tmp_path / "whole/1-grounding/log.jsonl").read_text()
    first, second = map(json.loads, log.splitlines())
    assert second["loss"] < 0.7 * first["loss"]

    start, dagger = (
        str(tmp_path / "whole/1-grounding"),
        recipe.model_copy(update={"stages": recipe.stages[1:]}),
    )
    with pytest.raises(InputError, match="untrained head"):
        LightVLNCheckpoint.for_flight(start)
    with pytest.raises(KeyboardInterrupt):
        Run(dagger, tmp_path / "parts", start, progress=interrupt_at("dagger", 10)).train()
    Run(dagger, tmp_path / "parts", start).train()
    whole, parts = (
        weights_of(tmp_path / "whole", "2-dagger"),
        weights_of(tmp_path / "parts", "1-dagger"),
    )
    assert all(np.array_equal(whole[name], parts[name]) for name in whole)


def test_unseen_towns_are_never_trained_on(tmp_path):
    recipe = Recipe(preset="nano", stages=[Stage(name="base")])
    with pytest.raises(InputError, match="unseen town"):
        Run(
            recipe, tmp_path, episodes=list(routes(range(FIRST_UNSEEN, FIRST_UNSEEN + 1), 1))
        ).train()
    with pytest.raises(InputError, match="towns=1000001"):
        Recipe.parse(recipe.model_dump() | {"towns": FIRST_UNSEEN + 1}, "recipe")
