"""The time per decision outside the model and the renderer, on the real graph.

That is the whole cycle from one picture to the next, less those two: the RPC calls, resizing,
four messages between nodes, the supervisor, and moving and confirming the pose.
"""

import multiprocessing
import signal
import time
from contextlib import ExitStack, closing
from typing import Any

from lightvln_node.graph import Hil
from vln_core.messages import Progress
from vln_core.processes import become_worker
from vln_core.view import View
from vln_sim.airsim_api import AirSimApi
from vln_sim.routes import route
from vln_sim.scene import Picture
from vln_sim.server import Calls, Server
from vln_sim.town import FIRST_UNSEEN, town
from vln_sim.vehicle import SimVehicle
from vln_tools.bench.rows import Row, row
from vln_tools.output import track
from vln_tools.private_graph import private_graph
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.rpc import Connection
from vln_vehicle.embedded import STARTUP, free_port, listen
from vln_vehicle.link import LOOPBACK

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
    seconds = {name: overheads(view) for name, view in CAMERAS.items()}
    seconds["loop-640x480-apart"] = overheads(CAMERAS["loop-640x480"], compose=False)
    return [row(name, each, PAPER, peer) for name, each in seconds.items()]


def overheads(view: View, missions: int = MISSIONS, **arguments: Any) -> list[float]:
    port, seconds = free_port(), []
    # The simulator has a process of its own, as it does in use.
    simulator = multiprocessing.get_context("spawn").Process(target=_serve, args=(view, port))
    simulator.start()
    with ExitStack() as stack:
        stack.callback(simulator.terminate)
        rpc = stack.enter_context(closing(Connection(LOOPBACK, port, STARTUP, STARTUP)))
        client = stack.enter_context(private_graph(Hil(vehicle="airsim", port=port, **arguments)))
        for number in track(range(missions), "missions"):
            steps: list[Progress] = []
            client.fly(rpc.call("begin", number), steps.append).raise_for_failure()
            renders = rpc.call("renders")
            seconds += [
                renders[step.step + 1][0] - renders[step.step][1] - step.seconds
                for step in steps
                if step.step + 1 < len(renders)
            ]
    return seconds


def _serve(view: View, port: int) -> None:
    become_worker()
    scene = town(FIRST_UNSEEN)
    vehicle = _TimedVehicle(scene, route(scene, 0).start, view)

    def begin(number: int) -> str:
        episode, vehicle.renders = route(scene, number), []
        vehicle.place(scene, episode.start)
        return episode.instruction

    begin(0)
    vehicle.picture()
    own: Calls = {"begin": (1, begin), "renders": (0, lambda: vehicle.renders)}
    Server(listen(port), {**AirSimApi([vehicle], wire.AIRSIM).calls(), **own})
    signal.pause()
