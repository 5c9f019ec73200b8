"""Waiting for a simulator that applies a move a tick or two after it is asked to."""

import time
from collections.abc import Iterator

from vln_core.errors import VehicleError
from vln_core.frames import Pose


def attempts(seconds: float, awaited: str, pose: Pose) -> Iterator[None]:
    """Yield until the caller leaves the loop, or raise once the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.001)
        yield
    raise VehicleError(
        f"no {awaited} at ({pose.x:.1f}, {pose.y:.1f}, {pose.z:.1f}) within {seconds:g} s; "
        'AirSim needs "PhysicsEngineName": "ExternalPhysicsEngine" to hold a pose'
    )
