"""An episode's drones at its start, each with the stand-in for its wrapper if it has one."""

import math
from collections.abc import Callable

from vln_core.bus import Bus
from vln_core.episode import Episode
from vln_core.frames import Pose
from vln_core.view import View
from vln_sim.multirotor import HighMultirotor, SimMultirotor
from vln_sim.scene import Scene
from vln_sim.stand_ins.airsim_ros import AirSimStandIn
from vln_sim.stand_ins.dji import DjiStandIn
from vln_sim.stand_ins.stand_in import StandIn
from vln_sim.vehicle import SimVehicle
from vln_vehicle.embedded import SimSettings

DJI_VIDEO = View(width=384, height=216)  # on routes
APART = 2.5  # metres between two drones on the ground


class World:
    def __init__(
        self, settings: SimSettings, scene: Scene, episode: Episode, clock: Callable[[], float],
        bus: Bus, epoch: float = 1.8e9,
    ) -> None:  # fmt: skip
        start, links = episode.start, settings.stand_ins

        def placed(pose: Pose, grounded: bool = settings.grounded) -> Pose:
            ground = grounded and scene.contact(pose.position, pose.moved(up=-1000).position)
            return Pose(*ground, pose.yaw) if ground else pose

        self.drones: dict[str, SimVehicle] = {}
        if settings.kind == "search":
            above = Pose(
                start.x, start.y + APART * settings.grounded, settings.high_altitude, math.pi / 2
            )
            self.drones["low"] = SimMultirotor(scene, placed(start), clock)
            self.drones["high"] = HighMultirotor(scene, placed(above), clock)
        else:
            link = links.get("drone")
            drone = SimMultirotor(scene, placed(start), clock) if link else SimVehicle(scene, start)
            drone.view = DJI_VIDEO if link and link.kind == "dji" else View.of(settings.resolution)
            drone.name, drone.camera = settings.names or (drone.name, drone.camera)
            drone.pitch, self.drones["drone"] = math.radians(settings.pitch), drone

        self.stand_ins: dict[str, StandIn] = {}
        for name, link in links.items():
            flier = self.drones.get(name) or SimMultirotor(scene, placed(start, True), clock)
            assert isinstance(flier, SimMultirotor)
            if link.kind == "dji":
                flier.view = flier.view.model_copy(update={"fov": link.camera_fov or 90.0})
            kind = DjiStandIn if link.kind == "dji" else AirSimStandIn
            self.stand_ins[name] = kind(flier, link, bus, clock, epoch)
            self.stand_ins[name].anchor = (start.x, start.y, 0) if settings.at_origin else (0, 0, 0)
