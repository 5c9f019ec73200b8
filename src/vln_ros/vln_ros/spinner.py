"""Runs a node's callbacks from one wait set. rclpy's executor builds two for every message."""

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node


class Spinner:
    """For a node with no actions, that has made all of its subscriptions and timers."""

    def __init__(self, node: Node, executor: SingleThreadedExecutor) -> None:
        self._executor = executor  # for services, which are seldom called
        self._timers, self._services = list(node.timers), list(node.services)
        self._subscriptions = list(node.subscriptions)
        self._set = rclpy_implementation.WaitSet(
            len(self._subscriptions), 0, len(self._timers), 0, len(self._services), 0,
            node.context.handle,
        )  # fmt: skip

    def spin_once(self) -> None:
        """Wait. Then run each timer that is due, and take one message from each topic."""
        waiting = self._set
        waiting.clear_entities()
        for timer in self._timers:
            waiting.add_timer(timer.handle)
        for subscription in self._subscriptions:
            waiting.add_subscription(subscription.handle)
        for service in self._services:
            waiting.add_service(service.handle)
        waiting.wait(-1)
        for timer in self._timers:
            if timer.is_ready():
                timer.handle.call_timer()
                timer.callback()
        for number, each in enumerate(self._subscriptions):
            if waiting.is_ready("subscription", number) and (
                taken := each.handle.take_message(each.msg_type, each.raw)
            ):
                each.callback(taken[0])
        if waiting.get_ready_entities("service"):
            self._executor.spin_once(timeout_sec=0)
