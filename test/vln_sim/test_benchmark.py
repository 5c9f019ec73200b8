"""The towns and routes are what docs/benchmark.md says they are."""

import math
import re
from collections import Counter
from itertools import combinations
from statistics import mean, median

import pytest

from vln_core.actions import STOP
from vln_core.language import words
from vln_core.paths import length
from vln_sim import wording
from vln_sim.expert import Expert
from vln_sim.landmarks import resemble
from vln_sim.routes import decoys, route, routes, sightings
from vln_sim.town import town, town_of


@pytest.fixture(scope="module")
def episodes():
    return list(routes(range(10), 300))


def test_a_seed_always_gives_the_same_town_and_route():
    # Stored episodes depend on these. A changed generator needs a new scene name.
    scene = town(7)
    assert len(scene.surfaces.triangles) == 21848
    assert scene.surfaces.triangles.astype(float).sum() == pytest.approx(678937.5, abs=1)
    assert scene.landmarks[3].name == "pink dome"
    assert route(scene, 5) == route(town.__wrapped__(7), 5) != route(scene, 6)


def test_towns_differ_and_hold_varied_landmarks_with_no_twins():
    towns = [town(seed) for seed in range(10)]
    assert len({scene.weather.haze for scene in towns}) == 10
    for scene in towns:
        marks = scene.landmarks
        assert len({each.name for each in marks}) == len(marks) > 50
        assert len({each.kind for each in marks}) >= 10
        assert len({each.size for each in marks}) == 3
        assert min(math.dist((a.x, a.y), (b.x, b.y)) for a, b in combinations(marks, 2)) > 40


def test_routes_have_openflys_proportions(episodes):
    legs = Counter(len(episode.legs) for episode in episodes)
    assert set(legs) == {1, 2, 3}
    assert legs[1] <= len(episodes) / 2
    assert min(math.dist(each.start.position, each.goal) for each in episodes) >= 50
    assert median(length(each.course) for each in episodes) >= 90
    rises = Counter(
        math.copysign(1, e.goal[2] - e.start.z) for e in episodes if e.goal[2] != e.start.z
    )
    assert min(rises[1], rises[-1]) > 15


def test_the_town_is_dense_enough_to_collide_in(episodes):
    ahead = [(town_of(e.scene), e.start, e.start.moved(forward=150)) for e in episodes]
    assert mean(bool(scene.contact(a.position, b.position)) for scene, a, b in ahead) > 0.4


def test_each_first_landmark_is_in_sight_beside_a_decoy(episodes):
    alike = []
    for episode in episodes:
        leg = episode.legs[0]
        around = sightings(town_of(episode.scene), episode.start._replace(z=leg.altitude))
        [target] = [sighting for sighting in around if sighting.number == leg.landmark]
        assert decoys(target, around)
        alike.append(any(resemble(target.landmark, each) for each in decoys(target, around)))
    assert mean(alike) > 0.4


def test_the_expert_flies_each_reference_without_touching_anything(episodes):
    for episode in episodes:
        scene, pose = town_of(episode.scene), episode.start
        expert = Expert.of(scene, episode)
        while (action := expert.advise(pose)) is not STOP:
            expert.follow(pose, action)
            assert not scene.contact(pose.position, action.apply(pose).position)
            pose = action.apply(pose)
        assert pose.position == pytest.approx(episode.goal, abs=1e-3)


def test_instructions_vary_and_give_no_distances(episodes):
    texts = [episode.instruction for episode in episodes]
    assert len({" ".join(text.lower().split()[:2]) for text in texts}) > 100
    assert any(map(str.isupper, texts))
    assert any(map(str.islower, texts))
    assert any(" ." in text for text in texts)
    assert not re.search(r"\d|metre|meter|step\b|[(){}|\0]", " ".join(texts).lower())
    assert set(re.findall(r"\w+", " ".join(texts).lower())) <= set(wording.vocabulary())


def test_each_legs_words_name_its_landmark(episodes):
    plain = 0
    for episode in episodes:
        for leg in episode.legs:
            landmark = town_of(episode.scene).landmarks[leg.landmark]
            words = episode.instruction[slice(*leg.words)].lower()
            others = {"red", "blue", "green", "church", "dome", "castle"}
            assert others & set(words.split()) <= {landmark.colour, landmark.kind}
            plain += words == landmark.name
    assert plain > 20


def test_hiding_the_names_keeps_the_route_and_tells_no_colour():
    colours = set(wording.words_in(list(wording.COLOUR_WORDS.values())))
    for number in range(20):
        plain, hidden = route(town(1), number), route(town(1), number, describe=wording.nameless)
        assert hidden.reference == plain.reference
        assert colours & set(words(plain.instruction))
        assert not colours & set(words(hidden.instruction))
