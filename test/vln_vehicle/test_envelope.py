import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import walls
from lightvln_node.graph import Hil
from vln_core.errors import InputError
from vln_core.frames import Pose, rotation_of
from vln_core.mission import Velocity
from vln_core.safety_messages import Obstacles
from vln_core.view import Shot, View
from vln_sim.render import render
from vln_sim.shapes import box
from vln_vehicle import ranging
from vln_vehicle.geodesy import read_fence
from vln_vehicle.rectify import rectify
from vln_vehicle.safety.envelope import Envelope, stopping_speed
from vln_vehicle.safety.fence import Fence
from vln_vehicle.safety.limits import AIRCRAFT, Limits
from vln_vehicle.wrappers.cones import DJI_CONES, Cones

HERE = Pose(0, 0, 10, 0)
CLEAR = dict.fromkeys(DJI_CONES, 30)


def limited(velocity, obstacles=None, pose=HERE, last=None, **limits):
    dt = 0.1 if last else 1e3
    return (
        Envelope(Limits(**limits))
        .limit(Velocity(velocity), pose, last or (0, 0, 0), dt, obstacles)
        .velocity
    )


def points(*each):
    return Obstacles(0, 0, np.array(each, np.float32), [])


def test_the_stopping_speed_covers_the_reaction_and_the_braking():
    assert stopping_speed(2 * 0.75 + 2**2 / (2 * 2), braking=2) == pytest.approx(2)
    assert stopping_speed(-1, braking=2) == 0


def test_speed_is_capped_and_only_gaining_it_is_smoothed():
    assert limited((30, -40, 0)) == pytest.approx((3, -4, 0))
    assert limited((1e308, 1e308, 0)) == pytest.approx((5 / 2**0.5, 5 / 2**0.5, 0))
    assert limited((5, 0, 0), last=(1, 0, 0), acceleration=2) == pytest.approx((1.2, 0, 0))
    assert limited((-5, 0, 0), last=(3, 0, 0), acceleration=2) == pytest.approx((-0.2, 0, 0))
    assert limited((0, 0, 9), **AIRCRAFT | {"speed": 9, "fence_clear": True}) == (0, 0, 3)


def test_it_slows_for_a_point_by_its_radius_slides_past_and_may_always_leave():
    ahead, room = points((3.5, 0, 10)), {"braking": 2}  # 2.5 m beyond its radius and margin
    assert limited((5, 0, 0), ahead, **room) == pytest.approx((2, 0, 0))
    assert limited((3, 3, 0), points((0.7, 0, 10))) == pytest.approx((0, 3, 0))
    assert limited((-5, 0, 0), points((0.7, 0, 10))) == (-5, 0, 0)


def test_the_fence_and_the_band_are_walls():
    square = {"fence": [-9, -9, 4, -9, 4, 9, -9, 9], "braking": 2}
    assert limited((5, 0, 0), **square) == pytest.approx((2, 0, 0))
    assert limited((0, 0, -5), floor=7, braking=2) == pytest.approx((0, 0, -2))
    assert limited((1, 0, 1), ceiling=10) == pytest.approx((1, 0, 0))


def test_far_from_its_band_it_moves_only_towards_it():
    assert limited((3, 0, 4), floor=90, ceiling=110) == pytest.approx((0, 0, 4))


def test_an_aircraft_goes_only_where_a_working_sensor_looks_unless_all_is_declared_clear():
    blind_behind = Cones().read(0, HERE, {s: 30 for s in CLEAR if s != "back"})
    assert limited((2, 0, 0), blind_behind, **AIRCRAFT) == pytest.approx((2, 0, 0))
    assert limited((-2, 0, 0), blind_behind, **AIRCRAFT) == (0, 0, 0)
    assert limited((2, 0, 0), None, **AIRCRAFT) == (0, 0, 0)
    assert limited((-2, 0, 0), blind_behind, **AIRCRAFT | {"fence_clear": True}) == (-2, 0, 0)
    x, y, _ = limited((1, 0.9, 0), blind_behind, **AIRCRAFT)  # between two cones
    assert math.degrees(math.atan2(y, x)) == pytest.approx(32.5 - 15)


def test_a_cone_is_trusted_only_where_it_is_wider_than_the_aircraft():
    standoff = 1.25 / math.sin(math.radians(25))
    for distance, speed in (standoff, 0), (standoff + 1, 1), (standoff + 2.5, 2):
        front = Cones().read(0, HERE, CLEAR | {"front": distance})
        assert limited((2, 0, 0), front, **AIRCRAFT) == pytest.approx((speed, 0, 0), abs=1e-6)


def test_what_may_have_slipped_between_two_cones_is_kept_clear_of_until_it_is_seen_to_be_gone():
    cones, eave = Cones(), np.array([2.72, 0, 11.27])  # 3 m away, at the front cone's top
    cones.read(0, HERE, CLEAR | {"front": 3})
    hidden = cones.read(0, HERE.moved(forward=1.5), CLEAR)
    assert np.linalg.norm(hidden.points - eave, axis=1).min() < 0.4
    seen = cones.read(0, HERE.moved(up=1.27), CLEAR)
    assert np.linalg.norm(seen.points - eave, axis=1).min(initial=9) > 1


