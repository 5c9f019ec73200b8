"""Sends missions to a running graph."""

import os
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from vln_core.errors import InputError, VehicleError
from vln_core.graph import NAMESPACE
from vln_core.messages import Message, Outcome, Progress
from vln_msgs.action import Navigate
from vln_ros.commands import discovery
from vln_ros.convert import from_ros, ros_type
from vln_ros.topics import NAVIGATE, qos, topic

M = TypeVar("M", bound=Message)
ANSWER = 10.0  # seconds for the mission node to take or cancel a goal


class MissionClient:
    def __init__(
        self, namespace: str = "", domain: int | None = None, watch: Callable[[], object] = bool
    ) -> None:
        """`watch` is called while waiting, and may raise to end the wait."""
        if not re.fullmatch(NAMESPACE, namespace):
            raise InputError(f"'{namespace}' is not a ROS namespace")
        os.environ.update(discovery())
        self._context, self._watch = rclpy.Context(), watch
        # Ctrl-C must leave ROS running, so that the mission can still be cancelled.
        no_handlers = SignalHandlerOptions.NO
        rclpy.init(
            args=[], context=self._context, domain_id=domain, signal_handler_options=no_handlers
        )
        self.node = rclpy.create_node("mission_client", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._action = ActionClient(self.node, Navigate, NAVIGATE)
        self._goal: Any = None

    def close(self) -> None:
        self._action.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()

    def listen(self, kind: type[M], receive: Callable[[M], object], drone: str = "") -> None:
        self.node.create_subscription(
            ros_type(kind),
            topic(kind, drone),
            lambda message: receive(from_ros(kind, message)),
            qos(kind),
        )

    def connect(self, seconds: float) -> None:
        if not self.wait(self._action.server_is_ready, seconds):
            raise InputError(
                f"no graph is serving missions after {seconds:g} s; start one with "
                "`vln launch`, in the same ROS_DOMAIN_ID and namespace"
            )
        if self._servers() > 1:
            raise InputError("several graphs are serving missions; give each its own namespace")

    def fly(self, instruction: str, report: Callable[[Progress], object] = id) -> Outcome:
        """Fly to the end. Ctrl-C cancels the mission before it reaches the caller."""

        def feedback(message: Any) -> None:
            report(from_ros(Progress, message.feedback.progress))

        sent = self._action.send_goal_async(Navigate.Goal(instruction=instruction), feedback)
        try:
            if not self.wait(sent.done, ANSWER):
                raise VehicleError(f"the mission node did not answer within {ANSWER:g} s")
            self._goal = sent.result()
            if not self._goal.accepted:
                raise InputError("the graph is flying another mission; wait for it, or cancel it")
            result = self._goal.get_result_async()
            self.wait(lambda: result.done() or not self._servers())
        except KeyboardInterrupt:
            if self.wait(sent.done, ANSWER) and sent.result().accepted:
                self.wait(sent.result().cancel_goal_async().done, ANSWER)
            raise
        if not result.done():
            raise VehicleError("the graph stopped during the mission")
        outcome: Outcome = from_ros(Outcome, result.result().result.outcome)
        return outcome

    def cancel(self) -> None:
        """Ask to end the mission under way; `fly` then returns its outcome."""
        self._goal.cancel_goal_async()

    def wait(self, done: Callable[[], object], seconds: float = float("inf")) -> bool:
        deadline = time.monotonic() + seconds
        while not done():
            self._watch()
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(timeout_sec=0.05)
        return True

    def _servers(self) -> int:
        return int(self.node.count_publishers(f"{NAVIGATE}/_action/status"))
