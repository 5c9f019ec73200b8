"""A scene with its drones in it, served over AirSim's RPC."""

import time

import numpy as np

from vln_core.bus import Bus, LocalBus
from vln_sim.airsim_api import AirSimApi
from vln_sim.clock import PausableClock
from vln_sim.dynamics import respond
from vln_sim.multirotor_api import MultirotorApi
from vln_sim.scenes import staged
from vln_sim.server import Server
from vln_sim.surroundings import surroundings
from vln_sim.world import World
from vln_vehicle.airsim.wire import DIALECTS
from vln_vehicle.embedded import SimSettings, listen
from vln_vehicle.link import LOOPBACK


class Service(Server):
    def __init__(self, settings: SimSettings, bus: Bus | None = None) -> None:
        """A drone with a stand-in is reached on `bus` alone."""
        routes = settings.kind == "route"
        scene, self.episode = staged(settings, settings.kind)
        self._around = (
            ["Around the drone:", *surroundings(scene, self.episode.start)] if routes else []
        )
        clock = PausableClock()
        self.world = World(
            settings,
            scene,
            self.episode,
            clock,
            bus or LocalBus(),
            time.time() - time.monotonic(),
        )
        # Compile now, and not within a client's deadline.
        next(iter(self.world.drones.values())).picture()
        respond(np.zeros(3), np.zeros(3), 0.0)
        scene.is_open(self.episode.start.position)
        served = [
            drone for name, drone in self.world.drones.items() if name not in settings.stand_ins
        ]
        dialect = DIALECTS[settings.dialect]
        api = AirSimApi(served, dialect) if routes else MultirotorApi(served, dialect, clock)
        super().__init__(listen(settings.port), api.calls())

    def __str__(self) -> str:
        wrappers = [each.link.wrapper for each in self.world.stand_ins.values()]
        where = ", ".join(dict.fromkeys([f"{LOOPBACK}:{self.port}", *wrappers]))
        heading = f"serving {self.episode.scene} at {where}"
        example = [f"for example: {self.episode.instruction}"] * bool(self.episode.instruction)
        return "\n".join([heading, *self._around, *example])
