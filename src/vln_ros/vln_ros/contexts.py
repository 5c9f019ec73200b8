"""A ROS node apart from any other in the process."""

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions


def private_node(name: str, domain: int | None, namespace: str = "") -> Node:
    # Ctrl-C must leave ROS running, so that a mission can be cancelled or a vehicle braked.
    context, no_handlers = rclpy.Context(), SignalHandlerOptions.NO
    rclpy.init(args=[], context=context, domain_id=domain, signal_handler_options=no_handlers)
    return Node(
        name, context=context, namespace=namespace, enable_rosout=False,
        start_parameter_services=False,
    )  # fmt: skip
