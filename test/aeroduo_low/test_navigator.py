import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aeroduo_low import policies, rays
from vln_core.errors import InputError
from vln_sim import fields
from vln_sim.dynamics import respond
from vln_tools.bench.navigator import endings
from vln_train.aeroduo.navigator import reward

NORTH, STILL = np.array([0.0, 30, 0]), np.zeros(3)


def test_rays_run_anticlockwise_from_the_goal_and_keep_the_nearest_point():
    up = 2 * math.tan(math.radians(20))
    points = np.array([[0, 3, 0], [0.1, 5, 0], [-2, 0, up], [1, 0, -1], [0, -20, 0]], np.float32)
    ranges = rays.cast(points, NORTH, 4)
    assert np.argwhere(ranges < 4).tolist() == [[0, 1], [9, 3]]
    assert ranges[[0, 9], [1, 3]] == pytest.approx([3, math.hypot(2, up)])


def test_the_reward_has_progress_clearance_smoothness_and_height():
    clear, ahead = np.full((36, 4), rays.REACH, np.float32), np.array([0.0, 2, 0])
    assert reward(clear, NORTH, ahead, ahead, 2) == pytest.approx(0.09)
    assert reward(clear, NORTH, STILL, ahead, 2) == pytest.approx(0.09 - 0.04)
    assert reward(clear, np.array([0, 0, 3.5]), STILL, STILL, 2) == pytest.approx(-0.03)
    near = 0.1 * (0.1 * math.log(0.05) - 1 - 0.1)
    assert reward(0.05 * clear, NORTH, STILL, STILL, 2) == pytest.approx(near)


def test_a_fields_lidar_returns_lie_on_its_obstacles_or_the_ground():
    obstacles, start, goal = fields.field(3)
    place = next(p for p in np.linspace(start, goal, 20)[8:] if fields.gap(obstacles, p) > 1)
    points = fields.scan(obstacles, place) + place
    assert len(points) > 50
    assert max(min(fields.gap(obstacles, point), abs(point[2])) for point in points) < 1e-4


@given(st.floats(-1.2, 1.2), st.floats(0.5, 5))
def test_the_shield_keeps_a_reckless_drone_off_a_wall(angle, speed):
    wall = np.array([[12, y, z] for y in np.arange(-60, 60, 0.2) for z in (-1, 0, 1)], np.float32)
    position, velocity = np.zeros(3), speed * np.array([math.cos(angle), math.sin(angle), 0])
    wish, pending = velocity, velocity
    for _ in range(80):
        velocity = respond(velocity, pending, 0.1)  # the command arrives a step late
        pending = rays.shield(wish, (wall - position).astype(np.float32), velocity)
        position = position + 0.1 * velocity
        assert position[0] < 12 - 0.8


def test_the_shield_leaves_a_clear_way_alone():
    beside = np.array([[3, 0, 0], [0, -2, 0]], np.float32)
    assert rays.shield(NORTH / 6, beside, NORTH / 6).tolist() == [0, 5, 0]


def test_navrl_gives_what_the_released_code_gives(samples):
    navrl = policies.load(str(samples / "navrl/navrl_checkpoint.pt"))
    for case in json.loads((samples / "expected/navrl_policy.json").read_text())["cases"]:
        goal = np.subtract(case["goal"], case["position"])
        command = navrl.from_ranges(np.array(case["ranges"]), goal, np.array(case["velocity"]), 1)
        assert command == pytest.approx(case["expected"]["velocity_command"], abs=1e-4)


def test_another_file_is_not_taken_for_navrl(tmp_path):
    (tmp_path / "other.pt").write_text("text")
    with pytest.raises(InputError, match="not a readable NavRL checkpoint"):
        policies.load(str(tmp_path / "other.pt"))


def test_ours_fails_half_as_often_as_navrl_and_never_collides_behind_the_shield(samples):
    ours, navrl = policies.load("nano"), policies.load(str(samples / "navrl/navrl_checkpoint.pt"))
    failures = [100 - endings(policy, 2, count=100)["arrival"] for policy in (ours, navrl)]
    assert 2 * failures[0] <= failures[1]
    assert "collision" not in endings(ours, 5, shielded=True, count=100)
