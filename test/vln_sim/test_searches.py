"""Search episodes are what docs/benchmark.md says they are."""

import math
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest

from aeroduo_high.bearing import stated_yaw
from vln_sim.objects import HELD_OUT
from vln_sim.searches import searches
from vln_sim.town import FIRST_UNSEEN, search_town, town_of


@pytest.fixture(scope="module")
def episodes():
    return list(searches(range(5), 100))


def test_the_target_is_far_and_its_bearing_is_rough(episodes):
    distances = [each.start.range(*each.goal[:2]) for each in episodes]
    assert 100 <= min(distances) < 120
    assert 270 < max(distances) <= 300
    errors = [
        e.start._replace(yaw=stated_yaw(e.instruction)).bearing(*e.goal[:2]) for e in episodes
    ]
    assert 15 < math.degrees(max(map(abs, errors))) <= 20


def test_it_stands_among_look_alikes_and_twins(episodes):
    twins = []
    for episode in episodes:
        things = town_of(episode.scene).objects
        colour, kind = episode.search.target.split()
        near = [each for each in things if math.dist((each.x, each.y), episode.goal[:2]) < 150]
        assert sum(each.colour == colour or each.kind == kind for each in near) > 1
        twins.append(sum(each.name == episode.search.target for each in things) > 1)
    assert mean(twins) > 0.7


def test_the_low_path_is_free_below_the_rooftops_and_the_high_one_sees_it(episodes):
    for episode in episodes:
        scene, low, high = town_of(episode.scene), episode.reference, episode.search.high
        assert not any(scene.contact(a, b) for a, b in pairwise(low))
        assert math.dist(low[-1], episode.goal) < 10
        assert len(low) == len(high) == episode.search.seconds + 1
        assert np.abs(np.subtract(low, high)[:, :2]).max() < 100 * math.tan(math.radians(60))
    assert (
        mean(bool(town_of(e.scene).contact(e.reference[0], e.reference[-1])) for e in episodes)
        > 0.8
    )


def test_held_out_kinds_stand_only_in_unseen_towns():
    seen, unseen = ({each.kind for each in search_town(seed).objects} for seed in (0, FIRST_UNSEEN))
    assert unseen - seen == set(HELD_OUT)
