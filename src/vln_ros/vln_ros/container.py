"""Several nodes in one process, which hand each other their messages directly.

The main thread takes the steps, one after another. A second one listens to the rest of the graph,
and steps a component that is `always` awake, so a supervisor answers however long a model or a
simulator takes. Every message is still published, in order, as soon as either has time to spare.
"""

import json
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from rclpy.publisher import Publisher
from rclpy.utilities import remove_ros_args

from vln_core.component import Component
from vln_core.messages import Message
from vln_ros.adapter import Connect, hosting
from vln_ros.journal import Entry
from vln_ros.node import GraphNode, M, defer_signals, ros_process
from vln_ros.qos import UNHEARD
from vln_ros.spinner import Spinner, ignore

Hear = Callable[[Any, Entry], None]
Members = Mapping[str, tuple[type[Component], Connect]]  # by their nodes' names


class Relay:
    """What is on its way between the nodes, or out of the process."""

    def __init__(self) -> None:
        self.listeners: dict[type[Message], list[Hear]] = {}  # for each kind that its nodes send
        self.due = queue.SimpleQueue[tuple[Hear, Message, Entry] | None]()
        self.outbox, self._publishing = deque[tuple[Publisher, bytes]](), threading.Lock()

    def post(self, hear: Hear, message: Message, entry: Entry) -> None:
        self.due.put((hear, message, entry))

    def flush(self) -> None:
        with self._publishing:
            while self.outbox:
                publisher, data = self.outbox.popleft()
                publisher.publish(data)


class Member(GraphNode):
    def __init__(self, name: str, arguments: list[str], relay: Relay, awake: bool) -> None:
        super().__init__(name, arguments)
        self._relay, self._awake = relay, awake

    def send(self, message: Message, drone: str) -> Entry:
        entry = super().send(message, drone)
        for hear in self._relay.listeners.get(type(message), ()):
            self._relay.post(hear, message, entry)
        return entry

    def _emit(self, publisher: Publisher, data: bytes) -> None:
        self._relay.outbox.append((publisher, data))

    def receive(self, kind: type[M], drone: str, hear: Callable[[M, Entry], None]) -> None:
        if kind in self._relay.listeners:
            self._relay.listeners[kind].append(hear)
            self._listen(kind, drone, ignore, UNHEARD)  # for ROS's tools to show
        else:
            super().receive(kind, drone, hear if self._awake else partial(self._relay.post, hear))


def run_together(members: Members, relay: Relay) -> None:
    """The command line gives each one's ROS arguments, as a JSON list that starts with its name."""
    with ros_process(), ExitStack() as stack:
        given = {name: rest for name, *rest in map(json.loads, remove_ros_args(sys.argv)[1:])}
        relay.listeners = {output: [] for kind, _ in members.values() for output in kind.outputs}
        nodes = []
        for name, (kind, connect) in members.items():
            nodes.append(node := Member(name, given.get(name, []), relay, kind.always))
            stack.enter_context(closing(node.journal))
            stack.enter_context(hosting(node, kind, connect))
        _spin(nodes, relay)


def _spin(nodes: list[Member], relay: Relay) -> None:
    signalled, over = defer_signals(), threading.Event()
    for node in nodes:
        node.start()
    spinner = Spinner([node.executor for node in nodes])

    def listen() -> None:
        try:
            while not (signalled.is_set() or over.is_set()):
                spinner.spin_once()
                relay.flush()
        finally:
            relay.due.put(None)

    with ThreadPoolExecutor(1) as pool:
        listening = pool.submit(listen)
        try:
            while (due := relay.due.get()) and not signalled.is_set():
                hear, message, entry = due
                hear(message, entry)
                if relay.due.empty():
                    relay.flush()
        finally:
            over.set()
    listening.result()
