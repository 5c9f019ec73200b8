"""Runs nodes' callbacks from one wait set. rclpy's executor builds two for every message."""

from collections.abc import Sequence

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation


def ignore(_: object) -> None:
    """The callback of a subscription that wakes nothing."""


class Spinner:
    """For nodes with no actions, that have made all of their subscriptions and timers."""

    def __init__(self, executors: Sequence[SingleThreadedExecutor]) -> None:
        self._executors = executors  # for services, which are seldom called
        nodes = [node for executor in executors for node in executor.get_nodes()]
        self._timers = [timer for node in nodes for timer in node.timers]
        self._services = [service for node in nodes for service in node.services]
        self._subscriptions = [
            each for node in nodes for each in node.subscriptions if each.callback is not ignore
        ]
        self._set = rclpy_implementation.WaitSet(
            len(self._subscriptions), 0, len(self._timers), 0, len(self._services), 0,
            nodes[0].context.handle,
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
            for executor in self._executors:
                executor.spin_once(timeout_sec=0)
