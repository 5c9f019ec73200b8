"""Topic names and their QoS. Names are relative, so another graph is another namespace."""

from rclpy.qos import DurabilityPolicy, QoSProfile

from vln_core.messages import Message
from vln_core.safety_messages import Operate

NAVIGATE = "navigate"
READY = "ready"
DIAGNOSTICS = "diagnostics"

# Lock-step stalls if one message is lost, so all are reliable, and kept for a subscriber that DDS
# has not matched yet. The depth lets a slow observer, such as a recorder, miss nothing.
QOS = QoSProfile(depth=32, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def topic(kind: type[Message], drone: str = "") -> str:
    """Its name within the graph's namespace."""
    group = "link" if kind.on_link else "" if kind is Operate else drone
    return f"{group}/{kind.__name__.lower()}".lstrip("/")


def qos(kind: type[Message]) -> QoSProfile:
    durability = DurabilityPolicy.VOLATILE if kind.standing else QOS.durability
    depth = 1 if kind.newest_only or kind.on_link else QOS.depth
    return QoSProfile(depth=depth, durability=durability)
