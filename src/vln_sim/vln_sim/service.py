"""A town with one drone in it, served over AirSim's RPC."""

from vln_core.view import View
from vln_sim.airsim_api import AirSimApi
from vln_sim.routes import route
from vln_sim.server import Server
from vln_sim.surroundings import surroundings
from vln_sim.town import town
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim.embedded import LOOPBACK, SimSettings, listen
from vln_vehicle.airsim.wire import DIALECTS


class Service(Server):
    def __init__(self, settings: SimSettings) -> None:
        scene = town(settings.town)
        episode = route(scene, settings.route)
        width, height = map(int, settings.resolution.split("x"))
        self.vehicle = SimVehicle(scene, episode.start, View(width=width, height=height))
        self.vehicle.picture()  # compile now, and not within a client's deadline
        self.example = episode.instruction
        api = AirSimApi(self.vehicle, DIALECTS[settings.dialect])
        super().__init__(listen(settings.port), api.calls())

    def __str__(self) -> str:
        scene, pose = self.vehicle.scene, self.vehicle.pose
        heading = f"serving {scene.name} at {LOOPBACK}:{self.port}. Around the drone:"
        return "\n".join([heading, *surroundings(scene, pose), f"for example: {self.example}"])
