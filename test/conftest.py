import gc
import os
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from vln_core.processes import return_freed_memory, tune_memory

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)
tune_memory()
# For the processes that start from here, xdist's included: idle threads would spin.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def folder_named_by(variable, what):
    if not Path(os.environ.get(variable) or "/nonexistent").is_dir():
        pytest.skip(f"set {variable} to a folder with {what}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def samples():
    return folder_named_by("VLN_SAMPLES", "openfly/episodes.json and minivla/config.json")


@pytest.fixture(scope="session")
def photos():
    folder = folder_named_by("VLN_PHOTOS", "OpenCV's aero1.jpg and aero3.jpg")
    return [folder / "aero1.jpg", folder / "aero3.jpg"]


@pytest.fixture(scope="session")
def others_models():
    return folder_named_by("VLN_MODELS", "assimp's test models")


@pytest.fixture(scope="session")
def official_client():
    return folder_named_by("VLN_AIRSIM_CLIENT", "the airsim package, as `make test` does")


@pytest.fixture(scope="session")
def timm():
    return folder_named_by("VLN_TIMM", "timm 0.9.10, as `make test` does")


@pytest.fixture(scope="module", autouse=True)
def short_collections():
    """Going through every imported library would stall a mock aircraft's thread for a second."""
    gc.collect()
    gc.freeze()
    return_freed_memory()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
