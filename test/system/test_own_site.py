"""A lab's own site: imported or surveyed, then episodes, flights and fine-tuning."""

import json
import math
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import campus
from bag_writing import Writing
from helpers import vln_here, vln_json
from vln_core.actions import STOP
from vln_core.episode import read_episodes
from vln_core.errors import InputError
from vln_core.frames import Pose, quaternion_of
from vln_core.paths import length
from vln_core.view import View
from vln_sim.render import render
from vln_sim.routes import route
from vln_sim.scenes import name_site, scene_of, site
from vln_sim.service import Service
from vln_sim.town import town
from vln_tools.episodes import Order
from vln_tools.site import piloted
from vln_train.datasets.layout import ROUTES
from vln_train.lightvln.expert_flights import demonstrate
from vln_vehicle.embedded import SimSettings


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    campus.write(folder / "tiles")
    result = vln_here("scene", "import", folder / "tiles", "--out", folder / "campus")
    assert result["origin"] == pytest.approx(campus.UTM, abs=2)
    shutil.copy(folder / "tiles/landmarks.csv", folder / "campus")
    return folder / "campus"


def test_routes_meet_their_quotas_touch_nothing_and_move_with_their_scene(scene):
    shutil.copytree(scene, "a/campus")
    quotas = "length:long=50%", "landmark:Newton Hall=0.1", "manoeuvre:climb=0"
    options = [word for quota in quotas for word in ("--quota", quota)]
    vln_here(
        "episodes", "route", "--scene", "a/campus", "--count", 40, "--out", "a/e.json", *options
    )
    Path("a/campus/landmarks.csv").unlink()
    episodes = read_episodes(Path("a").rename("b") / "e.json")
    found = scene_of(episodes[0])
    goals = Counter(found.landmarks[each.legs[-1].landmark].name for each in episodes)
    assert goals["Newton Hall"] == 4 and len(goals) > 15
    assert sum(length(each.course) >= 200 for each in episodes) == 20
    for each in episodes:
        assert found.first_contact(each.course) is None
        assert next((z - each.start.z for *_, z in each.reference if z != each.start.z), 0) <= 0
        names = [found.landmarks[leg.landmark].name.lower() for leg in each.legs]
        assert [each.instruction[slice(*leg.words)].lower() for leg in each.legs] == names
    assert (
        vln_here("eval", "lightvln", "--episodes", "b/e.json", "--agent", "expert")["summary"]["sr"]
        == 1
    )


def test_a_name_stays_as_it_was_typed(scene):
    Path("a.csv").write_text((scene / "landmarks.csv").read_text().replace("crane", "{a} (b|c)"))
    Order("route", 1, "", scene, Path("a.csv"), ["landmark:{a} (b|c)=1"]).write(
        Path("e"), None, None, False
    )
    assert "{a} (b|c)" in read_episodes(Path("e"))[0].instruction.lower()
    with pytest.raises(InputError, match="did you mean 'library'"):
        Order("route", 1, "", scene, None, ["landmark:libary=1"]).write(
            Path("f"), None, None, False
        )


def test_routes_export_as_openfly(scene):
    vln_here("episodes", "--scene", scene, "--count", 1, "--out", "e.json", "--openfly", "d")
    assert vln_here("data", "check", "d/episodes.json")["ok"]


def test_an_export_replaces_only_an_export():
    order = Order("route", 1, "3")
    for _ in range(2):
        order.write(Path("e.json"), None, Path("d"), True)
    Path("mine").mkdir()
    Path("mine/episodes.json").write_text("kept")
    with pytest.raises(InputError, match="--force would delete"):
        order.write(Path("e.json"), None, Path("mine"), True)
    assert Path("mine/episodes.json").read_text() == "kept"


def test_adapting_holds_routes_out_and_its_checkpoint_flies_the_graph_there(scene):
    Order("route", 10, "", scene).write(Path("e.json"), None, None, False)
    result = vln_here("adapt", "--episodes", "e.json", "--steps", 2, "--batch", 2, "--out", "run")
    assert result["after"]["episodes"] == 2
    assert result["before"]["episodes"] + result["refused_before"] == 2
    card = json.loads(Path(result["checkpoint"], "config.json").read_text())
    assert card["training"][-1]["data"] == "8 episodes in campus"
    flown = vln_json("demo", "--scene", scene, "--checkpoint", "run", "--set", "max_steps:=3")
    assert flown["steps"] and any(
        name in Path(flown["report"]).read_text() for name in campus.LANDMARKS
    )
    with pytest.raises(InputError, match="other settings"):
        vln_here("adapt", "--episodes", "e.json", "--out", "run")


