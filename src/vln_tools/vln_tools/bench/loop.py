"""The time per decision outside the model and the renderer, on the real graph.

That is the whole cycle from one picture to the next, less those two: the RPC calls, resizing,
four DDS hops, the supervisor, and moving and confirming the pose.
"""

import time
from contextlib import closing

from lightvln_node.graph import Hil
from vln_core.messages import Progress
from vln_core.view import View
from vln_sim.airsim_api import AirSimApi
from vln_sim.render import Picture
from vln_sim.routes import route
from vln_sim.server import Server
from vln_sim.town import FIRST_UNSEEN, town
from vln_sim.vehicle import SimVehicle
from vln_tools.bench.rows import Row, row
from vln_tools.output import track
from vln_tools.private_graph import private_graph
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.embedded import listen

PAPER = 0.0214  # acquisition, communication and SetPose, on an Orin NX with Unreal
MISSIONS = 20
CAMERAS = {"loop": View(), "loop-640x480": View(width=640, height=480)}


class _TimedVehicle(SimVehicle):
    renders: list[tuple[float, float]]

    def picture(self) -> Picture:
        began = time.perf_counter()
        picture = super().picture()
        self.renders.append((began, time.perf_counter()))
        return picture


def rows() -> list[Row]:
    peer = "the paper's loop, as published"
    return [row(name, overheads(view), PAPER, peer) for name, view in CAMERAS.items()]


def overheads(view: View, missions: int = MISSIONS) -> list[float]:
    scene = town(FIRST_UNSEEN)
    episodes = [route(scene, number) for number in range(missions)]
    vehicle = _TimedVehicle(scene, episodes[0].start, view)
    vehicle.renders = []
    vehicle.picture()
    seconds = []
    with (
        closing(Server(listen(0), AirSimApi(vehicle, wire.AIRSIM).calls())) as server,
        private_graph(Hil(vehicle="airsim", port=server.port)) as client,
    ):
        for episode in track(episodes, "missions"):
            vehicle.place(scene, episode.start)
            renders = vehicle.renders = []
            steps: list[Progress] = []
            client.fly(episode.instruction, steps.append).raise_for_failure()
            seconds += [
                renders[step.step + 1][0] - renders[step.step][1] - step.seconds
                for step in steps
                if step.step + 1 < len(renders)
            ]
    return seconds
