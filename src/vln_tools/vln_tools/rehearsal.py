"""A real graph over stand-ins that run in this process, where their true state can be watched."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from unittest.mock import patch

from vln_core.episode import Episode
from vln_core.graph import Graph
from vln_ros.bus import RosBus
from vln_ros.client import MissionClient
from vln_ros.commands import large_images
from vln_ros.domains import discovery
from vln_ros.launcher import Launcher
from vln_sim.service import Service
from vln_sim.world import World
from vln_tools.private_graph import launched, privately, scratch_bag
from vln_vehicle.rig import Rig


@dataclass
class Rehearsal:
    graph: Graph
    world: World
    episode: Episode
    watchers: list[Callable[[], None]] = field(default_factory=list)  # called after each tick
    turn: threading.Lock = field(default_factory=threading.Lock)  # hold it to change the world
    launcher: Launcher = field(init=False)
    client: MissionClient = field(init=False)

    def _tick(self, over: threading.Event) -> None:
        period = min(1 / each.rate for each in self.world.stand_ins.values())
        while not over.wait(period - time.monotonic() % period):
            with self.turn:
                for call in [each.tick for each in self.world.stand_ins.values()] + self.watchers:
                    call()


@contextmanager
def standing_in(graph: Graph, domain: int) -> Iterator[Rehearsal]:
    """A rehearsal's simulator, serving in that domain. The rest of its graph is not started."""
    recorder, simulator, *nodes, mission = graph.nodes
    awaited = mission.settings.model_copy(update={"nodes": [node.path for node in nodes]})
    graph = replace(graph, nodes=[recorder, *nodes, replace(mission, settings=awaited)])
    with ExitStack() as stack:
        with patch.dict(os.environ, discovery() | large_images()):  # not for the nodes to inherit
            bus = stack.enter_context(closing(RosBus(domain, "sim")))
        service = Service(simulator.settings, bus)
        stack.callback(service.close)
        rehearsal, over = Rehearsal(graph, service.world, service.episode), threading.Event()
        ticking = threading.Thread(target=rehearsal._tick, args=(over,))
        ticking.start()
        stack.callback(ticking.join)
        stack.callback(over.set)
        yield rehearsal


@contextmanager
def rehearse(system: Rig) -> Iterator[Rehearsal]:
    with scratch_bag(system) as system:
        graph, domain = privately(system)
        with standing_in(graph, domain) as rehearsal, launched(rehearsal.graph, domain) as started:
            rehearsal.launcher, rehearsal.client = started
            yield rehearsal
