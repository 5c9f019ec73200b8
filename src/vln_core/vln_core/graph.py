"""A graph of nodes, described once as data for every runner."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field

from vln_core.component import Component
from vln_core.config import Config, read_yaml
from vln_core.errors import unknown

S = TypeVar("S", bound="System")
PULSE_PERIOD = 0.1
NAMESPACE = r"^/?([A-Za-z][A-Za-z0-9_]*(/[A-Za-z][A-Za-z0-9_]*)*)?$"


@dataclass(frozen=True)
class Node:
    package: str
    name: str  # also its executable, which is the module `package.nodes.name`
    settings: Any  # a Config
    component: type[Component] | None = None  # the others have no part in a local run
    final: bool = False  # its clean exit is the graph's
    critical: bool = True  # when it ends, the graph ends
    drone: str = ""  # its namespace within the graph's
    latency: float = 0.0  # seconds that the local runner delays its outputs by
    pulses: tuple[str, ...] = ()  # the drones that hold unless they keep hearing from it
    large_images: bool = False  # it publishes a wrapper's video
    brakes: bool = False  # no other node's freezing may hold it up
    container: "Node | None" = None  # the executable that runs it and others, in place of its own

    @cached_property
    def path(self) -> str:
        return f"{self.drone}/{self.name}".lstrip("/")


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    namespace: str = ""
    drones: tuple[str, ...] = ("",)  # the first one's outcome is the mission's
    real: bool = False  # it may move an aircraft, so it alone runs in the flight domain
    network: str = "loopback"
    mark: int = 0  # which its messages carry; by default each launch draws its own
    journal: str = ""  # the name of its recorder
    simulated_time: bool = False
    rviz: Path | None = None  # a configuration to open RViz with


class System(Config):
    """A launch file's arguments, and the graph that they describe."""

    config: str = ""
    """A YAML file of these arguments. Those on the command line win."""
    namespace: str = Field(default="", pattern=NAMESPACE, max_length=100)
    """The ROS namespace of every node."""
    network: Literal["loopback", "subnet"] = "loopback"
    """Where ROS looks for other nodes: on this computer only, or on its whole subnet."""
    instruction: str | None = None
    """Fly this mission, then exit. Without it, the graph waits for missions."""

    @classmethod
    def from_arguments(cls: type[S], arguments: Mapping[str, Any]) -> S:
        if path := arguments.get("config"):
            arguments = read_yaml(Path(path).expanduser()) | dict(arguments)
        for name in arguments:
            if name not in cls.model_fields:
                raise unknown("launch argument", str(name), cls.model_fields)
        return cls.parse(arguments, "launch argument")

    def graph(self) -> Graph:
        """Raises `InputError` for whatever would stop the nodes, before any of them starts."""
        raise NotImplementedError
