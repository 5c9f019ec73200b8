"""`vln score` against the official evaluators' results, and on files as people save them."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from fastdtw.fastdtw import fastdtw
from hypothesis import given
from hypothesis import strategies as st

from helpers import error_of, vln, vln_here
from vln_core import paths
from vln_core.episode import write_episodes
from vln_core.errors import InputError
from vln_sim.routes import routes
from vln_tools.evaluate import score
from vln_train.datasets import hal13k
from vln_train.datasets.dataset import Dataset

NAMES = {"sr": "success", "osr": "oracle_success"}


def cases(samples, name):
    return json.loads((samples / f"expected/{name}.json").read_text())["cases"]


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(content))


def scored(flights, protocol="strict"):
    Path("flights.jsonl").write_text("".join(json.dumps(each) + "\n" for each in flights))
    return score.run(Dataset(Path("episodes.json")), Path("flights.jsonl"), protocol)


def assert_official(flights, protocol, expected, metrics):
    rows = scored(flights, protocol)[0]["flights"]
    for row, theirs in zip(rows, expected, strict=True):
        ours = {name: float(row[NAMES.get(name, name)]) for name in metrics.split()}
        assert ours == pytest.approx({name: theirs[name] for name in ours}, abs=1e-5)


def openfly(name, start=(0, 0, 10, 0), goal=(32, 0, 10)):
    return {"image_path": name, "pos": [start[:3], goal], "yaw": [start[3]]}


def test_openflys_own_results(samples):
    found = list(enumerate(cases(samples, "openfly_metrics")))
    save("episodes.json", [openfly(f"a/{n}", case["start"], case["goal"]) for n, case in found])
    flights = [{"episode": f"a/{n}", "actions": case["actions"]} for n, case in found]
    assert_official(flights, "openfly", [c["expected"] for _, c in found], "sr osr spl ne")


def test_aerialvlns_own_results(samples):
    found = list(enumerate(cases(samples, "aerialvln_metrics")))
    save("episodes.json", {"episodes": [case["episode"] | {"episode_id": n} for n, case in found]})
    runs = [run | {"episode": n} for n, case in found for run in case["runs"]]
    assert_official(runs, "aerialvln", [run["expected"] for run in runs], "sr osr ndtw sdtw ne")


def test_aeroduos_own_results(samples):
    found, flights = cases(samples, "aeroduo_metrics"), []
    for number, case in enumerate(found):
        folder, target = f"data/HaL-13k/Map{number}/{number}", case["target"]
        area = [*target, *[0] * 6, *target, 1, 0, 0, 0, "SM_Car", 1]
        save(f"data/config/label_area/Map{number}_test.json", {"areas": [area]})
        save(f"{folder}/mark.json", {"target": {"position": target}})
        save(f"{folder}/gt_waypoints.json", case["gt_waypoints"])
        save(f"{folder}/time.json", {"gt_time": case["gt_time"]})
        save(f"{folder}/object_description_with_help.json", ["north"])
        flown = {"path": case["path"], "time": case["time"], "stopped": case["detection_at_end"]}
        flights.append({"episode": folder, **flown})
    save("episodes.json", [flight["episode"] for flight in flights])
    assert_official(flights, "hal13k", [case["expected"] for case in found], "sr osr spl sst ne")
    assert "by ground truth" in scored(flights)[1]


def test_aeroduos_own_targets(samples):
    for case in cases(samples, "aeroduo_targets"):
        row, area = hal13k.snap(case["mark_position"], samples / "aeroduo" / case["areas_file"])
        assert {"row": row, "target": area[9:12], "asset": area[16]} == case["expected"]


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 999))
def test_warping_is_fastdtws(rows, others, seed):
    random = np.random.default_rng(seed)
    a, b = (random.normal(size=(n, 3)).cumsum(axis=0) for n in (rows, others))
    assert paths.fast_dtw(a, b) == pytest.approx(fastdtw(a, b, dist=math.dist)[0])


def test_both_figures_are_given_and_nothing_is_dropped():
    save("episodes.json", [openfly(name) for name in ("a/1", "b/1", "b/lost")])
    flights = [{"episode": "b/1", "actions": [9] * 3}, {"episode": "a/1", "actions": [9, 9, 0]}]
    report, text = scored(flights, "openfly")
    assert (report["summary"]["sr"], report["strict"]["summary"]["sr"]) == (1, 0.5)
    assert report["summary"]["sr_with_unflown"] == pytest.approx(2 / 3)
    assert report["summary"]["actions"] == {"0": 1, "9": 5}
    assert (report["summary"]["collision_rate"], report["always_stop"]["sr"]) == (None, 0)
    assert [row["episode"] for row in report["flights"]] == ["b/1", "a/1"]
    assert {name: scene["sr"] for name, scene in report["strict"]["scenes"].items()} == {
        "a": 1,
        "b": 0,
    }
    assert all(words in text for words in ("b/lost (no flight)", "upper bound", "always stop"))


def test_in_a_town_a_flight_through_the_ground_is_a_collision():
    [episode] = routes(range(1), 1)
    write_episodes(Path("episodes.json"), [episode])
    under = [episode.start.position, (*episode.start.position[:2], -5), episode.goal]
    ways = ({"episode": episode.id, "path": p, "stopped": True} for p in (under, episode.reference))
    rows = scored(ways, "openfly")[0]["flights"]
    assert [(row["success"], row["strict"]["ending"]) for row in rows] == [
        (True, "collision"), (True, "stopped"),
    ]  # fmt: skip


def test_files_saved_on_windows_give_the_same_scores():
    save("episodes.json", [openfly("a/1")])
    clean, _ = scored([{"episode": "a/1", "actions": [9, 9, 0]}])
    for name, text in [
        ("episodes.json", json.dumps([openfly("a/1")], indent=2)),
        ("flights.jsonl", '\n{"episode": "a/1", "actions": [9.0, 9, 0], "model": "ours"} \n\n'),
    ]:
        Path(name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert vln_here("score", "--episodes", "episodes.json", "--flights", "flights.jsonl") == (
        json.loads(json.dumps(clean))
    )
    options = "--episodes", "episodes.json", "--flights", "flights.jsonl", "--protocol", "hal13k"
    assert "use openfly or strict" in error_of(vln("score", *options))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"episode": "a/1", "actions": [12]}', "line 1, episode a/1: unknown action 12"),
        ('{"episode": "a/1", "actions": [9, ', "line 1, episode a/1: Invalid JSON"),
        ('{"episode": "a/2", "actions": [0]}', "episode a/2: the episodes file has no such"),
        ('{"episode": "a/1", "path": [[0, 0, 0]]}', "needs `actions`, or else"),
        ('{"episode": "a/1", "path": [[0, NaN, 0]], "stopped": true}', "finite"),
        ("", "holds no flights"),
    ],
)
def test_a_bad_flight_names_its_file_and_episode(line, message):
    save("episodes.json", [openfly("a/1")])
    Path("flights.jsonl").write_text(line)
    with pytest.raises(InputError, match=f"flights.jsonl.*{message}"):
        score.run(Dataset(Path("episodes.json")), Path("flights.jsonl"), "strict")
