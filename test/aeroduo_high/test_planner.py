import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from aeroduo_high import planning
from aeroduo_high.planner import Planner, PlannerSettings
from vln_core import routing
from vln_core.component import Host
from vln_core.messages import Start
from vln_core.rasters import Raster
from vln_core.search_messages import Forecast, Map, Request

START = (10.5, 50.5, 6)


def peaks(*places):
    north, east = np.indices((100, 100)) + 0.5
    values = sum(top * np.exp(-((east - x) ** 2 + (north - y) ** 2) / 32) for x, y, top in places)
    return Raster(values.astype(np.float32), 0, 0, 1)


def ground(**blocks):
    heights = np.zeros((100, 100), np.float32)
    for where, height in blocks.values():
        heights[where] = height
    return Raster(heights, 0, 0, 1)


def route(elevation, goal=(90.5, 50.5), start=START):
    path = planning.route(elevation, 4, start, np.array(goal))
    assert not any(elevation.values[elevation.cell_at(*point)] > 4 for point in path[1:])
    return path


def test_4_the_centroid_is_the_mean_cell_under_the_normalised_map():
    values = np.array([[0, 0, 0.1], [0.3, 0, 0]], np.float32)
    assert planning.centroid(Raster(values, 100, 200, 2)) == pytest.approx((102, 202.5))


def test_two_peaks_do_not_send_the_drone_between_them():
    two = peaks((20, 30, 0.8), (80, 70, 1))
    assert planning.centroid(two) == pytest.approx((53.3, 52.2), abs=0.1)
    assert planning.strongest_peak(two) == pytest.approx((80, 70), abs=1)
    assert planning.strongest_peak(two, [(78, 70, 6)]) == pytest.approx((20, 30), abs=1)


def test_one_bright_cell_is_not_a_peak():
    probability = peaks((20, 30, 0.5))
    probability.values[90, 90] = 1
    assert planning.strongest_peak(probability) == pytest.approx((20, 30), abs=1)


def test_5_occupancy_and_erosion():
    heights = np.array([[0, 0, 0, 0, 4.1], [4, np.nan, 0, 0, 0], [0, 0, 0, 0, 0]], np.float32)
    assert routing.occupancy(heights, 4, 0).tolist() == [[1, 1, 1, 1, 0], [1, 2, 1, 1, 1], [1] * 5]
    assert routing.occupancy(heights, 4, 1).tolist() == [[1, 1, 1, 0, 0], [1, 2, 1, 0, 0], [1] * 5]


def test_the_route_goes_round_a_wall_at_a_safe_distance():
    path = route(ground(wall=(np.s_[20:80, 45:55], 10)))
    assert path[-1].tolist() == [90.5, 50.5]
    assert min(abs(y - 50) for x, y in path if 45 < x < 55) >= 32
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() < 125


def test_unknown_ground_is_avoided_if_that_is_cheap_and_crossed_if_not():
    patch, band = ground(a=(np.s_[48:53, 30:70], np.nan)), ground(a=(np.s_[:, 45:55], np.nan))
    assert not any(np.isnan(patch.values[patch.cell_at(*point)]) for point in route(patch))
    assert route(band)[-1].tolist() == [90.5, 50.5]


def test_a_blocked_start_a_blocked_goal_and_no_route():
    assert route(ground(a=(np.s_[48:53, 8:13], 10)))[-1].tolist() == [90.5, 50.5]
    assert math.dist(route(ground(a=(np.s_[45:56, 85:96], 10)))[-1], (90.5, 50.5)) == 8
    assert route(ground(a=(np.s_[:, 60:62], 10)))[-1].tolist() == [57.5, 50.5]
    assert len(planning.route(ground(a=(np.s_[:], 10)), 4, START, np.array([90, 50]))) == 2


@given(st.integers(0, 10_000))
def test_the_search_arrives_whenever_a_route_exists_and_cuts_no_corner(seed):
    grid = np.random.default_rng(seed).choice(3, (25, 30), p=[0.33, 0.47, 0.2]).astype(np.uint8)
    grid[2, 3] = grid[20, 27] = routing.FREE
    path, regions = routing.search(grid, (2, 3), (20, 27)), ndimage.label(grid)[0]
    assert (tuple(path[-1]) == (20, 27)) == (regions[2, 3] == regions[20, 27])
    assert tuple(path[0]) == (2, 3)
    assert np.abs(np.diff(path, axis=0)).max(initial=0) <= 1
    assert grid[path[1:, 0], path[:-1, 1]].all() and grid[path[:-1, 0], path[1:, 1]].all()


def test_waypoints_divide_the_path_equally():
    corner = np.array([[0, 0], [30, 0], [30, 20]], float)
    assert planning.waypoints(corner).tolist() == [[10, 0], [20, 0], [30, 0], [30, 10], [30, 20]]
    assert len(planning.waypoints(100 * corner)) == 32


def planner(**settings):
    host = Host(Planner(PlannerSettings(**settings)))
    for message in (
        Start(1, ""),
        Map(1, 1, None, ground(), []),
        Forecast(1, 1, peaks((20, 30, 0.8), (80, 70, 1))),
    ):
        assert host.step(0, message) == []
    return host


def test_lost_repeated_and_late_requests_do_no_harm():
    host = planner()
    first, _ = host.step(0, Request(1, 1, 0, 0, START))
    assert first.waypoints[-1] == pytest.approx((80, 70, 6), abs=1.5)
    assert host.step(0, Request(1, 1, 0, 0, (12, 50, 6))) == [first]
    assert host.step(0, Request(1, 1, 1, 0, START)) == []
    second, _ = host.step(0, Request(1, 2, 1, 1, (80, 70, 6)))
    assert second.waypoints[-1] == pytest.approx((20, 30, 6), abs=1.5)
    assert host.step(0, Request(1, 1, 0, 0, START)) == []


def test_the_papers_switches():
    request = Request(1, 1, 0, 0, START)
    answer, _ = planner(plain_centroid=True, key_waypoints=False).step(0, request)
    assert answer.waypoints == [pytest.approx((53.3, 52.2, 6), abs=0.1)]