def test_aeroduo_searches_there(scene):
    vln_here("episodes", "search", "--scene", scene, "--count", 1, "--out", "s.json")
    result = vln_here("eval", "aeroduo", "--episodes", "s.json", "--set", "time_limit:=12")
    [episode], [flight] = read_episodes(Path("s.json")), result["flights"]
    assert flight["ending"] != "collision"
    assert flight["ne"] < math.dist(episode.start.position, episode.goal) - 10


def test_a_survey_gives_the_same_site_and_the_simulators_own_frames(scene):
    true, view = site(name_site(scene)), View(width=224, height=112)
    with closing(Service(SimSettings(scene=str(scene), port=0))) as service:
        [drone] = service.world.drones.values()
        drone.pose = home = Pose(10, -20, 20, 1)
        address = f"127.0.0.1:{service.port}"
        origin = vln_here("scene", "import", "--airsim", address, "--reach", 90, "--out", "s")[
            "origin"
        ]
        assert drone.pose.near(home)
        Order("route", 3, "", Path("s")).write(Path("e.json"), None, None, False)
        episodes = read_episodes(Path("e.json"))
        surveyed, start = scene_of(episodes[0]), episodes[0].start
        ours, theirs = render(surveyed, start, view), render(true, start.shifted(*origin), view)
    assert abs(ours.rgb.astype(int) - theirs.rgb).mean() < 0.5
    cells = np.random.default_rng(0).integers(-85, 85, (2000, 2)) + 0.5
    errors = [
        surveyed.heights.values[surveyed.heights.cell_at(x, y)] + origin[2]
        - true.heights.values[true.heights.cell_at(x + origin[0], y + origin[1])]
        for x, y in cells
    ]  # fmt: skip
    assert np.median(np.abs(errors)) < 1 and np.mean(np.array(errors) < -2) < 0.01
    assert all(true.first_contact(each.course + origin) is None for each in episodes)


def fly_by_hand(scene, flight, crab=0.0):
    """Smoothly through the expert's poses, with a wider camera than the model's."""
    bag, seconds, view = Writing(), 0.0, View(width=320, height=180, fov=100)
    make, poses = bag.make, flight.poses(ROUTES)
    for pose, action in zip(poses, map(ROUTES.actions.get, flight.actions), strict=True):
        for share in np.arange(0, 1, 1 / max(4, action.forward)) if action is not STOP else [0]:
            at, seconds = pose.moved(*(share * each for each in action[2:5])), seconds + 0.1
            w, *xyz = quaternion_of(at.yaw + crab)
            place = (
                make("geometry_msgs/Point", *at.position),
                make("geometry_msgs/Quaternion", *xyz, w),
            )
            bag.write(
                "/pose", seconds, "geometry_msgs/PoseStamped", make("geometry_msgs/Pose", *place)
            )
            bag.image("/camera", seconds, render(scene, at, view).rgb, "jpeg")
    return bag.close().path


def test_a_flight_by_hand_becomes_the_steps_that_were_flown():
    flight = demonstrate(route(town(3), 1)).episode
    options = "--bag", fly_by_hand(town(3), flight), "--instruction", flight.instruction
    result = vln_here("episodes", *options, "--camera-fov", 100, "--out", "d")

    def units(ids):
        return [each for action in ids for each in {8: [1] * 2, 9: [1] * 3}.get(action, [action])]

    assert units(result["actions"][0]) == units(flight.actions)
    assert result["agreement_in_kind"] >= 0.7
    assert vln_here("data", "check", "d/episodes.json")["ok"]
    vln_here(
        "train", "lightvln", "--episodes", "d/episodes.json", "--checkpoint", "nano", "--steps", 1
    )


def test_a_flight_sideways_is_refused():
    flight = demonstrate(route(town(3), 1, 1)).episode
    bag = fly_by_hand(town(3), flight, crab=math.radians(70))
    with pytest.raises(InputError, match="sideways"):
        piloted.run([bag], [flight.instruction], [], 0, "nano", Path("d"))
    assert not Path("d").exists()
