"""Sends missions to a running graph."""

import os
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from vln_core.errors import InputError, VehicleError
from vln_core.graph import NAMESPACE
from vln_core.messages import Message, Outcome, Progress
from vln_core.safety_messages import Operate
from vln_msgs.action import Navigate
from vln_ros.classes import from_ros, ros_type
from vln_ros.contexts import private_node
from vln_ros.convert import decode
from vln_ros.domains import discovery, simulation_domain
from vln_ros.names import NAVIGATE, topic
from vln_ros.operator import tell_from
from vln_ros.qos import qos

M = TypeVar("M", bound=Message)
ANSWER = 10.0  # seconds for the mission node to take or cancel a goal


class MissionClient:
    def __init__(
        self,
        namespace: str = "",
        domain: int | None = None,
        watch: Callable[[], object] = bool,
        network: str = "loopback",
    ) -> None:
        """By default it talks to a simulation. `watch` is called while waiting, and may raise."""
        if not re.fullmatch(NAMESPACE, namespace):
            raise InputError(f"'{namespace}' is not a ROS namespace")
        os.environ.update(discovery(network))
        self.namespace, self._watch = namespace, watch
        self.domain = simulation_domain() if domain is None else domain
        self.node = private_node("mission_client", self.domain, namespace)
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._executor.add_node(self.node)
        self._action = ActionClient(self.node, Navigate, NAVIGATE)
        self._goal: Any = None

    def close(self) -> None:
        self._action.destroy()
        self.node.destroy_node()
        self.node.context.try_shutdown()

    def listen(self, kind: type[M], receive: Callable[[M], object], drone: str = "") -> None:
        self.node.create_subscription(
            ros_type(kind),
            topic(kind, drone),
            lambda data: receive(decode(kind, data)),
            qos(kind),
            raw=True,
        )

    def connect(self, seconds: float) -> None:
        if not self.wait(self._action.server_is_ready, seconds):
            raise InputError(
                f"no graph is serving missions after {seconds:g} s; start one with "
                "`vln launch`, and check ROS_DOMAIN_ID, --aircraft and --namespace"
            )
        if self._servers() > 1:
            raise InputError("several graphs are serving missions; give each its own namespace")

    def fly(
        self, instruction: str, report: Callable[[Progress], object] = id, permit: int = 0
    ) -> Outcome:
        """Fly to the end. Ctrl-C ends the mission before it reaches the caller."""

        def feedback(message: Any) -> None:
            report(from_ros(Progress, message.feedback.progress))

        goal = Navigate.Goal(instruction=instruction, permit=permit)
        sent = self._action.send_goal_async(goal, feedback)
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
                sent.result().cancel_goal_async()
                self.wait(sent.result().get_result_async().done, ANSWER)
            raise
        if not result.done():
            raise VehicleError("the graph stopped during the mission")
        return from_ros(Outcome, result.result().result.outcome)

    def enable(self, instruction: str, take_off: bool = False) -> int:
        """Let an aircraft fly this mission, once, within ten seconds. Gives `fly` its permit."""
        word = Operate(0, "enable", 0, instruction, take_off)
        node = Node("operator", context=self.node.context)
        try:
            return tell_from([node], word, self.namespace)[0]
        finally:
            node.destroy_node()

    def trigger(self, service: str) -> str:
        """Call a std_srvs/Trigger in the graph, and give its message."""
        client = self.node.create_client(Trigger, service)
        if self.wait(client.service_is_ready, ANSWER):
            reply = client.call_async(Trigger.Request())
            if self.wait(reply.done, ANSWER):
                return str(reply.result().message)
        raise InputError(f"nothing answers {client.srv_name}; check ROS_DOMAIN_ID and --namespace")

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
