"""The hardware-in-the-loop graph: camera → policy → supervisor → vehicle, in lock-step."""

from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from lightvln_node.decider import Decider, PolicySettings
from vln_core.errors import InputError
from vln_core.graph import Node
from vln_core.mission import MAX_STEPS
from vln_core.plugins import Plugin
from vln_core.vehicle import Ranging
from vln_vehicle.arguments import Auto, Kind
from vln_vehicle.bench import Bench
from vln_vehicle.camera import Camera, CameraSettings
from vln_vehicle.embedded import DJI_FOV, RESOLUTION
from vln_vehicle.link import DEFAULT_PORT, Linked
from vln_vehicle.rectify import check_fov
from vln_vehicle.rig import Rig, node_of
from vln_vehicle.safety.supervisor import Supervisor, SupervisorSettings
from vln_vehicle.teleporter import Teleporter
from vln_vehicle.video import VideoSettings

LOCKSTEP = Node("lightvln_node", "lockstep", None)


class Hil(PolicySettings, Rig):
    vehicle: Kind | Literal["bench"] | Plugin = "sim"
    """sim is embedded, airsim is RPC, bench adds a disarmed DJI, and plugin:NAME is your own."""
    checkpoint: str = "auto"
    """A folder, hf:OWNER/NAME, nano, or plugin:NAME for your own. On an aircraft, name it."""
    resolution: str = Field(default="224x224", pattern=RESOLUTION)
    """The embedded camera's width and height, each from 10 to 2999."""
    vehicle_name: str = Field(default="", max_length=100)
    """Its name in AirSim's settings.json. Empty is the default one, or `drone` over ROS."""
    camera: str = "front_center"
    """The camera's name there."""
    ranging: Literal["lidar", "depth", "none"] | Auto = "auto"
    """What a flying vehicle stops by. auto is depth; dji always uses its own sensors."""
    floor: float = 2.0
    """No descent may end below this altitude, in metres above the world's origin."""
    ceiling: float = 120.0
    """No climb may end above this altitude."""
    max_steps: int = Field(default=MAX_STEPS, gt=0, le=100_000)
    """Decisions allowed in a mission."""
    longest_move: float = Field(default=10.0, gt=0)
    """Metres allowed in one step."""
    watchdog: float = Field(default=60.0, gt=0)
    """Seconds without a decision after which the mission ends as a fault."""
    compose: bool = True
    """With teleports, the camera, policy, supervisor and teleporter nodes share one process."""

    def policy(self) -> PolicySettings:
        named = "nano" if self.checkpoint == "auto" else self.checkpoint
        return self.part(PolicySettings).model_copy(update={"checkpoint": named})

    def check(self) -> None:
        super().check()
        checkpoint = self.policy().opened()
        if checkpoint and self.instruction is not None:
            checkpoint.encode(self.instruction)

    def vehicles(self) -> dict[str, str]:
        return {"": self.vehicle}

    def world(self) -> dict[str, Any]:
        return {"resolution": self.resolution, "pitch": self.policy().view().pitch}

    def unnamed(self) -> list[str]:
        return ["checkpoint"] * (self.checkpoint == "auto")

    def nodes(self, port: int = DEFAULT_PORT) -> list[Node]:
        view = self.policy().view()
        link = self.link(
            self.vehicle, port, camera=self.camera, camera_pitch=view.pitch,
            vehicle_name=self.vehicle_name or "drone" * (self.vehicle == "airsim_ros"),
            camera_fov=self.camera_fov or DJI_FOV * self.rehearsal,
        )  # fmt: skip
        own = "floor", "ceiling", "max_steps", "longest_move", "watchdog"
        limits = self.limits(link, **{name: getattr(self, name) for name in own})
        policy = Node("lightvln_node", "policy", self.policy(), Decider)
        if link.kind != "airsim":
            if link.kind == "dji" and link.camera_fov:
                check_fov(link.camera_fov, view)
            video = VideoSettings(link=link, view=view)
            return self.flying("", "moves", limits, video, self._guards(), [policy])
        nodes = [
            node_of(Camera, CameraSettings(link=link, view=view)),
            policy,
            node_of(Supervisor, SupervisorSettings(limits=limits)),
            node_of(Teleporter, Linked(link=link)),
        ]
        if self.compose:
            nodes = [replace(node, container=LOCKSTEP) for node in nodes]
        if self.vehicle == "bench":
            nodes.append(node_of(Bench, Linked(link=self.link("dji", port, gnss="fused"))))
        return nodes

    def _guards(self) -> list[Ranging]:
        if self.vehicle == "dji":
            if self.ranging in ("depth", "none"):
                raise InputError(f"ranging:={self.ranging} does not work with vehicle:=dji")
            return ["distances", "lidar"] if self.ranging == "lidar" else ["distances"]
        return (
            [] if self.ranging == "none" else ["depth" if self.ranging == "auto" else self.ranging]
        )
