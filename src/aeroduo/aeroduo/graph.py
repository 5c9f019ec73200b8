"""The dual graph. The high drone plans, the low one searches, and only `link` joins them."""

from collections.abc import Callable
from contextlib import closing

from pydantic import Field, model_validator

from aeroduo_high.mapper import Mapper, MapperSettings
from aeroduo_high.pilot import Pilot, PilotSettings, check_instruction
from aeroduo_high.planner import Planner, PlannerSettings
from aeroduo_high.presets import PilotCheckpoint
from aeroduo_low.detector import GROUNDING_DINO, Detector, DetectorSettings
from aeroduo_low.navigator import Navigator, NavigatorSettings
from aeroduo_low.policies import NAVRL_SUFFIX, NavigatorCheckpoint
from aeroduo_low.prompt import prompt
from aeroduo_low.searcher import Searcher, SearcherSettings
from vln_core.component import Component
from vln_core.config import Config
from vln_core.errors import require_extra
from vln_core.graph import Graph, Node
from vln_ros.settings import with_mission_node
from vln_vehicle.airsim.embedded import Simulated
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.airsim.vehicle import AirSimSettings
from vln_vehicle.governor import Governor, GovernorSettings
from vln_vehicle.streams import Lidar, StreamSettings, VelocityDriver, Video

DRONES = ("low", "high")  # also their names in AirSim's settings.json
CAMERAS = {"low": "front_center", "high": "bottom_center"}
SEPARATION = 10.0  # metres between the drones' altitude bands, at least
# Seconds that the local runner delays each node by: about what they take on two busy cores.
LATENCIES = {"mapper": 0.05, "pilot": 0.1, "planner": 0.02, "detector": 0.05, "navigator": 0.01}


class Dual(
    SearcherSettings, DetectorSettings, NavigatorSettings,
    PlannerSettings, PilotSettings, MapperSettings, Simulated,
):  # fmt: skip
    detector: str = "auto"
    """A checkpoint, or grounding-dino[:NAME]. auto is nano in the towns, and that elsewhere."""
    high_speed: float = Field(default=10.0, gt=0, le=15)
    """The high drone's speed, in metres a second."""
    time_limit: float = Field(default=180.0, gt=0, le=86_400)
    """Seconds allowed for a mission."""

    @model_validator(mode="after")
    def _keeps_them_apart(self) -> "Dual":
        if self.high_altitude < self.low_altitude + 3 * SEPARATION:
            raise ValueError(f"high_altitude must be {3 * SEPARATION:g} m above low_altitude")
        return self

    def graph(self) -> Graph:
        require_extra("aeroduo")
        if not self.navigator.endswith(NAVRL_SUFFIX):
            NavigatorCheckpoint.for_flight(self.navigator)
        check = self.instruction_check()
        if self.instruction is not None:
            check(self.instruction)
        simulator, link = self.connect(kind="search")
        for drone in () if simulator else DRONES:
            with closing(AirSimMultirotor(self._stream(link, drone, rate=1))) as vehicle:
                vehicle.shoot(depth=False)
                vehicle.motion()
        return with_mission_node(simulator + self.drones(link), self, DRONES)

    def instruction_check(self) -> Callable[[str], None]:
        """Opens the checkpoints, and gives what raises `InputError` if they cannot use a text."""
        pilot, spotter = PilotCheckpoint.for_flight(self.pilot), self.detector_settings().spotter()

        def check(instruction: str) -> None:
            check_instruction(pilot, instruction)
            if spotter:
                spotter.encode(prompt(instruction))

        return check

    def detector_settings(self) -> DetectorSettings:
        automatic = "nano" if self.vehicle == "sim" else GROUNDING_DINO
        chosen = automatic if self.detector == "auto" else self.detector
        return self.part(DetectorSettings).model_copy(update={"detector": chosen})

    def drones(self, link: AirSimSettings) -> list[Node]:
        by_depth, low, high = self.elevation == "depth", self.low_altitude, self.high_altitude
        nodes: list[Node] = []

        def add(
            drone: str, name: str, kind: type[Component], settings: Config | None = None
        ) -> None:
            package = kind.__module__.partition(".")[0]
            settings = settings or self.part(kind.Settings)
            nodes.append(
                Node(package, name, settings, kind, drone=drone, latency=LATENCIES.get(name, 0))
            )

        def supervise(drone: str, speed: float, floor: float, ceiling: float) -> None:
            limits = GovernorSettings(
                speed=speed, floor=floor, ceiling=ceiling, time_limit=self.time_limit
            )
            add(drone, "multirotor", VelocityDriver, self._stream(link, drone, rate=10))
            add(drone, "governor", Governor, limits)

        supervise("low", self.speed, floor=low / 2, ceiling=low + SEPARATION)
        add("low", "lidar", Lidar, self._stream(link, "low", rate=10))
        add("low", "navigator", Navigator)
        add("low", "video", Video, self._stream(link, "low", rate=2.5))
        add("low", "detector", Detector, self.detector_settings())
        add("low", "searcher", Searcher)

        supervise("high", self.high_speed, floor=high - SEPARATION, ceiling=high + SEPARATION)
        add("high", "video", Video, self._stream(link, "high", rate=1, depth=by_depth))
        if not by_depth:
            add("high", "lidar", Lidar, self._stream(link, "high", rate=1))
        add("high", "mapper", Mapper)
        add("high", "pilot", Pilot)
        add("high", "planner", Planner)
        return nodes

    def _stream(
        self, link: AirSimSettings, drone: str, rate: float, depth: bool = False
    ) -> StreamSettings:
        own = {"vehicle_name": drone, "camera": CAMERAS[drone], "rate": rate, "depth": depth}
        return StreamSettings.model_validate(link.model_dump() | own)
