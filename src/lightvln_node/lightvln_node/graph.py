"""The hardware-in-the-loop graph: camera → policy → supervisor → vehicle, in lock-step."""

from contextlib import closing

from pydantic import Field

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import Decider, PolicySettings
from vln_core.graph import Graph, Node
from vln_core.view import View
from vln_ros.settings import with_mission_node
from vln_vehicle.airsim.embedded import RESOLUTION, Simulated
from vln_vehicle.airsim.vehicle import AirSimSettings, AirSimVehicle
from vln_vehicle.camera import Camera, CameraSettings, check_camera
from vln_vehicle.driver import Driver
from vln_vehicle.supervisor import Supervisor, SupervisorSettings


class Hil(SupervisorSettings, PolicySettings, Simulated):
    resolution: str = Field(default="224x224", pattern=RESOLUTION)
    """The embedded camera's width and height, each from 10 to 2999."""
    vehicle_name: str = ""
    """The vehicle's name in AirSim's settings.json; empty for the default one."""
    camera: str = "front_center"
    """The camera's name there."""

    def graph(self) -> Graph:
        checkpoint = LightVLNCheckpoint.for_flight(self.checkpoint)
        if self.instruction is not None:
            checkpoint.encode(self.instruction)
        simulator, link = self.connect(resolution=self.resolution)
        link = link.model_copy(update={"vehicle_name": self.vehicle_name, "camera": self.camera})
        if not simulator:
            with closing(AirSimVehicle(link)) as vehicle:
                check_camera(vehicle, checkpoint.config.view)
        return with_mission_node(simulator + self.loop(link, checkpoint.config.view), self)

    def loop(self, link: AirSimSettings, view: View) -> list[Node]:
        camera = CameraSettings(**link.model_dump(), **view.model_dump())
        return [
            Node("vln_vehicle", "camera", camera, Camera),
            Node("lightvln_node", "policy", self.part(PolicySettings), Decider),
            Node("vln_vehicle", "supervisor", self.part(SupervisorSettings), Supervisor),
            Node("vln_vehicle", "vehicle", link, Driver),
        ]
