"""The launch arguments that both systems have: the vehicle, how to reach it, and its limits."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from vln_core.config import Config
from vln_core.graph import NAMESPACE
from vln_vehicle.link import LOOPBACK

Auto = Literal["auto"]
Kind = Literal["sim", "airsim", "airsim_ros", "dji"]
Positive = Annotated[float, Field(gt=0)]


def _as_typed(value: object) -> object:
    """In a YAML file, places are as likely to be lists."""
    if not isinstance(value, list):
        return "" if value is None else value
    between = "," if all(isinstance(each, int | float) for each in value) else ";"
    return between.join(f"{x:.9f}" if isinstance(x, float) else str(_as_typed(x)) for x in value)


Places = Annotated[str, BeforeValidator(_as_typed)]


class VehicleArguments(Config):
    rehearsal: bool = False
    """Fly a stand-in for the vehicle, over the embedded simulator and in a domain of its own."""
    timeout: float = Field(default=5.0, gt=0, le=3600)
    """Seconds allowed for each call, and for the vehicle to be heard at the start."""
    host: str = LOOPBACK
    """airsim: where the simulator runs."""
    port: int = Field(default=0, ge=0, lt=65536)
    """The simulator's RPC port. 0 means any free one for sim, and 41451 for airsim."""
    wrapper: str = Field(default="", pattern=NAMESPACE, max_length=100)
    """The wrapper's namespace, if not airsim_node, wrapper, or low_wrapper and high_wrapper."""
    profile: Literal["upstream", "cosys"] = "upstream"
    """airsim_ros: whose wrapper it is. Colosseum's is upstream's."""
    origin: Places = ""
    """The world's origin on the ground: LATITUDE,LONGITUDE,ALTITUDE. `vln doctor` shows it."""
    gnss: Literal["rtk", "fused"] = "rtk"
    """dji: where the position comes from."""
    camera_fov: float = Field(default=0.0, ge=0, lt=180)
    """dji: the video's horizontal field of view, in degrees, which the aircraft does not tell."""
    video_delay: float = Field(default=0.25, ge=0, le=2)
    """dji: seconds from the lens to the topic."""
    lidar: str = Field(default="lidar", pattern=NAMESPACE, min_length=1, max_length=100)
    """The lidar's name in AirSim. For dji its topic, absolute or in the wrapper's namespace."""
    lidar_fov: float = Field(default=60.0, gt=0, le=180)
    """Degrees that the lidar covers vertically, centred on level and all the way round."""
    lidar_range: float = Field(default=20.0, gt=0)
    """Metres within which the lidar misses nothing."""


class SafetyArguments(Config):
    fence: Places = ""
    """Corners, as LATITUDE,LONGITUDE;... or, in a simulator with no origin, EAST,NORTH;..."""
    fence_clear: bool | Auto = "auto"
    """Declare the fenced volume clear, to move where nothing senses. auto: only in a simulator."""
    speed: Annotated[float, Field(gt=0, le=15)] | Auto = "auto"
    """Metres a second. auto: 2 on an aircraft, else 5."""
    acceleration: Positive | Auto = "auto"
    """Metres a second squared. auto: 2 on an aircraft, else the simulator's own."""
    radius: Annotated[float, Field(gt=0, le=5)] | Auto = "auto"
    """The vehicle's, in metres. auto: 0.75 on an aircraft, else 0.6."""
    margin: Annotated[float, Field(ge=0, le=10)] | Auto = "auto"
    """Metres to keep from obstacles besides. auto: 1 on an aircraft, else 0.4."""
    min_battery: float = Field(default=0.3, ge=0, lt=1)
    """The share of charge at which an aircraft is given back to its pilot."""
    tracking_error: Positive | Auto = "auto"
    """Metres that it may stray from its orders. auto: 1.5 on an aircraft, else 8."""
    position_error: Positive | Auto = "auto"
    """Metres that its position may jump or drift. auto: 1.5 on an aircraft, else 8."""
