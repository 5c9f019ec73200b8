import math

import numpy as np
import pytest
from scipy import ndimage

from aeroduo_high import ortho
from aeroduo_high.mapper import Atlas, Mapper, MapperSettings
from helpers import walls
from vln_core.component import Host
from vln_core.frames import Pose, rotation_of
from vln_core.messages import Photo, Start
from vln_core.view import Shot, View
from vln_sim.multirotor import HighMultirotor
from vln_sim.render import render
from vln_sim.shapes import box
from vln_sim.town import town

DOWN = math.pi / 2
TOWER = walls(box(10, 10, 0, 40, x=45, y=5))  # from (40, 0) to (50, 10)


def shoot(scene, x=0, y=0, yaw=0, pitch=DOWN, roll=0, size=400):
    pose, view = Pose(x, y, 100, yaw), View(width=size, height=size, fov=100)
    rgb, depth, _ = render(scene, pose, view, pitch, roll)
    return Shot(rgb, pose.position, rotation_of(yaw, pitch, roll), view.fov, depth)


def cloud_at(scene, position):
    return HighMultirotor(scene, Pose(*position, 0), lambda: 0).scan(0, "lidar").points


def at(raster, x, y):
    return raster.values[raster.cell_at(x, y)]


def from_above(scene, raster):
    """The true height and surface at four points in every cell."""
    middles = raster.points(np.moveaxis(np.indices(raster.values.shape[:2]), 0, -1))
    points = np.stack([middles + (a, b) for a in (-0.45, 0.45) for b in (-0.45, 0.45)])
    origins = np.vstack([points.reshape(-1, 2).T, np.full(points[..., 0].size, 200)])
    distances, triangles = scene.rays.cast(origins, np.array([[0], [0], [-1]]))
    return (200 - distances).reshape(points.shape[:-1]), triangles.reshape(points.shape[:-1])


@pytest.mark.parametrize("source", ["depth", "lidar"])
@pytest.mark.parametrize(
    ("yaw", "tilt", "roll"), [(0, 0, 0), (2.2, 0, 0), (-0.7, 0.3, 0), (1, -0.2, 0.25)]
)
def test_it_agrees_with_the_true_view_from_above_to_within_a_cell(source, yaw, tilt, roll):
    scene = town(2)
    shot = shoot(scene, 10, -20, yaw, DOWN + tilt, roll)
    cloud = cloud_at(scene, shot.position) if source == "lidar" else None
    photo, elevation = ortho.stitch([ortho.rectify(shot, 1.0, cloud)], 1.0)
    heights, triangles = from_above(scene, elevation)
    seen = ~np.isnan(elevation.values)
    assert seen.sum() > 35_000
    lowest, highest = (
        ndimage.minimum_filter(heights.min(0), 3),
        ndimage.maximum_filter(heights.max(0), 3),
    )
    right = (elevation.values > lowest - 0.5) & (elevation.values < highest + 0.5)
    # The rest is what a slanting camera sees beneath an arch or a water tank.
    assert right[seen].mean() > 0.99

    # Within a roof that the camera saw, the colour is that roof's, paled a little by haze.
    roof = right & photo.values.any(axis=-1) & (highest - lowest < 0.01) & (lowest > 3)
    error = np.abs(photo.values[roof] - scene.surfaces.colours[triangles[0][roof]]).max(axis=1)
    assert roof.sum() > 500
    assert (error < 50).mean() > 0.98


@pytest.mark.parametrize("source", ["depth", "lidar"])
def test_a_roof_lies_on_its_footprint_and_what_it_hides_is_unknown(source):
    cloud = cloud_at(TOWER, (0, 0, 100)) if source == "lidar" else None
    photo, elevation = ortho.stitch([ortho.rectify(shoot(TOWER), 1.0, cloud)], 1.0)
    roof = elevation.points(np.argwhere(elevation.values > 39))
    assert [*roof.min(axis=0), *roof.max(axis=0)] == pytest.approx([40.5, 0.5, 49.5, 9.5], abs=1)
    assert at(photo, 45, 5)[0] > 190
    assert np.isnan(at(elevation, 70, 7))  # the roof hides the ground out to 83 m
    assert not at(photo, 70, 7).any()
    assert at(elevation, 90, 7) == pytest.approx(0, abs=0.1)


def test_a_second_view_fills_in_and_only_the_last_five_are_kept():
    atlas = Atlas(MapperSettings())
    maps = [atlas.add(shoot(TOWER, x=x, size=300)) for x in range(0, 210, 30)]
    assert np.isnan(at(maps[0].elevation, 70, 7))
    assert at(maps[3].elevation, 70, 7) == pytest.approx(0, abs=0.1)
    assert [found.elevation.covers(-100, 0) for found in maps] == [True] * 5 + [False] * 2
    assert [x for x, _, _ in maps[-1].path] == [0, 60, 90, 120, 150, 180]


def test_without_the_global_map_a_roof_leans_away_from_the_camera():
    elevation = Atlas(MapperSettings(global_map=False)).add(shoot(TOWER)).elevation
    assert at(elevation, 75, 8) == pytest.approx(40, abs=0.1)


def test_the_mapper_skips_near_frames_and_publishes_unknown_free_and_blocked():
    host = Host(Mapper(MapperSettings()))
    host.step(0, Start(1, ""))
    _, occupancy = host.step(0, Photo(1, 1, shoot(TOWER)))
    assert [at(occupancy.grid, x, 7) for x in (70, 0, 45)] == [-1, 0, 100]
    assert host.step(0, Photo(1, 2, shoot(TOWER, x=10))) == []
