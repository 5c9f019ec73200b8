"""The mission node's parameters, apart from it so that graphs can be described without rclpy."""

from vln_core.config import Config
from vln_core.graph import Graph, Node, System


class MissionSettings(Config):
    nodes: list[str] = ["supervisor"]
    """Missions are served once all of these are ready."""
    drones: list[str] = [""]
    """Their namespaces. The first one's outcome is the mission's."""
    instruction: str = ""
    """Fly this, then exit."""


def with_mission_node(nodes: list[Node], system: System, drones: tuple[str, ...] = ("",)) -> Graph:
    paths, instruction = [node.path for node in nodes], system.instruction or ""
    settings = MissionSettings(nodes=paths, drones=list(drones), instruction=instruction)
    return Graph(
        [*nodes, Node("vln_ros", "mission", settings, final=True)], system.namespace, drones
    )
