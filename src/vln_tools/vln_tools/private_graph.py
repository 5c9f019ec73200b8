"""A graph for one command's own use, which no other program hears or disturbs."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from vln_core.errors import InputError
from vln_core.graph import Graph
from vln_ros.client import MissionClient
from vln_ros.domains import SIMULATION
from vln_ros.launcher import Launcher
from vln_vehicle.rig import Rig

ATTEMPTS = 5
STARTUP = 600.0  # seconds; a node that fails ends the wait at once


def privately(system: Rig) -> tuple[Graph, int]:
    """Its graph in a namespace of its own, and a domain for it."""
    graph = system.model_copy(update={"namespace": f"run_{secrets.token_hex(4)}"}).graph()
    if graph.real:
        raise InputError("only `vln launch` starts a graph for an aircraft")
    return graph, secrets.choice(SIMULATION)


@contextmanager
def launched(graph: Graph, domain: int) -> Iterator[tuple[Launcher, MissionClient]]:
    with (
        Launcher(graph, quiet=True, domain=domain) as launcher,
        closing(MissionClient(graph.namespace, domain, watch=launcher.running)) as client,
    ):
        client.connect(STARTUP)
        yield launcher, client


@contextmanager
def scratch_bag(system: Rig) -> Iterator[Rig]:
    """It records as it would for a user, and the bag is then thrown away."""
    with tempfile.TemporaryDirectory() as folder:
        yield (
            system
            if "bags" in system.model_fields_set
            else system.model_copy(update={"bags": folder})
        )


@contextmanager
def private_graph(system: Rig) -> Iterator[MissionClient]:
    with scratch_bag(system) as system, launched(*privately(system)) as (_, client):
        yield client


def permit_for(system: Rig, client: MissionClient, instruction: str) -> int:
    """Enable a mission on a stand-in, if it needs enabling."""
    if not system.needs_enabling:
        return 0
    for _ in range(ATTEMPTS):  # on a busy computer the stand-in itself can stall for a moment
        with suppress(InputError):
            return client.enable(instruction, take_off=True)
    return client.enable(instruction, take_off=True)
