"""A graph for one command's own use, which no other program hears or disturbs."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from vln_core.graph import System
from vln_ros.client import MissionClient
from vln_ros.launcher import Launcher

DOMAINS = range(215, 233)  # the valid ones that labs seldom use; their ports are above Linux's own
STARTUP = 600.0  # seconds; a node that fails ends the wait at once


@contextmanager
def private_graph(system: System) -> Iterator[MissionClient]:
    domain, namespace = secrets.choice(DOMAINS), f"run_{secrets.token_hex(4)}"
    graph = replace(system.graph(), namespace=namespace)
    with (
        Launcher(graph, quiet=True, domain=domain) as launcher,
        closing(MissionClient(namespace, domain, watch=launcher.running)) as client,
    ):
        client.connect(STARTUP)
        yield client
