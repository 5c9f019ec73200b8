import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_core.actions import OPENFLY
from vln_core.frames import Pose, matrix_of, quaternion_of, swap_ned, yaw_of
from vln_core.view import View

poses = st.builds(Pose, *[st.floats(-500, 500)] * 3, st.floats(-3.1, 3.1))


def test_openflys_actions_move_as_its_evaluator_does():
    north = Pose(10, 20, 30, math.pi / 2)
    moved = {action.id: action.apply(north) for action in OPENFLY}
    expected = {
        0: north,
        1: (10, 23, 30, math.pi / 2),
        2: (10, 20, 30, 2 * math.pi / 3),
        3: (10, 20, 30, math.pi / 3),
        4: (10, 20, 33, math.pi / 2),
        5: (10, 20, 27, math.pi / 2),
        8: (10, 26, 30, math.pi / 2),
        9: (10, 29, 30, math.pi / 2),
    }
    assert moved == {number: pytest.approx(pose) for number, pose in expected.items()}


def test_ned_has_north_first_down_positive_and_yaw_clockwise_from_north():
    assert swap_ned(Pose(1, 2, 3, 0)) == pytest.approx((2, 1, -3, math.pi / 2))
    assert swap_ned(Pose(0, 0, 0, math.radians(120))).yaw == pytest.approx(math.radians(-30))


@given(poses)
def test_conversions_come_back(pose):
    assert swap_ned(swap_ned(pose)).near(pose, 1e-9, 1e-9)
    assert yaw_of(*quaternion_of(pose.yaw)) == pytest.approx(pose.yaw, abs=1e-9)


@pytest.mark.parametrize("width", [8, 4])
def test_bgr_that_is_viewed_as_rgb_fits_as_its_copy_does(width):
    viewed = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)[..., ::-1]
    fitted = View(width=width, height=8).fit(viewed)
    assert fitted.flags.c_contiguous  # torch takes no negative strides
    assert abs(fitted.astype(int) - View(width=width, height=8).fit(viewed.copy())).max() <= 1


def test_a_view_crops_to_the_central_band_or_squashes():
    image = np.zeros((40, 40, 3), np.uint8)
    image[:10] = image[30:] = 255
    assert not View(width=20, height=10, crop=True).fit(image).any()
    squashed = View(width=20, height=10).fit(image)
    assert squashed.shape == (10, 20, 3)
    assert squashed[0].min() == 255


def test_a_quaternion_of_any_length_gives_its_rotation_and_an_empty_one_gives_none():
    assert matrix_of(2, 2, 2, 2).tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert np.isnan(matrix_of(0, 0, 0, 0)).all()
