"""The replay graph: a player in the vehicles' place, and the recorded components live."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from vln_core.config import Config
from vln_core.errors import InputError
from vln_core.graph import NAMESPACE, Graph, Node, System
from vln_core.messages import Start
from vln_ros.recorded import RecordingArguments
from vln_tools.replay.cast import Cast
from vln_tools.replay.log import Log, Manifest, Said
from vln_vehicle.link import Link

PAUSE = "pause"  # a std_srvs/Trigger, which also goes on again


class PlayerArguments(Config):
    bag: str = ""
    """A bag that hil.launch.py or dual.launch.py recorded."""
    rate: float = Field(default=1.0, gt=0, le=20)
    """Recorded seconds in each real one."""
    start: float = Field(default=0.0, ge=0)
    """Hurry through this many seconds first. The nodes still see all of them."""
    paused: bool = False
    """Wait there, until `vln pause` goes on."""


class PlayerSettings(PlayerArguments):
    nodes: list[str]
    """The live ones. What they said in the bag is left for them to say again."""
    instruction: str = ""


class Playback(PlayerArguments, RecordingArguments, System):
    namespace: str = Field(default="replay", pattern=NAMESPACE, max_length=100)
    """The ROS namespace of every node, which keeps a live simulation from hearing them."""
    record: bool = False
    """Record the replay as a new bag."""
    checkpoint: str = ""
    """Another for LightVLN, or for AeroDuo's pilot."""
    instruction: str | None = None
    """Another for every mission."""

    def graph(self) -> Graph:
        if not self.bag:
            raise InputError("name a bag with bag:=FOLDER")
        log, cast = Log(Path(self.bag).expanduser()), Cast({}, self.checkpoint or None)
        manifests: dict[str, Manifest] = {}
        started = None
        for time, item in log:
            if isinstance(item, Manifest):
                manifests[item.node] = item
            elif isinstance(item, Said) and item.kind is Start:
                started = started or time
            elif started and time > started + 1:  # every node was ready before any mission
                break
        nodes = [_without_vehicle(node) for each in manifests.values() if (node := cast.node(each))]
        if "" not in manifests or not nodes:
            raise InputError(f"{self.bag} holds none of our nodes; `vln replay` reads other bags")
        given: dict[str, Any] = self.model_dump(include=set(PlayerArguments.model_fields)) | {
            "bag": str(log.bag.path.absolute())
        }
        settings = PlayerSettings(
            **given, nodes=[node.path for node in nodes], instruction=self.instruction or ""
        )
        player, launch = Node("vln_tools", "player", settings, final=True), manifests[""]
        graph = Graph(
            [*nodes, player],
            self.namespace,
            tuple(sorted({node.drone for node in nodes})),
            network=self.network,
            mark=launch.mark,
            simulated_time=True,
        )
        return self.recorded(graph, "replay", **launch.settings)


def _without_vehicle(node: Node) -> Node:
    """Only a link to an aircraft gives a supervisor any way to a vehicle."""
    if node.name != "supervisor" or not node.settings.link.aircraft:
        return node
    return replace(
        node, settings=node.settings.model_copy(update={"link": Link(kind="airsim_ros")})
    )
