"""An operator's word to running supervisors. It needs no other node, and not the drones' link."""

import os
import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from vln_core.errors import InputError, VehicleError
from vln_core.safety_messages import Operate, Status
from vln_ros.classes import ros_type
from vln_ros.contexts import private_node
from vln_ros.convert import decode, encode
from vln_ros.domains import discovery
from vln_ros.qos import qos

DISCOVERY = 1.5  # seconds with no new topic, after which every supervisor has been found
SEARCH, PATIENCE = 5.0, 15.0  # to find any, and for all to answer on a busy computer


def tell(
    word: Operate, domains: Sequence[int], namespace: str = "", network: str = "loopback"
) -> tuple[int, dict[str, Status]]:
    os.environ.update(discovery(network))
    with ExitStack() as stack:
        nodes = [private_node("operator", domain) for domain in domains]
        for node in nodes:
            stack.callback(node.context.try_shutdown)
        return tell_from(nodes, word, namespace)


def tell_from(
    nodes: Sequence[Node], word: Operate, namespace: str
) -> tuple[int, dict[str, Status]]:
    """The word's number, and each supervisor's answer by its namespace.

    A stop goes to every graph within the namespace, and any other word to that graph alone.
    """
    word, began = replace(word, number=1 + secrets.randbelow(2**62)), time.monotonic()
    lines = [_Line(word, node, namespace.strip("/")) for node in nodes]
    while (waited := time.monotonic() - began) < PATIENCE:
        for line in lines:
            line.speak(quietly=waited < DISCOVERY and word.verb != "stop")
        answers = {name: answer for line in lines for name, answer in line.answers.items()}
        settled = all(answers.values()) and all(line.settled for line in lines)
        if settled and (answers or waited > SEARCH):
            break
    if not answers:
        raise InputError(
            "no supervisor was found; check ROS_DOMAIN_ID, --aircraft, --namespace and --network"
        )
    if silent := [name for name, answer in answers.items() if not answer]:
        raise VehicleError(f"the supervisor in {silent[0]} did not answer within {PATIENCE:g} s")
    heard = {name: answer for name, answer in answers.items() if answer}
    for name, answer in heard.items():
        if answer.refusal:
            who = f" for {name}" * (len(heard) > 1)
            raise InputError(f"cannot {word.verb}{who}: {answer.refusal}")
    return word.number, heard


class _Line:
    """To the supervisors of one domain."""

    def __init__(self, word: Operate, node: Node, namespace: str) -> None:
        self._word, self._root = word, f"/{namespace}/" if namespace else "/"
        self.node = node
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._executor.add_node(self.node)
        self._publishers: dict[str, Any] = {}
        self.answers: dict[str, Status | None] = {}
        self._found, self._changed = 0, time.monotonic()

    @property
    def settled(self) -> bool:
        return time.monotonic() - self._changed > DISCOVERY

    def speak(self, quietly: bool) -> None:
        topics = self.node.get_topic_names_and_types()
        if (found := sum(name.startswith(self._root) for name, _ in topics)) > self._found:
            self._found, self._changed = found, time.monotonic()
        # Several of a drone's nodes use its motion, so a supervisor found late is awaited.
        graphs, drones = (
            [name.rpartition("/")[0] + "/" for name, kinds in topics if wanted.intersection(kinds)]
            for wanted in ({"vln_msgs/msg/Operate"}, {"vln_msgs/msg/Status", "vln_msgs/msg/Motion"})
        )
        for drone in set(drones) - self.answers.keys():
            graph = max((each for each in graphs if drone.startswith(each)), key=len, default="")
            if graph == self._root or (self._word.verb == "stop" and graph.startswith(self._root)):
                self._meet(graph, drone)
        for drone in self.answers if self._word.verb != "stop" else ():
            if self.node.count_publishers(f"{drone}status") > 1:
                raise InputError("several graphs are running; give each its own namespace")
        for publisher in () if quietly else self._publishers.values():
            publisher.publish(encode(self._word))
        self._executor.spin_once(timeout_sec=0.02)

    def _meet(self, graph: str, drone: str) -> None:
        self.answers[drone], node = None, self.node
        node.create_subscription(
            ros_type(Status), f"{drone}status", partial(self._hear, drone), qos(Status), raw=True
        )
        if graph not in self._publishers:
            self._publishers[graph] = node.create_publisher(
                ros_type(Operate), f"{graph}operate", qos(Operate)
            )

    def _hear(self, drone: str, data: bytes) -> None:
        if (status := decode(Status, data)).answered == self._word.number:
            self.answers[drone] = status
