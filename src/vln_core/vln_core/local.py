"""The local runner: a graph's components in one process, on a simulated clock, without ROS."""

import heapq
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from vln_core.component import Host
from vln_core.dispatch import Dispatch
from vln_core.graph import PULSE_PERIOD, Graph, Node
from vln_core.messages import Message, Outcome, Start
from vln_core.mission import Mission
from vln_core.safety_messages import Pulse

Radio = Callable[[], list[float]]  # for one message, the delay of each copy that arrives
Event = tuple[str, Message] | Callable[[], None]


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self) -> float:
        return self.now


class LocalRunner:
    def __init__(
        self, graph: Graph, models: Mapping[str, object] = {}, radio: Radio = lambda: [0.0]
    ) -> None:
        """`models` holds, by node path, what to use in place of the model that a node names."""
        self.graph, self.radio, self.clock = graph, radio, Clock()
        self.frozen: set[str] = set()  # the paths of nodes that neither step nor hear
        self._models, self._hosts = models, dict[str, Host]()

    def power_on(self, vehicles: Mapping[str, object]) -> None:
        """Start afresh with these vehicles, by node path. Models stay loaded."""
        self._events: list[tuple[float, int, Event]] = []
        self._order = itertools.count()
        self._hearers: dict[type[Message], list[Node]] = {}
        for node in self.graph.nodes:
            if node.pulses:
                self.every(PULSE_PERIOD, partial(self._pulse, node))
            if not (kind := node.component):
                continue
            if node.path in vehicles or kind.always or node.path not in self._hosts:
                component = kind(node.settings, {**self._models, **vehicles}.get(node.path))
            else:
                component = self._hosts[node.path].component
            self._hosts[node.path] = Host(component)
            for heard in (Start,) + kind.inputs:
                self._hearers.setdefault(heard, []).append(node)
            if component.rate:
                self.every(1 / component.rate, partial(self._step, node))

    def after(self, delay: float, event: Event) -> None:
        heapq.heappush(self._events, (round(self.clock.now + delay, 6), next(self._order), event))

    def every(self, period: float, call: Callable[[], None]) -> None:
        def repeat() -> None:
            call()
            self.after(period, repeat)

        self.after(period, repeat)

    def send(self, drone: str, message: Message, delay: float = 0.0) -> None:
        self.after(delay, (drone, message))

    def run(self, seconds: float = math.inf) -> Iterator[tuple[str, Message]]:
        """Let time pass, yielding each message with its drone."""
        end = self.clock.now + seconds
        while self._events[0][0] <= end:
            self.clock.now, _, event = heapq.heappop(self._events)
            if callable(event):
                event()
                continue
            drone, message = event
            for node in self._hearers.get(type(message), ()):
                if node.drone == drone or message.on_link:
                    self._step(node, message)
            yield event
        self.clock.now = end

    def messages(self, mission: Mission) -> Iterator[tuple[str, Message]]:
        """Fly a mission, yielding as `run` does. The last message is its outcome."""
        dispatch = Dispatch(mission, self.graph.drones)
        for addressed in dispatch.start():
            self.send(*addressed)
        for drone, message in self.run():
            yield drone, message
            for addressed in dispatch.ended(drone, message) if type(message) is Outcome else ():
                self.send(*addressed)
            if dispatch.outcome:
                yield "", dispatch.outcome
                return

    def fly(self, mission: Mission) -> Outcome:
        [(_, outcome)] = deque(self.messages(mission), maxlen=1)
        assert isinstance(outcome, Outcome)
        return outcome

    def _pulse(self, node: Node) -> None:
        for drone in () if node.path in self.frozen else node.pulses:
            self.send(drone, Pulse.of(node.name))

    def _step(self, node: Node, message: Message | None = None) -> None:
        if (path := node.path) in self.frozen:
            return
        for output in self._hosts[path].step(self.clock.now, message):
            for delay in self.radio() if output.on_link else [0.0]:
                self.send(node.drone, output, node.latency + delay)