numbers = st.floats(-20, 20)


@given(
    st.tuples(numbers, numbers, numbers), st.lists(st.tuples(numbers, numbers, numbers), min_size=1)
)
def test_whatever_is_wished_it_could_stop_short_of_every_point(wish, offsets):
    offsets = np.array(offsets) / 4
    velocity = limited(wish, points(*(offsets + HERE.position)))
    for offset in offsets[np.linalg.norm(offsets, axis=1) > 0.01]:
        distance = np.linalg.norm(offset)
        assert velocity @ offset / distance <= stopping_speed(distance - 1, 3) + 0.03


def test_depth_keeps_a_thin_pole_and_a_blind_patch_vouches_for_nothing():
    scene, view = walls(box(0.15, 0.15, 0, 20, x=6, y=1)), View()
    picture = render(scene, HERE, view)
    shot = Shot(picture.rgb, HERE.position, np.eye(3), 90, picture.depth)
    scan = ranging.from_depth(0, shot)
    assert np.linalg.norm(scan.points - (6, 1, 10), axis=1).min() < 0.35
    assert scan.sectors[0] == pytest.approx((0, math.pi / 4, -math.pi / 4, math.pi / 4, 40))
    picture.depth[:20, :20] = np.nan
    assert ranging.from_depth(0, shot).sectors == []


def test_a_wider_camera_that_points_askew_is_rectified_to_the_checkpoints_view():
    scene = walls(box(2, 6, 0, 14, x=20, y=4), box(2, 3, 0, 6, x=25, y=-9))
    view, wide = (
        View(width=96, height=48, pitch=10, crop=True),
        View(width=640, height=480, fov=120),
    )
    image = render(scene, HERE.moved(turn=0.1), wide, 0.05, 0.03).rgb
    shot = Shot(image, HERE.position, rotation_of(0.1, 0.05, 0.03), 120)
    expected = render(scene, HERE, view, math.radians(10)).rgb.astype(int)
    assert abs(rectify(shot, 0, view) - expected).mean() < 4
    assert abs(view.fit(image) - expected).mean() > 15
    assert rectify(shot, 1, view) is None


def test_a_fence_is_placed_by_gnss_however_it_is_typed():
    origin = [52.0, 4.0, 40.0]
    clean = read_fence("52,4;52.001,4;52.001,4.001", origin)
    assert clean == pytest.approx([0, 0, 0, 111.27, 68.68, 111.27], abs=0.02)
    assert read_fence(" 52.0, +4 ;\n52.001 ,4\n52.001, 4.001;", origin) == clean
    for lists in [[52, 4], [52.001, 4], [52.001, 4.001]], ["52, 4", "52.001, 4", "52.001, 4.001"]:
        system = Hil(origin=origin, fence=lists)
        assert system.limits(system.link("sim", 1)).fence == clean
    closed = Fence(clean + clean[:2])
    assert (closed.contains(10, 100), closed.contains(60, 10)) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fence": "4,52;4,52.001;4.001,52.001"}, "latitude comes first"),
        ({"fence": "52,4;52.001,4"}, "3 to 200 different corners"),
        ({"fence": "52,4;52.001,4.001;52.001,4;52,4.001"}, "crosses itself"),
        ({"fence": "52,001,4,001;52,4;52,5"}, "write fence as LATITUDE,LONGITUDE"),
        ({"fence": "52,4;52.001,4;52.001,4.001", "origin": ""}, "needs origin"),
        ({"origin": "52,4"}, "LATITUDE,LONGITUDE,ALTITUDE"),
        ({"origin": "520,4,0"}, "no latitude"),
        ({"camera_fov": 0}, "needs camera_fov"),
        ({"camera_fov": 72}, "trained on 90°"),
        ({"ranging": "none"}, "does not work with vehicle:=dji"),
        ({"floor": 10, "ceiling": 13}, "more than 5 m below"),
    ],
)
def test_a_slip_in_an_aircrafts_arguments_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Hil.from_arguments(
            {"vehicle": "dji", "origin": "52,4,40", "camera_fov": 95} | arguments
        ).graph()


def test_an_aircraft_without_a_fence_or_a_named_checkpoint_can_only_be_shadowed():
    def barred(**arguments):
        nodes = Hil(vehicle="dji", origin="52,4,40", camera_fov=95, **arguments).nodes()
        return nodes[-1].settings.limits.barred

    fence = "52,4;52.001,4;52.001,4.001"
    assert barred() == "launch it with fence:= and checkpoint:="
    assert barred(fence=fence) == "launch it with checkpoint:="
    assert barred(fence=fence, checkpoint="nano") == ""
