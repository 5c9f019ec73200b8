"""Each kind of message's QoS."""

from rclpy.qos import DurabilityPolicy, QoSProfile

from vln_core.messages import Message

# Lock-step stalls if one message is lost, so all are reliable, and kept for a subscriber that DDS
# has not matched yet. The depth lets a slow observer miss nothing.
QOS = QoSProfile(depth=32, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def qos(kind: type[Message]) -> QoSProfile:
    durability = DurabilityPolicy.VOLATILE if kind.standing else QOS.durability
    depth = 1 if kind.newest_only or kind.on_link else QOS.depth
    return QoSProfile(depth=depth, durability=durability)
