"""A town with its drones in it, served over AirSim's RPC."""

import time

import numpy as np

from vln_core.view import View
from vln_sim.airsim_api import AirSimApi
from vln_sim.dynamics import respond
from vln_sim.multirotor import pair
from vln_sim.multirotor_api import MultirotorApi
from vln_sim.routes import route
from vln_sim.searches import search
from vln_sim.server import Server
from vln_sim.surroundings import surroundings
from vln_sim.town import search_town, town
from vln_sim.vehicle import SimVehicle
from vln_vehicle.airsim.embedded import LOOPBACK, SimSettings, listen
from vln_vehicle.airsim.wire import DIALECTS


class Service(Server):
    def __init__(self, settings: SimSettings) -> None:
        dialect, self._around = DIALECTS[settings.dialect], []
        if settings.kind == "route":
            scene = town(settings.town)
            self.episode = route(scene, settings.episode)
            drone = SimVehicle(scene, self.episode.start, View.of(settings.resolution))
            api = AirSimApi([drone], dialect)
            self._around = ["Around the drone:", *surroundings(scene, drone.pose)]
        else:
            scene = search_town(settings.town)
            self.episode = search(scene, settings.episode)
            drones = pair(scene, self.episode, time.monotonic)
            api, drone = MultirotorApi(drones, dialect), drones[0]
            respond(np.zeros(3), np.zeros(3), 0.0)
        drone.picture()  # compile now, and not within a client's deadline
        super().__init__(listen(settings.port), api.calls())

    def __str__(self) -> str:
        heading = f"serving {self.episode.scene} at {LOOPBACK}:{self.port}"
        return "\n".join([heading, *self._around, f"for example: {self.episode.instruction}"])
