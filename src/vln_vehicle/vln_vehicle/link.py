"""How a node reaches its vehicle."""

import re
from typing import Any, Literal

from pydantic import Field

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.plugins import PLUGIN, Plugin

DEFAULT_PORT = 41451
LOOPBACK = "127.0.0.1"  # AirSim's RPC has no authentication
AIRSIM_ORIGIN = [47.641468, -122.140165, 122.0]  # its default OriginGeopoint
_ADDRESS = re.compile(r"(?:([\w.-]+):)?(\d{1,5})|([\w.-]*[A-Za-z.][\w.-]*)")


class Link(Config):
    """The launch arguments of the same names explain these."""

    kind: Literal["airsim", "airsim_ros", "dji"] | Plugin = "airsim"
    vehicle_name: str = ""
    camera: str = "front_center"
    timeout: float = Field(default=5.0, gt=0, le=3600)
    patience: float = Field(default=0.0, ge=0, le=3600)
    """Seconds to wait for a vehicle that is still starting."""

    host: str = LOOPBACK
    port: int = Field(default=DEFAULT_PORT, gt=0, lt=65536)

    wrapper: str = ""
    """What the wrapper's topics begin with."""
    domain: int = -1
    """The wrapper's ROS domain; -1 is the node's own."""
    profile: Literal["upstream", "cosys"] = "upstream"
    origin: list[float] = AIRSIM_ORIGIN
    gnss: Literal["rtk", "fused"] = "rtk"

    camera_fov: float = 90.0
    camera_pitch: float = 0.0
    video_delay: float = 0.0
    lidar: str = "lidar"
    lidar_fov: float = 60.0
    lidar_range: float = 20.0

    @property
    def aircraft(self) -> bool:
        return is_aircraft(self.kind)

    @property
    def rate(self) -> float:
        """How often to look at the vehicle. RPC calls cost more than topics do."""
        return 10.0 if self.kind == "airsim" else 20.0


class Linked(Config):
    link: Link = Link()


def is_aircraft(vehicle: str) -> bool:
    """Nothing is known of a user's own vehicle, so it is taken for a real one."""
    return vehicle == "dji" or vehicle.startswith(PLUGIN)


def link_to(address: str, source: str, **rest: Any) -> Link:
    """To the AirSim at HOST:PORT, of which either may be left out."""
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < (port := int(match[2] or DEFAULT_PORT)) < 2**16:
        raise InputError(f"{source}: '{address}' should be HOST:PORT")
    host = (match[1] or match[3] or LOOPBACK).replace("localhost", LOOPBACK)
    return Link(host=host, port=port, **rest)
