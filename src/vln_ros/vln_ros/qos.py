"""Each kind of message's QoS."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from vln_core.messages import Message

# Lock-step stalls if one message is lost, so they are reliable, and kept for a subscriber that DDS
# has not matched yet. The depth lets a slow observer miss nothing.
QOS = QoSProfile(depth=32, durability=DurabilityPolicy.TRANSIENT_LOCAL)
UNHEARD = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # the cheapest to keep


def qos(kind: type[Message]) -> QoSProfile:
    durability = DurabilityPolicy.VOLATILE if kind.standing else QOS.durability
    depth = 1 if kind.newest_only or kind.on_link else QOS.depth
    reliability = ReliabilityPolicy.BEST_EFFORT if kind.heartbeat else QOS.reliability
    return QoSProfile(depth=depth, durability=durability, reliability=reliability)
