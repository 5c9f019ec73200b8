"""Our own nodes' parameters, apart from them so that graphs can be described without rclpy."""

from vln_core.config import Config
from vln_core.view import View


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


class RecorderSettings(Config):
    name: str
    """What the nodes' journals find it by."""
    bag: str = ""
    """The folder to make. Without one, it only serves viewers."""
    system: str = ""
    arguments: str = "{}"
    """The launch's, as JSON."""
    drones: list[str] = [""]
    teleports: bool = False
    view: View = View()
    """Of `Frame`s."""
    fence: list[float] = []
