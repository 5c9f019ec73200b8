"""Several nodes in one process, which hand each other their messages directly.

Each message is still published and recorded. The main thread takes the steps, one after another.
A second one listens to the rest of the graph, and steps a component that is `always` awake, so a
supervisor answers however long a model or a simulator takes.
"""

import json
import queue
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from rclpy.utilities import remove_ros_args

from vln_core.component import Component
from vln_core.messages import Message
from vln_ros.adapter import Connect, hosting
from vln_ros.journal import Entry
from vln_ros.node import GraphNode, M, defer_signals, ros_process
from vln_ros.qos import UNHEARD
from vln_ros.spinner import Spinner, ignore

Hear = Callable[[Any, Entry], None]


class Relay:
    def __init__(self, kinds: list[type[Message]]) -> None:
        """Those are the kinds of message that only its own nodes send."""
        self.listeners: dict[type[Message], list[Hear]] = {kind: [] for kind in kinds}
        self.due = queue.SimpleQueue[tuple[Hear, Message, Entry] | None]()

    def post(self, hear: Hear, message: Message, entry: Entry) -> None:
        self.due.put((hear, message, entry))


class Member(GraphNode):
    def __init__(self, name: str, arguments: list[str], relay: Relay, awake: bool) -> None:
        super().__init__(name, arguments)
        self._relay, self._awake = relay, awake

    def send(self, message: Message, drone: str) -> Entry:
        entry = super().send(message, drone)
        for hear in self._relay.listeners.get(type(message), ()):
            self._relay.post(hear, message, entry)
        return entry

    def receive(self, kind: type[M], drone: str, hear: Callable[[M, Entry], None]) -> None:
        if kind in self._relay.listeners:
            self._relay.listeners[kind].append(hear)
            self._listen(kind, drone, ignore, UNHEARD)  # for ROS's tools to show
        else:
            super().receive(kind, drone, hear if self._awake else partial(self._relay.post, hear))


def run_together(members: Mapping[str, tuple[type[Component], Connect]]) -> None:
    """The command line gives each one's ROS arguments, as a JSON list that starts with its name."""
    with ros_process(), ExitStack() as stack:
        given = {name: rest for name, *rest in map(json.loads, remove_ros_args(sys.argv)[1:])}
        relay = Relay([output for kind, _ in members.values() for output in kind.outputs])
        nodes = []
        for name, (kind, connect) in members.items():
            nodes.append(node := Member(name, given.get(name, []), relay, kind.always))
            stack.enter_context(closing(node.journal))
            stack.enter_context(hosting(node, kind, connect))
        _spin(nodes, relay)


def _spin(nodes: list[Member], relay: Relay) -> None:
    ending = defer_signals()
    for node in nodes:
        node.start()
    spinner = Spinner([node.executor for node in nodes])

    def listen() -> None:
        try:
            while not ending.is_set():
                spinner.spin_once()
        finally:
            relay.due.put(None)

    with ThreadPoolExecutor(1) as pool:
        listening = pool.submit(listen)
        try:
            while (due := relay.due.get()) and not ending.is_set():
                hear, message, entry = due
                hear(message, entry)
        finally:
            ending.set()
    listening.result()
