"""The local runner: a graph's components in one process, on a simulated clock, without ROS."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from vln_core.component import Host
from vln_core.dispatch import Dispatch
from vln_core.graph import Graph, Node
from vln_core.messages import Message, Outcome, Start
from vln_core.mission import Mission

Radio = Callable[[], list[float]]  # for one message, the delay of each copy that arrives


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self) -> float:
        return self.now


class LocalRunner:
    def __init__(
        self,
        graph: Graph,
        given: Mapping[str, object],
        clock: Clock | None = None,
        radio: Radio = lambda: [0.0],
    ) -> None:
        """`given` holds, by node path, the vehicle or model to use in that component."""
        self._graph, self._clock, self._radio = graph, clock or Clock(), radio
        self._hosts = [
            (node, Host(node.component(node.settings, given.get(node.path))))
            for node in graph.nodes
            if node.component
        ]

    def fly(self, mission: Mission) -> Outcome:
        [(_, outcome)] = deque(self.messages(mission), maxlen=1)
        assert isinstance(outcome, Outcome)
        return outcome

    def messages(self, mission: Mission) -> Iterator[tuple[str, Message]]:
        """Fly a mission, yielding each message with its drone. The last is its outcome."""
        clock, order, dispatch = (
            self._clock,
            itertools.count(),
            Dispatch(mission, self._graph.drones),
        )
        events: list[tuple[float, int, str, Message | tuple[Node, Host]]] = []

        def later(delay: float, drone: str, event: Message | tuple[Node, Host]) -> None:
            heapq.heappush(events, (round(clock.now + delay, 6), next(order), drone, event))

        def step(node: Node, host: Host, message: Message | None) -> None:
            for output in host.step(clock.now, message):
                for delay in self._radio() if output.on_link else [0.0]:
                    later(node.latency + delay, node.drone, output)

        clock.now = 0.0
        for drone, start in dispatch.start():
            later(0, drone, start)
        for node, host in self._hosts:
            if host.component.rate:
                later(1 / host.component.rate, node.drone, (node, host))
        while not dispatch.outcome:
            clock.now, _, drone, event = heapq.heappop(events)
            if not isinstance(event, Message):
                step(*event, None)
                later(1 / event[1].component.rate, drone, event)
                continue
            yield drone, event
            if isinstance(event, Outcome):
                for other, abort in dispatch.ended(drone, event):
                    later(0, other, abort)
            for node, host in self._hosts:
                wanted = type(event) is Start or type(event) in host.component.inputs
                if wanted and (node.drone == drone or event.on_link):
                    step(node, host, event)
        yield "", dispatch.outcome
