"""What a graph needs to start the embedded simulator without importing it."""

import socket
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from vln_core.config import Config
from vln_core.errors import InputError
from vln_vehicle.link import DEFAULT_PORT, LOOPBACK, Link

STARTUP = 120.0  # seconds; the first run on a machine compiles the renderer
RESOLUTION = r"^([1-9]\d{1,2}|[12]\d{3})x([1-9]\d{1,2}|[12]\d{3})$"
REHEARSAL_FIELD = 400.0  # half the side of a rehearsal's fence, unless the user gives one
DJI_FOV = 100.0  # of the stand-in's forward camera, on routes


def _absolute(folder: str) -> str:
    return folder and str(Path(folder).expanduser().absolute())


class TownSettings(Config):
    town: int = Field(default=1_000_000, ge=0, lt=2**32)
    """The embedded town's seed. Those from 1000000 up were never trained on."""
    scene: Annotated[str, AfterValidator(_absolute)] = ""
    """A folder from `vln scene import`, in the town's place."""
    episode: int = Field(default=0, ge=0, lt=2**63)
    """Start where this episode of the town or the scene does."""
    dialect: Literal["airsim", "colosseum", "cosys"] = "airsim"
    """The fork that the embedded simulator imitates over RPC."""
    grounded: bool = False
    """Start on the ground beneath the episode's start, to rehearse a take-off."""


class SimSettings(TownSettings):
    kind: Literal["route", "search"] = "route"
    """One drone for routes, or two and things to find."""
    resolution: str = Field(default="224x224", pattern=RESOLUTION)
    pitch: float = 0.0
    """Degrees that the camera looks down, on routes."""
    names: list[str] = []
    """The vehicle's and its camera's, on routes, if they are to be a dataset's."""
    high_altitude: float = 100.0
    port: int = Field(default=DEFAULT_PORT, ge=0, lt=65536)
    stand_ins: dict[str, Link] = {}
    """The wrapper to imitate for each drone that has one. `bench` is a parked aircraft."""
    at_origin: bool = False
    """Lay the town so that the drone starts at the origin, and so within the user's own fence."""


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise InputError(f"cannot serve on port {port}: {reason}; choose another port") from None


def free_port(port: int = 0) -> int:
    """That port if it is free, or any free one for 0."""
    with listen(port) as listener:
        return int(listener.getsockname()[1])
