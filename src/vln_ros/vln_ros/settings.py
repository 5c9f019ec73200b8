"""The mission node's parameters, apart from it so that graphs can be described without rclpy."""

from vln_core.config import Config


class MissionSettings(Config):
    nodes: list[str] = ["supervisor"]
    """Missions are served once all of these are ready."""
    drones: list[str] = [""]
    """Their namespaces. The first one's outcome is the mission's."""
    instruction: str = ""
    """Fly this, then exit."""
    stay: bool = False
    """Do not exit after it."""
    greeting: str = "send one with `vln fly`"
