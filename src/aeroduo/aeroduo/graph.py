"""The dual graph. The high drone plans, the low one searches, and only `link` joins them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from aeroduo_high.mapper import Mapper, MapperSettings
from aeroduo_high.pilot import Pilot, PilotSettings, check_instruction
from aeroduo_high.planner import Planner, PlannerArguments
from aeroduo_high.presets import PilotCheckpoint
from aeroduo_low.detector import GROUNDING_DINO, Detector, DetectorSettings
from aeroduo_low.navigator import Navigator, NavigatorArguments
from aeroduo_low.policies import NAVRL_SUFFIX, NavigatorCheckpoint
from aeroduo_low.presets import SpotterCheckpoint
from aeroduo_low.prompt import prompt
from aeroduo_low.rays import TOP_SPEED
from aeroduo_low.searcher import Searcher, SearcherSettings
from vln_core.checkpoint import Checkpoint
from vln_core.component import Component
from vln_core.errors import InputError, require_extra
from vln_core.graph import Node
from vln_core.vehicle import Ranging
from vln_vehicle.arguments import Auto, Kind
from vln_vehicle.link import DEFAULT_PORT, Link
from vln_vehicle.rig import Rig, node_of
from vln_vehicle.safety.limits import Limits
from vln_vehicle.video import VideoSettings

DRONES = ("low", "high")  # also their names in AirSim's settings.json
# Each camera's name there, degrees down, and the field of view that the shipped models know.
CAMERAS = {"low": ("front_center", 15.0, 90.0), "high": ("bottom_center", 90.0, 120.0)}
SEPARATION = 10.0  # metres between the drones' altitude bands, at least
RANGE = 900.0  # metres that the low drone could fly within the usual time limit
# Seconds that the local runner delays each node by: about what they take on two busy cores.
LATENCIES = {Mapper: 0.05, Pilot: 0.1, Planner: 0.02, Detector: 0.05, Navigator: 0.01}


class Dual(
    SearcherSettings, DetectorSettings, NavigatorArguments,
    PlannerArguments, PilotSettings, MapperSettings, Rig,
):  # fmt: skip
    vehicle: Kind = "sim"
    """sim is embedded; airsim is RPC; airsim_ros and dji are ROS wrappers."""
    low_vehicle: Kind | Auto = "auto"
    """The low drone's, if not `vehicle`."""
    high_vehicle: Kind | Auto = "auto"
    """The high drone's, if not `vehicle`."""
    role: Literal["all", "high", "low", "ground"] = "all"
    """The part to run on this computer. Give each the same other arguments, and network:=subnet."""
    pilot: str = "auto"
    """Pilot-LLM's checkpoint: a folder, hf:OWNER/NAME, or nano. On an aircraft, name it."""
    navigator: str = "auto"
    """The same for the navigator, or NavRL's .pt file."""
    detector: str = "auto"
    """A checkpoint, or grounding-dino[:NAME]. auto is nano in the towns, and that elsewhere."""
    elevation: Literal["depth", "lidar"] | Auto = "auto"  # type: ignore[assignment]
    """Where the map's heights come from. auto: a lidar on dji, else the camera's depth."""
    speed: Annotated[float, Field(gt=0, le=TOP_SPEED)] | Auto = "auto"  # type: ignore[assignment]
    """The low drone's, in metres a second. auto: 2 on an aircraft, else 5."""
    high_speed: Annotated[float, Field(gt=0, le=15)] | Auto = "auto"
    """The high drone's. auto: 2 on an aircraft, else 10."""
    high_camera_fov: float = Field(default=0.0, ge=0, lt=180)
    """dji: the high drone's camera_fov, if it differs."""
    time_limit: Annotated[float, Field(gt=0, le=86_400)] | Auto = "auto"
    """Seconds allowed for a mission. auto: the time for 900 m, which is 180 s at 5 m/s."""

    @model_validator(mode="after")
    def _keeps_them_apart(self) -> "Dual":
        if self.high_altitude < self.low_altitude + 3 * SEPARATION:
            raise ValueError(f"high_altitude must be {3 * SEPARATION:g} m above low_altitude")
        return self

    def check(self) -> None:
        super().check()
        require_extra("aeroduo")
        self.checkpoints()
        check = self.instruction_check()
        if self.instruction is not None:
            check(self.instruction)

    @property
    def part_to_run(self) -> str:
        return self.role

    def checkpoints(self) -> list[Checkpoint[Any]]:
        """Those of ours that this computer flies with."""
        opened: list[Checkpoint[Any] | None] = []
        if self.role in ("all", "high"):
            opened.append(PilotCheckpoint.for_flight(self._settings(PilotSettings).pilot))
        if self.role in ("all", "low"):
            opened.append(self._settings(DetectorSettings).spotter())
            navigator = self._settings(NavigatorArguments, speed=TOP_SPEED).navigator
            if not navigator.endswith(NAVRL_SUFFIX):
                opened.append(NavigatorCheckpoint.for_flight(navigator))
        return list(filter(None, opened))

    def instruction_check(self) -> Callable[[str], None]:
        """Gives what raises if this computer's checkpoints cannot use a text."""
        checkpoints = self.checkpoints()

        def check(instruction: str) -> None:
            for checkpoint in checkpoints:
                if isinstance(checkpoint, PilotCheckpoint):
                    check_instruction(checkpoint, instruction)
                elif isinstance(checkpoint, SpotterCheckpoint):
                    checkpoint.encode(prompt(instruction))

        return check

    def vehicles(self) -> dict[str, str]:
        chosen = {"low": self.low_vehicle, "high": self.high_vehicle}
        return {drone: self.vehicle if kind == "auto" else kind for drone, kind in chosen.items()}

    def world(self) -> dict[str, Any]:
        return {"kind": "search", "high_altitude": self.high_altitude}

    def unnamed(self) -> list[str]:
        return [name for name in ("pilot", "navigator") if getattr(self, name) == "auto"]

    def nodes(self, port: int = DEFAULT_PORT) -> list[Node]:
        low, high = (self._link(drone, port) for drone in DRONES)
        cruise, top = self.low_altitude, self.high_altitude
        limits = self.limits(low, floor=cruise / 2, ceiling=cruise + SEPARATION)
        if cruise < limits.floor + limits.inset:
            raise InputError(f"low_altitude must be at least {2 * limits.inset:g} m on an aircraft")
        seconds = RANGE / limits.speed if self.time_limit == "auto" else self.time_limit
        limits = limits.model_copy(update={"time_limit": seconds})
        fast = self.high_speed if self.high_speed != "auto" else 2.0 if high.kind == "dji" else 10.0
        band = {"floor": top - SEPARATION, "ceiling": top + SEPARATION}
        return self._low(low, limits) + self._high(
            high, self.limits(high, speed=fast, time_limit=seconds, **band), limits.keep
        )

    def _low(self, link: Link, limits: Limits) -> list[Node]:
        guards: list[Ranging] = ["lidar"] if self.collision_free else []
        if limits.aircraft:
            guards = ["distances", "lidar"]
        own = self._own("low", Navigator, Detector, Searcher, speed=limits.speed, keep=limits.keep)
        return self.flying(
            "low", "wishes", limits, VideoSettings(link=link, photo_rate=2.5), guards, own, 10
        )

    def _high(self, link: Link, limits: Limits, keep: float) -> list[Node]:
        by_depth = self._settings(MapperSettings).elevation == "depth"
        if by_depth and limits.aircraft:
            raise InputError("a DJI camera gives no depth; use elevation:=lidar")
        video = VideoSettings(link=link, photo_rate=1, depth=by_depth)
        guards: list[Ranging] = ["distances"] if limits.aircraft else []
        own = self._own("high", Mapper, Pilot, Planner, keep=keep)
        return self.flying("high", "wishes", limits, video, guards, own, 0 if by_depth else 1)

    def _link(self, drone: str, port: int) -> Link:
        camera, pitch, known = CAMERAS[drone]
        fov = (
            (drone == "high" and self.high_camera_fov) or self.camera_fov or known * self.rehearsal
        )
        own = {"vehicle_name": drone, "camera": camera, "camera_pitch": pitch, "camera_fov": fov}
        return self.link(self.vehicles()[drone], port, drone, **own)

    def _own(self, drone: str, *kinds: type[Component], **chosen: Any) -> list[Node]:
        return [
            node_of(kind, self._settings(kind.Settings, **chosen), drone, LATENCIES.get(kind, 0))
            for kind in kinds
        ]

    def _settings(self, kind: Any, **chosen: Any) -> Any:
        """A component's settings, with each `auto` decided."""
        automatic = {
            "pilot": "nano",
            "navigator": "nano",
            "detector": "nano" if self.simulated else GROUNDING_DINO,
            "elevation": "lidar" if self.vehicles()["high"] == "dji" else "depth",
        }
        decided = {
            name: value for name, value in automatic.items() if getattr(self, name) == "auto"
        }
        return self.model_copy(update=decided | chosen).part(kind)
