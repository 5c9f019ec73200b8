"""The mission node's parameters, apart from it so that graphs can be described without rclpy."""

from vln_core.config import Config


class MissionSettings(Config):
    nodes: list[str] = ["supervisor"]
    """Missions are served once all of these are ready."""
    instruction: str = ""
    """Fly this, then exit."""
