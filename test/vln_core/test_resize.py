import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from vln_core.resize import resize

SIDES = st.integers(1, 150)


@given(SIDES, SIDES, SIDES, SIDES)
def test_it_is_pillows_bicubic_without_its_rounding_between_the_passes(
    rows, columns, width, height
):
    image = np.random.default_rng(0).integers(0, 256, (rows, columns, 3), np.uint8)
    planes = [Image.fromarray(image[..., colour].astype(np.float32)) for colour in range(3)]
    exact = np.dstack([plane.resize((width, height), Image.Resampling.BICUBIC) for plane in planes])
    assert abs(resize(image, width, height) - exact.clip(0, 255)).max() < 0.501
    bgr = image[..., ::-1].copy()
    assert abs(resize(bgr[..., ::-1], width, height) - exact.clip(0, 255)).max() < 0.501


@pytest.mark.parametrize(
    ("module", "made"),
    [
        ("vln_vehicle.camera", "Camera(CameraSettings(), None)"),
        ("vln_vehicle.video", "Video(VideoSettings(), None)"),
    ],
)
def test_it_is_loaded_before_a_flight_but_not_by_a_launch_file(module, made):
    loaded = "print('vln_core.resize' in sys.modules)"
    code = f"import sys; from {module} import *; {loaded}; {made}; {loaded}"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"True"]
