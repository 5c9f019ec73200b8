"""What a graph needs to start the embedded simulator without importing it."""

import socket
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from pydantic import Field

from vln_core.config import Config
from vln_core.errors import InputError, require_extra
from vln_core.graph import Node, System
from vln_vehicle.airsim.vehicle import AirSimSettings
from vln_vehicle.airsim.wire import DEFAULT_PORT

S = TypeVar("S", bound="Simulated")
LOOPBACK = "127.0.0.1"  # AirSim's RPC has no authentication
STARTUP = 120.0  # seconds; the first run on a machine compiles the renderer
RESOLUTION = r"^([1-9]\d{1,2}|[12]\d{3})x([1-9]\d{1,2}|[12]\d{3})$"


class TownSettings(Config):
    town: int = Field(default=1_000_000, ge=0, lt=2**32)
    """The embedded town's seed. Those from 1000000 up were never trained on."""
    episode: int = Field(default=0, ge=0, lt=2**63)
    """Start where this episode of the town does."""
    dialect: Literal["airsim", "colosseum", "cosys"] = "airsim"
    """The fork that the embedded simulator imitates."""


class SimSettings(TownSettings):
    kind: Literal["route", "search"] = "route"
    """One drone for routes, or two and things to find."""
    resolution: str = Field(default="224x224", pattern=RESOLUTION)
    port: int = Field(default=DEFAULT_PORT, ge=0, lt=65536)


class Simulated(TownSettings, System):
    """The launch arguments of any system that flies in the embedded simulator or in AirSim."""

    vehicle: Literal["sim", "airsim"] = "sim"
    """sim starts the embedded simulator; airsim connects to host and port."""
    host: str = LOOPBACK
    """Where the simulator runs."""
    port: int = Field(default=0, ge=0, lt=65536)
    """The simulator's RPC port. 0 means any free one for sim, and 41451 for airsim."""
    timeout: float = Field(default=5.0, gt=0, le=3600)
    """Seconds allowed for each call, and for a move or a frame to be confirmed."""

    @classmethod
    def embedded(cls: type[S], arguments: Mapping[str, Any]) -> S:
        """For a command that flies missions of its own in the embedded simulator."""
        settings = cls.from_arguments(arguments)
        if settings.vehicle != "sim" or settings.instruction is not None:
            raise InputError("vehicle:= and instruction:= work only with `vln launch`")
        return settings

    def connect(self, **simulator: str) -> tuple[list[Node], AirSimSettings]:
        """The simulator's node if it is ours to start, and how the others reach the simulator."""
        if self.vehicle == "airsim":
            port = self.port or DEFAULT_PORT
            return [], AirSimSettings(host=self.host, port=port, timeout=self.timeout)
        if self.host not in (LOOPBACK, "localhost"):
            raise InputError(f"host:={self.host} needs vehicle:=airsim")
        require_extra("sim")
        port = free_port(self.port)
        values = self.part(TownSettings).model_dump() | simulator | {"port": port}
        link = AirSimSettings(port=port, timeout=self.timeout, patience=STARTUP)
        return [Node("vln_sim", "sim", SimSettings.model_validate(values))], link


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
