import math

import numpy as np
import pytest
from embreex import mesh_construction, rtcore_scene
from hypothesis import given
from hypothesis import strategies as st

from helpers import walls
from vln_core.frames import Pose, rotation_of
from vln_core.view import View, pixel_rays
from vln_sim.render import ray_lengths, render, top_view
from vln_sim.scene import DRONE_RADIUS, SKY_DEPTH
from vln_sim.shapes import box
from vln_sim.town import town

# Its near face is 20 m north of the origin, from 0 to 10 m east, and 15 m high.
WALL = walls(box(10, 2, 0, 15, x=5, y=21))
VIEW = View(width=40, height=40)


def test_colour_depth_and_mask_agree_with_geometry():
    picture = render(WALL, Pose(0, 0, 10, math.pi / 2), VIEW)
    # The focal length is 20 pixels, so at 20 m a pixel is a metre.
    expected = np.zeros((40, 40), bool)
    expected[15:30, 20:30] = True
    assert ((picture.instances == 1) == expected).all()
    assert picture.depth[expected] == pytest.approx(20, abs=1e-3)
    assert np.abs(picture.rgb[expected] - np.array([200, 0, 0])).max() <= 1
    assert (picture.instances[0, 0], picture.depth[0, 0]) == (-1, SKY_DEPTH)
    assert (picture.instances[39, 0], picture.depth[39, 0]) == (0, pytest.approx(10 * 20 / 19.5))
    assert ray_lengths(VIEW)[0, 0] == pytest.approx(math.hypot(1, 0.975, 0.975))


def test_the_top_view_has_north_up_and_east_right():
    red = top_view(WALL, 0, 0, 100, 100)[..., 0] > 100
    assert np.argwhere(red)[[0, -1]].tolist() == [[28, 50], [29, 59]]


def test_packets_hit_what_embreex_hits_ray_by_ray():
    scene, random = town(1), np.random.default_rng(0)
    origins = random.uniform((-200, -200, 5), (200, 200, 40), (1001, 3)).astype(np.float32)
    directions = random.normal(size=(1001, 3)).astype(np.float32)
    reference = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(reference, scene.surfaces.triangles)
    expected = reference.run(origins, directions, output=True)
    distances, triangles = scene.rays.cast(origins.T, directions.T)
    hit = expected["primID"] >= 0
    assert 300 < hit.sum() < 900
    assert ((triangles >= 0) == hit).all()
    assert distances[hit] == pytest.approx(expected["tfar"][hit], rel=1e-4)


@given(
    st.tuples(st.floats(-250, 250), st.floats(-250, 250), st.floats(0.5, 80)),
    st.tuples(*[st.floats(-math.pi, math.pi)] * 3),
)
def test_projected_triangles_are_what_rays_would_hit(position, angles):
    view, (yaw, pitch, roll) = View(width=64, height=48), angles
    rays = rotation_of(*angles) @ pixel_rays(48, 64, view.fov).reshape(-1, 3).T
    expected, _ = town(1).rays.cast(np.array(position)[:, None], rays)
    depth = render(town(1), Pose(*position, yaw), view, pitch, roll).depth.ravel()
    differs = ~np.isclose(depth, np.nan_to_num(expected, posinf=SKY_DEPTH), rtol=1e-3)
    assert differs.sum() <= 2  # a pixel on an edge may go to either side


def test_a_sweep_stops_at_a_wall_that_both_ends_are_clear_of():
    x, y, z = WALL.contact((5, 16, 10), (5, 25, 10))
    assert (x, z) == (5, 10)
    assert 20 - DRONE_RADIUS - 0.1 < y < 20 - DRONE_RADIUS
    assert WALL.contact((0, 0, 2), (0, 0, -1))[2] == pytest.approx(DRONE_RADIUS, abs=0.1)


@given(st.floats(0.01, 2))
def test_a_sweep_has_the_drones_width(gap):
    beside, above = ((10 + gap, 10, 5), (10 + gap, 30, 5)), ((5, 10, 15 + gap), (5, 30, 15 + gap))
    for start, end in beside, above:
        if abs(gap - DRONE_RADIUS) > 0.05:
            assert (WALL.contact(start, end) is not None) == (gap < DRONE_RADIUS)
