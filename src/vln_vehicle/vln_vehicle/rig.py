"""From launch arguments to the nodes that stand between a system's policy and its vehicles."""

import math
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from vln_core.component import Component
from vln_core.config import Config
from vln_core.errors import InputError, require_extra
from vln_core.graph import Graph, Node, System
from vln_core.plugins import PLUGIN, plugin
from vln_core.safety_messages import Pulse
from vln_core.vehicle import Ranging
from vln_ros.commands import APART
from vln_ros.domains import flight_domain, users_domain
from vln_ros.recorded import RecordingArguments
from vln_ros.settings import MissionSettings
from vln_vehicle.arguments import SafetyArguments, VehicleArguments
from vln_vehicle.connect import check_simulator
from vln_vehicle.driver import Driver
from vln_vehicle.embedded import REHEARSAL_FIELD, STARTUP, SimSettings, TownSettings, free_port
from vln_vehicle.geodesy import read_fence, read_origin
from vln_vehicle.link import AIRSIM_ORIGIN, DEFAULT_PORT, LOOPBACK, Link, Linked, is_aircraft
from vln_vehicle.ranger import Ranger, RangerSettings
from vln_vehicle.safety.envelope import REACTION
from vln_vehicle.safety.fence import Fence
from vln_vehicle.safety.limits import AIRCRAFT, Limits
from vln_vehicle.safety.monitor import RANGING, VIDEO
from vln_vehicle.safety.supervisor import Supervisor, SupervisorSettings
from vln_vehicle.video import Video, VideoSettings

R = TypeVar("R", bound="Rig")
WRAPPERS = {"airsim_ros": "airsim_node", "dji": "wrapper"}  # and their usual namespaces


