"""Each dataset's miniature through check, train, evaluation over RPC and report."""

import json
import math
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from helpers import vln_here
from vln_core.errors import InputError
from vln_sim.airsim_api import AirSimApi
from vln_sim.service import Service
from vln_tools.data import sample
from vln_tools.evaluate.run import Evaluation
from vln_tools.evaluate.simulators import embedded, read_scenes
from vln_tools.evaluate.trial import Trial
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import AERIALVLN, OPENFLY
from vln_vehicle.embedded import SimSettings


def make(dataset, *options):
    vln_here("data", "sample", dataset, "--out", "d", "--train", 2, "--test", 2, *options)


def check_train_and_fly(model, system, protocol, *options):
    assert vln_here("data", "check", "d/train.json")["pictures"] > 10
    trained = vln_here("train", model, "--episodes", "d/train.json", "--steps", 2, "--batch", 2)
    episodes = "--episodes", "d/test.json", "--protocol", protocol
    flown = vln_here(
        "eval", system, *episodes, "--scenes", "d/scenes.yaml",
        "--checkpoint", trained["checkpoint"], "--out", "out", *options,
    )  # fmt: skip
    assert flown["summary"]["episodes"] == flown["strict"]["summary"]["episodes"] == 2
    assert (
        vln_here("score", *episodes, "--flights", "out/flights.jsonl")["flights"]
        == flown["flights"]
    )
    assert protocol in Path(vln_here("report", "out")["report"]).read_text()


def test_openfly():
    make("openfly", "--parquet", "--legs", 1)
    check_train_and_fly("lightvln", "lightvln", "openfly")


def test_aerialvln(monkeypatch):
    monkeypatch.setitem(vars(AERIALVLN), "max_steps", 80)  # an untrained policy never stops
    make("aerialvln", "--legs", 1)
    with pytest.raises(InputError, match="vln data render"):
        vln_here("train", "lightvln", "--episodes", "d/train.json")
    assert vln_here("data", "render", "d/train.json", "--scenes", "d/scenes.yaml")["done"] == 2
    check_train_and_fly("lightvln", "lightvln", "aerialvln")
    with pytest.raises(InputError, match="has openfly's actions"):
        evaluate("d/scenes.yaml")
    assert evaluate("d/scenes.yaml", Trial("expert"))["aerialvln"]["summary"]["sdtw"] > 0.999


def test_hal13k():
    make("hal13k")
    arguments = {"detector": "nano", "speed": 5, "high_speed": 8}
    check_train_and_fly(
        "pilot", "aeroduo", "hal13k", "--set", "detector:=nano", "--set", "time_limit:=5"
    )
    shipped = evaluate("d/scenes.yaml", Trial(arguments=arguments), "shipped")
    assert shipped["hal13k"]["summary"]["sr"] == shipped["summary"]["sr"] == 1


def evaluate(scenes, trial=Trial(), out="results", **options):  # noqa: B008
    run = Evaluation(Dataset(Path("d/test.json")), trial, Path(out), scenes=Path(scenes), **options)
    return run.run(False, False)[0]


@pytest.fixture
def routes():
    sample.run("openfly", range(1), {"test": 4}, 1, False, Path("d"))
    return json.loads(Path("d/test.json").read_text())


@contextmanager
def simulator(monkeypatch, name, wrap):
    """Like OpenFly's, with one call's answer wrapped."""
    calls = AirSimApi.calls

    def wrapped(api):
        found = calls(api)
        return found | {name: (found[name][0], wrap(found[name][1]))}

    with monkeypatch.context() as patch:
        patch.setattr(AirSimApi, "calls", wrapped)
        service = Service(SimSettings(town=0, port=0, **embedded(OPENFLY)))
    with closing(service):
        yield service.port


def test_several_simulators_in_one_batch_fly_as_one_does(routes):
    Path("three.yaml").write_text("env_airsim_town0: [town-0, town-0, town-0]")
    one, three = evaluate("d/scenes.yaml"), evaluate("three.yaml", out="three")
    assert one["flights"] == three["flights"]
    assert one["summary"]["sr"] >= 0.75


def test_a_high_episode_pitches_the_camera(routes, monkeypatch):
    routes[0]["image_path"] = routes[0]["image_path"].replace("medium", "high")
    Path("d/test.json").write_text(json.dumps(routes[:2]))
    pitches = []

    def noting(answer):
        def put(pose, *rest):
            w, x, y, z = (pose["orientation"][f"{axis}_val"] for axis in "wxyz")
            pitches.append(round(math.degrees(math.asin(2 * (w * y - z * x)))))
            return answer(pose, *rest)

        return put

    with simulator(monkeypatch, "simSetVehiclePose", noting) as port:
        Path("scenes.yaml").write_text(f"env_airsim_town0: {port}")
        assert evaluate("scenes.yaml", Trial("expert"))["summary"]["sr"] == 1
    assert list(dict.fromkeys(pitches)) == [-45, 0]


def test_a_hung_simulator_is_counted_apart_and_the_run_resumes(routes, monkeypatch):
    pictures = []

    def hanging(answer):
        def take(*request):
            pictures.append(request)
            time.sleep(1.2 * (len(pictures) > len(routes[0]["action"]) + 3))
            return answer(*request)

        return take

    with simulator(monkeypatch, "simGetImages", hanging) as port:
        Path("scenes.yaml").write_text(f"env_airsim_town0: 127.0.0.1:{port}")
        first = evaluate("scenes.yaml", Trial("expert"), timeout=1)
    assert (first["summary"]["sr"], first["summary"]["sr_with_unflown"]) == (1, 0.25)
    assert list(first["unflown"]) == [route["image_path"] for route in routes[1:]]
    assert len(pictures) <= len(routes[0]["action"]) + 6

    with pytest.raises(InputError, match="unfinished run with other agent"):
        evaluate("d/scenes.yaml", Trial("stop"))
    resumed, whole = (
        evaluate("d/scenes.yaml", Trial("expert"), out) for out in ("results", "whole")
    )
    assert (resumed["flights"], resumed["unflown"]) == (whole["flights"], {})


def test_a_simulator_with_another_camera_is_refused(routes):
    square = embedded(OPENFLY) | {"resolution": "224x224"}
    with closing(Service(SimSettings(town=0, port=0, **square))) as service:
        Path("scenes.yaml").write_text(f"env_airsim_town0: {service.port}")
        with pytest.raises(InputError, match="gives 224x224"):
            evaluate("scenes.yaml", Trial("expert"))


def test_scenes_are_read_as_people_type_them():
    Path("a").write_text("5: 41452\nb: localhost:1, 127.0.0.1:2\nc:\n")
    assert read_scenes(Path("a")) == {
        "5": ["127.0.0.1:41452"],
        "b": ["127.0.0.1:1", "127.0.0.1:2"],
        "c": [],
    }
    Path("a").write_text("a: 1\nb: localhost:1\n")
    with pytest.raises(InputError, match="twice"):
        read_scenes(Path("a"))
