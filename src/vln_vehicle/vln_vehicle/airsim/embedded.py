"""What a graph needs to start the embedded simulator without importing it."""

import socket
from typing import Literal

from pydantic import Field

from vln_core.config import Config
from vln_core.errors import InputError
from vln_vehicle.airsim.wire import DEFAULT_PORT

LOOPBACK = "127.0.0.1"  # AirSim's RPC has no authentication
STARTUP = 120.0  # seconds; the first run on a machine compiles the renderer


class SimSettings(Config):
    town: int = Field(default=1_000_000, ge=0, lt=2**32)
    """The embedded town's seed. Those from 1000000 up were never trained on."""
    route: int = Field(default=0, ge=0, lt=2**63)
    """The drone starts where this route of the town does."""
    resolution: str = Field(
        default="224x224", pattern=r"^([1-9]\d{1,2}|[12]\d{3})x([1-9]\d{1,2}|[12]\d{3})$"
    )
    """The embedded camera's width and height, each from 10 to 2999."""
    dialect: Literal["airsim", "colosseum", "cosys"] = "airsim"
    """The fork that the embedded simulator imitates."""
    port: int = Field(default=DEFAULT_PORT, ge=0, lt=65536)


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
