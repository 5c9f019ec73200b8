"""The shipped weights against the published benchmark."""

import json
from pathlib import Path
from statistics import mean

import pytest

from helpers import error_of, vln, vln_here, vln_json
from vln_sim.routes import routes
from vln_sim.town import FIRST_UNSEEN
from vln_tools.evaluate import route
from vln_tools.evaluate.trial import Trial, fly

FEWER = {"--control blind": 10, "--control swapped": 20}


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    file = tmp_path_factory.mktemp("episodes") / "unseen.json"
    made = vln_here(
        "episodes", "route", "--towns", "1000000-1000029", "--count", 300, "--out", file
    )
    assert (made["episodes"], made["towns"]) == (300, 30)
    return file


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ("", 0.9, 1),
        ("--agent expert", 0.98, 1),
        pytest.param("--control blind", 0, 0.2, marks=pytest.mark.long),
        pytest.param("--control swapped", 0, 0.2, marks=pytest.mark.long),
        ("--agent random", 0, 0.2),
        ("--agent forward", 0, 0.2),
        ("--agent stop", 0, 0),
    ],
)
def test_success_in_unseen_towns(unseen, options, least, most):
    # The model flies in every town. A control seldom stops, which is slow.
    some = slice(FEWER.get(options, 100)) if options else slice(None, None, 3)
    episodes = json.loads(unseen.read_text())["episodes"][some]
    count = len(episodes)
    Path("some.json").write_text(json.dumps({"version": 1, "episodes": episodes}))
    result = vln_here("eval", "lightvln", "--episodes", "some.json", *options.split())
    assert result["summary"]["episodes"] == count
    assert least <= result["summary"]["sr"] <= most
    if "swapped" in options:  # it says that it is lost, and does not claim the goal
        assert result["summary"]["endings"].get("stopped", 0) <= count / 4


@pytest.mark.long
def test_instructions_in_other_words_lose_little():
    wording = Path(__file__).parents[2] / "config/benchmark/reworded.csv"
    towns = "--towns", "1000000-1000009", "--count", 100
    vln_here("episodes", "route", *towns, "--wording", wording, "--out", "e.json")
    assert vln_here("eval", "lightvln", "--episodes", "e.json")["summary"]["sr"] >= 0.82


def test_results_keep_the_inputs_order_and_are_never_overwritten(unseen):
    episodes = json.loads(unseen.read_text())["episodes"][40::-20]
    Path("few.json").write_text(json.dumps({"version": 1, "episodes": episodes}))
    command = "eval", "lightvln", "--episodes", "few.json", "--out", "out"
    result = vln_here(*command, "--agent", "expert")
    written = Path("out/flights.jsonl").read_text()
    flights = [json.loads(line) for line in written.splitlines()]
    ids = [episode["id"] for episode in episodes]
    assert [f["episode"] for f in flights] == [f["episode"] for f in result["flights"]] == ids
    assert (flights[0]["path"][-1], flights[0]["actions"][-1]) == (episodes[0]["goal"], 0)

    assert "--force" in error_of(vln(*command, "--agent", "stop"))
    assert Path("out/flights.jsonl").read_text() == written
    assert vln_here(*command, "--agent", "stop", "--force")["summary"]["immediate_stops"] == 3
    assert vln_json(*command[:4], "--agent", "expert", "--jobs", 2)["flights"] == result["flights"]


def test_flights_in_a_batch_are_those_flown_alone():
    episodes = list(routes(range(FIRST_UNSEEN, FIRST_UNSEEN + 2), 7))
    alone, together = (
        [(each.episode, list(each.actions), each.ending) for each in flights]
        for flights in (fly(route.build, Trial(), episodes, together=size) for size in (1, 4))
    )
    assert len({len(actions) for _, actions, _ in alone}) > 3  # so they leave the batch in turn
    assert together == alone


@pytest.mark.long
def test_aeroduo_beats_its_baseline_and_its_control_with_any_number_of_jobs():
    vln_here("episodes", "search", "--towns", "1000000-1000003", "--count", 14, "--out", "s.json")

    def command(every):
        episodes = json.loads(Path("s.json").read_text())["episodes"][::every]
        Path("some.json").write_text(json.dumps({"version": 1, "episodes": episodes}))
        return "eval", "aeroduo", "--episodes", "some.json", "--set", "time_limit:=100"

    model = vln_here(*command(1))
    assert model["summary"]["sr"] >= 0.7
    assert model["summary"]["collision_rate"] == 0
    assert set(model["kinds"]) == {"trained", "held_out"}
    assert model["flights"][::7] == vln_json(*command(7), "--jobs", 2)["flights"]
    assert vln_here(*command(5), "--control", "swapped")["summary"]["sr"] == 0
    alone = vln_here(*command(2), "--agent", "bearing")["summary"]["sr"]
    assert alone <= mean(each["success"] for each in model["flights"][::2]) - 0.15
    assert "not from `vln episodes route`" in error_of(
        vln("eval", "lightvln", "--episodes", "s.json")
    )