class Rig(SafetyArguments, VehicleArguments, RecordingArguments, TownSettings, System):
    def vehicles(self) -> dict[str, str]:
        """Each drone's `vehicle` argument, by its namespace. The first one's outcome counts."""
        raise NotImplementedError

    def nodes(self, port: int = DEFAULT_PORT) -> list[Node]:
        """Every drone's nodes."""
        raise NotImplementedError

    def world(self) -> dict[str, Any]:
        """The embedded simulator's settings that are the system's own."""
        raise NotImplementedError

    def unnamed(self) -> list[str]:
        """The arguments for checkpoints that the user has not named."""
        raise NotImplementedError

    @classmethod
    def embedded(cls: type[R], arguments: Mapping[str, Any]) -> R:
        """For a command that flies missions of its own, and so only in the embedded simulator."""
        settings = cls.from_arguments(arguments)
        if settings.instruction is not None or settings.part_to_run != "all":
            raise InputError("instruction:= and role:= work only with `vln launch`")
        if "airsim" in settings.vehicles().values():
            raise InputError("vehicle:=airsim works only with `vln launch`")
        return settings.model_copy(update={"rehearsal": True})

    @property
    def part_to_run(self) -> str:
        return "all"

    @property
    def simulated(self) -> bool:
        """Whether it flies in the embedded simulator."""
        return self.rehearsal or "sim" in self.vehicles().values()

    @property
    def rpc_port(self) -> int:
        return self.port or DEFAULT_PORT

    @property
    def has_aircraft(self) -> bool:
        return any(map(is_aircraft, self.vehicles().values()))

    @property
    def needs_origin(self) -> bool:
        return "dji" in self.vehicles().values()

    @property
    def needs_enabling(self) -> bool:
        """An aircraft always does, and so does a take-off through a wrapper."""
        return self.has_aircraft or (self.grounded and "airsim_ros" in self.vehicles().values())

    def link(self, vehicle: str, port: int, drone: str = "", **own: Any) -> Link:
        kind = "airsim" if vehicle in ("sim", "bench") else vehicle
        if kind.startswith(PLUGIN):
            if self.rehearsal:
                raise InputError(f"{kind} has no stand-in; it works only with `vln launch`")
            plugin("vehicles", kind)
        values = self.model_dump(
            include=set(Link.model_fields) & set(VehicleArguments.model_fields)
        )
        values |= {"kind": kind, "port": port, "patience": STARTUP * self.simulated}
        values["origin"] = read_origin(self.origin) if self.origin else AIRSIM_ORIGIN
        values["wrapper"] = root = self._wrapper(kind, drone)
        if kind != "airsim" and not self.rehearsal:
            values["domain"] = flight_domain() if is_aircraft(kind) else users_domain()
        if kind == "dji":
            values |= {"wrapper": f"{root}/psdk_ros2", "lidar": posixpath.join(root, self.lidar)}
        if not is_aircraft(kind):
            values["video_delay"] = 0.0
        return Link.model_validate(values | own)

    def _wrapper(self, kind: str, drone: str) -> str:
        group, name = posixpath.split(self.wrapper.strip("/") or WRAPPERS.get(kind, ""))
        if kind == "dji" and drone:  # two aircraft must not hear each other's setpoints
            name = f"{drone}_{name}"
        return posixpath.join("/", self.namespace * self.rehearsal, group, name)

    def limits(self, link: Link, **own: Any) -> Limits:
        aircraft = link.aircraft
        given = {name: value for name, value in self.part(SafetyArguments) if value != "auto"}
        if aircraft and self.needs_origin and self.fence and not self.origin:
            raise InputError("a fence on an aircraft needs origin:=LATITUDE,LONGITUDE,ALTITUDE")
        fence = read_fence(self.fence, link.origin if self.origin else None) if self.fence else []
        Fence(fence).check()
        if aircraft and self.rehearsal and not fence:
            fence = [REHEARSAL_FIELD * side for side in (-1, -1, 1, -1, 1, 1, -1, 1)]
        lacking = ["fence"] * (not fence) + ([] if self.rehearsal else self.unnamed())
        barred = (
            aircraft and lacking and f"launch it with {' and '.join(f'{n}:=' for n in lacking)}"
        )
        values = (AIRCRAFT if aircraft else {}) | given | {"fence": fence, "barred": barred or ""}
        return Limits.parse(values | own, "launch argument")

    def flying(
        self, drone: str, course: str, limits: Limits, video: VideoSettings,
        guards: Sequence[Ranging], own: Sequence[Node], cloud_rate: float = 0.0,
    ) -> list[Node]:  # fmt: skip
        """A flying drone's nodes: the system's `own`, between the sensors and the supervisor."""
        link = video.link
        if link.kind == "dji" and not link.camera_fov:
            raise InputError(
                "vehicle:=dji needs camera_fov:=DEGREES, the video's horizontal field of view"
            )
        stopping = limits.speed * REACTION + limits.speed**2 / (2 * limits.braking)
        far = math.ceil(stopping + limits.keep + 2)
        near = limits.radius * limits.aircraft
        ranger = RangerSettings(
            link=link, guards=list(guards), near=near, far=far, cloud_rate=cloud_rate
        )
        pulses = [Pulse.of(name).source for name in ["mission", *(node.name for node in own)]]
        sources = [VIDEO, *[RANGING] * bool(guards), *pulses]
        supervisor = SupervisorSettings.model_validate(
            {"course": course, "limits": limits, "sources": sources, "link": link}
        )
        return [
            replace(node_of(Driver, Linked(link=link), drone), brakes=True),
            node_of(Video, video, drone),
            *[node_of(Ranger, ranger, drone)] * bool(guards or cloud_rate),
            *(replace(node, pulses=(drone,)) for node in own),
            replace(node_of(Supervisor, supervisor, drone), brakes=True),
        ]

    def simulator(self, nodes: Sequence[Node], port: int) -> SimSettings:
        wrapped = [node for node in nodes if node.name in ("driver", "bench")]
        links = {
            "bench" if node.name == "bench" else node.drone or "drone": node.settings.link
            for node in wrapped
        }
        stand_ins = {name: link for name, link in links.items() if link.kind != "airsim"}
        placing = {
            "port": port,
            "stand_ins": stand_ins,
            "at_origin": bool(self.origin and self.has_aircraft),
        }
        return SimSettings.model_validate(
            self.part(TownSettings).model_dump() | self.world() | placing
        )

    def graph(self) -> Graph:
        """The whole of it, or a drone's part, or the ground's."""
        role = self.part_to_run
        self.check()
        grounded, port = role in ("all", "ground"), self.rpc_port
        if self.simulated and grounded:
            require_extra("sim")
            port = free_port(self.port if role == "all" else port)
        drones = self.nodes(port)
        nodes = [node for node in drones if role in ("all", node.drone)]
        if self.simulated and grounded:
            settings = self.simulator(drones, port)
            nodes.insert(0, Node("vln_sim", "sim", settings, large_images=bool(settings.stand_ins)))
        for node in nodes if not self.simulated else ():
            if node.name in ("camera", "video") and node.settings.link.kind == "airsim":
                check_simulator(node)
        if grounded:
            nodes.append(self.mission([*drones, *nodes]))
        real, names = self.has_aircraft and not self.rehearsal, tuple(self.vehicles())
        graph = Graph(nodes, self.namespace, names, real, self.network, APART * (role != "all"))
        return self._with_recorder(graph, drones)

    def _with_recorder(self, graph: Graph, drones: Sequence[Node]) -> Graph:
        settings = {node.name: node.settings for node in drones}
        system, role = type(self).__name__.lower(), self.part_to_run
        return self.recorded(
            graph, system if role == "all" else f"{system}-{role}", system=system,
            arguments=self.model_dump_json(), teleports="teleporter" in settings,
            view=(settings.get("camera") or settings["video"]).view,
            fence=settings["supervisor"].limits.fence,
        )  # fmt: skip

    def mission(self, others: Sequence[Node]) -> Node:
        flags = " --aircraft" * (not self.rehearsal)
        advice = f"`vln fly{flags}` shadows the pilot, and with --enable it flies"
        settings = MissionSettings(
            nodes=sorted({node.path for node in others}), drones=list(self.vehicles()),
            instruction=self.instruction or "", stay=self.has_aircraft,
            **({"greeting": advice} if self.has_aircraft else {}),
        )  # fmt: skip
        flying = tuple(node.drone for node in others if node.name == "driver")
        return Node("vln_ros", "mission", settings, final=True, pulses=tuple(dict.fromkeys(flying)))

    def check(self) -> None:
        """Raise `InputError` for arguments that do not go together. Systems add their models."""
        kinds = set(self.vehicles().values())
        if len(kinds) > 1 and kinds & {"sim", "dji"} and not self.rehearsal:
            raise InputError(
                f"{' and '.join(sorted(kinds))} share no world, except with rehearsal:=true"
            )
        if self.scene and not self.simulated:
            raise InputError("scene:= is for the embedded simulator: vehicle:=sim, or a rehearsal")
        if self.simulated and self.host not in (LOOPBACK, "localhost"):
            raise InputError(f"host:={self.host} needs vehicle:=airsim, and no rehearsal")
        if self.needs_origin and not (self.origin or self.rehearsal):
            raise InputError(
                "an aircraft needs origin:=LATITUDE,LONGITUDE,ALTITUDE, which `vln doctor` shows"
            )


def node_of(kind: type[Component], settings: Config, drone: str = "", latency: float = 0) -> Node:
    package, name = kind.__module__.partition(".")[0], kind.__name__.lower()
    return Node(package, name, settings, kind, drone=drone, latency=latency)
