"""The hardware-in-the-loop graph: camera → policy → supervisor → vehicle, in lock-step."""

from contextlib import closing
from typing import Literal

from pydantic import Field

from lightvln_node.checkpoint import Checkpoint
from lightvln_node.decider import Decider, PolicySettings
from vln_core.errors import InputError, require_extra
from vln_core.graph import Graph, Node, System
from vln_core.view import View
from vln_ros.settings import MissionSettings
from vln_vehicle.airsim.embedded import LOOPBACK, STARTUP, SimSettings, free_port
from vln_vehicle.airsim.vehicle import AirSimSettings, AirSimVehicle
from vln_vehicle.airsim.wire import DEFAULT_PORT
from vln_vehicle.camera import Camera, CameraSettings, check_camera
from vln_vehicle.driver import Driver
from vln_vehicle.supervisor import Supervisor, SupervisorSettings


class Hil(SupervisorSettings, PolicySettings, AirSimSettings, SimSettings, System):
    vehicle: Literal["sim", "airsim"] = "sim"
    """sim starts the embedded simulator; airsim connects to host and port."""
    port: int = Field(default=0, ge=0, lt=65536)
    """The simulator's RPC port. 0 means any free one for sim, and 41451 for airsim."""

    def graph(self) -> Graph:
        simulator, link = [], self._link()
        if self.vehicle == "sim":
            here = {"host": LOOPBACK, "port": self.port or free_port()}
            simulator = [Node("vln_sim", "sim", self.model_copy(update=here).part(SimSettings))]
            link = link.model_copy(update={**here, "patience": STARTUP})
        loop = self.loop(link, Checkpoint.open_trained(self.checkpoint).card.model.view)
        mission = MissionSettings(
            nodes=[node.name for node in simulator + loop], instruction=self.instruction or ""
        )
        server = Node("vln_ros", "mission", mission, final=True)
        return Graph([*simulator, *loop, server], self.namespace)

    def loop(self, link: AirSimSettings, view: View) -> list[Node]:
        camera = CameraSettings(**link.model_dump(), **view.model_dump())
        return [
            Node("vln_vehicle", "camera", camera, Camera),
            Node("lightvln_node", "policy", self.part(PolicySettings), Decider),
            Node("vln_vehicle", "supervisor", self.part(SupervisorSettings), Supervisor),
            Node("vln_vehicle", "vehicle", link, Driver),
        ]

    def check(self) -> None:
        checkpoint = Checkpoint.open_trained(self.checkpoint)
        if self.instruction is not None:
            checkpoint.encode(self.instruction)
        if self.vehicle == "airsim":
            with closing(AirSimVehicle(self._link())) as vehicle:
                check_camera(vehicle, checkpoint.card.model.view)
        elif self.host not in (LOOPBACK, "localhost"):
            raise InputError(f"host:={self.host} needs vehicle:=airsim")
        else:
            require_extra("sim")
            free_port(self.port)

    def _link(self) -> AirSimSettings:
        return self.model_copy(update={"port": self.port or DEFAULT_PORT}).part(AirSimSettings)
