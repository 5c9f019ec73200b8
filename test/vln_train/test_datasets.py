"""Reading the datasets as they were released."""

import json
import math
import os
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from vln_core.errors import InputError
from vln_core.images import read_image
from vln_tools.data import check, sample
from vln_train.datasets import openfly, refcoco
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import AERIALVLN, OPENFLY
from vln_train.lightvln.expert_flights import labelled
from vln_train.lightvln.library import Library
from vln_train.team import Team


def test_openflys_real_episodes_replay_to_their_stored_poses(samples):
    episodes = Dataset(samples / "openfly/episodes.json").distinct()
    assert len(episodes) == 40
    assert max(map(openfly.stray, episodes)) < 0.01
    assert {action for each in episodes for action in each.actions} == {0, 1, 2, 3, 4, 5, 8, 9}
    assert {math.degrees(each.pitch) for each in episodes if "high" in each.id} == {45}
    # With the stop after the landing, flying the labels always succeeds.
    assert max(math.dist(e.poses(OPENFLY)[-1].position, e.goal) for e in episodes) < 6.01


@pytest.mark.parametrize(("layout", "signs"), [(OPENFLY, (1, -1, -1)), (AERIALVLN, (1, 1, 1))])
def test_a_pose_reaches_airsim_as_the_datasets_own_evaluator_sends_it(layout, signs):
    pose = layout.pose([1, 2, 3], 0.5)
    east, north, up = pose.position
    assert (north, east, -up) == pytest.approx(np.multiply([1, 2, 3], signs))
    assert math.pi / 2 - pose.yaw == pytest.approx(0.5 * signs[1])
    assert layout.own(pose) == ([1, 2, 3], pytest.approx(0.5))


def miniature(out, parquet=False):
    sample.run("openfly", range(1), {"train": 2}, 1, parquet, Path(out))
    return Path(out, "train.json")


def test_parquet_and_folders_give_the_picture_where_each_action_begins():
    folders, tables = Dataset(miniature("folders")), Dataset(miniature("tables", parquet=True))
    episode = folders.distinct()[0]
    files = [file for file, _ in folders.pictures(episode)]
    steps = [{8: 2, 9: 3}.get(action, 1) for action in episode.actions]
    assert [int(file.stem.rpartition("_")[2]) for file in files] == [0, *np.cumsum(steps)[:-1]]
    for file, packed in zip(files, tables.pictures(episode), strict=True):
        assert (read_image(file) == read_image(*packed)).all()


def edit(path, change):
    episodes = json.loads(path.read_text())
    change(episodes[1])
    path.write_text(json.dumps(episodes))


def last_picture(path):
    episode = json.loads(path.read_text())[1]
    return path.parent / episode["image_path"] / f"{episode['index_list'][-1]}.jpg"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: last_picture(path).unlink(), "has no picture"),
        (lambda path: os.truncate(last_picture(path), 2000), "truncated"),
        (lambda path: edit(path, lambda e: e["action"].__setitem__(0, 11)), "unknown action 11"),
        (lambda path: edit(path, lambda e: e["pos"][-1].__setitem__(2, 99)), "stray"),
        (lambda path: edit(path, lambda e: e.pop("yaw")), "'yaw' is missing"),
    ],
)  # fmt: skip
def test_a_check_names_the_file_and_the_episode(spoil, message):
    spoil(path := miniature("mini"))
    result, _ = check.run(path, None, "whole")
    [problem] = result["named"]
    assert not result["ok"]
    assert problem.startswith(f"{path}, episode env_airsim_town0/astar_data/medium_average/1: ")
    assert message in problem


def test_a_file_that_is_cut_short_names_the_last_whole_episode():
    path = miniature("mini")
    path.write_text(path.read_text()[:-100])
    with pytest.raises(InputError, match=r"train.json is cut short .* after episode .*average/0"):
        Dataset(path).distinct()


def test_memory_does_not_grow_with_the_dataset():
    row = {"action": [1] * 19 + [0], "index_list": ["a"] * 20, "pos": [[0, 0, 0]] * 20}
    peaks = []
    for count in 200, 2000:
        Path("big.json").write_text(
            json.dumps([row | {"image_path": "a", "yaw": [0] * 20}] * count)
        )
        tracemalloc.start()
        dataset = Dataset(Path("big.json"))
        assert len(Library(Path(str(count)), labelled(dataset), dataset, Team())) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000


def test_refcoco_gives_its_training_splits_masks(refcoco_folder):
    [polygon, runs] = refcoco.read(refcoco_folder)
    assert polygon.phrases == ["the left one"]
    assert polygon.mask(40, 30).sum() == polygon.mask(40, 30)[:11, :21].size
    assert runs.mask(40, 30).nonzero()[1].tolist() == [39] * 30  # COCO counts down the columns
    assert check.run(refcoco_folder, None, "whole")[0]["referrals"] == 2


def test_refcocos_pickle_runs_no_code(refcoco_folder):
    (refcoco_folder / "refs(unc).p").write_bytes(pickle.dumps([Path("a")]))
    with pytest.raises(InputError, match="only plain data is loaded"):
        refcoco.read(refcoco_folder)
