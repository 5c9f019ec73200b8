"""The local runner: a graph's components in one process, on a simulated clock, without ROS."""

from collections import deque
from collections.abc import Iterator, Mapping

from vln_core.component import Host
from vln_core.graph import Graph
from vln_core.messages import Message, Outcome, Start
from vln_core.mission import Mission


class LocalRunner:
    def __init__(self, graph: Graph, given: Mapping[str, object]) -> None:
        """`given` holds, by node name, the vehicle or policy to use in that component."""
        self.now = 0.0
        self._hosts = [
            Host(node.component(node.settings, given.get(node.name)))
            for node in graph.nodes
            if node.component
        ]

    def messages(self, mission: Mission) -> Iterator[Message]:
        """Fly a mission, yielding each message as it is delivered. The last is the `Outcome`."""
        queue: deque[Message] = deque([Start(mission.id, mission.instruction)])
        timed = {host: rate for host in self._hosts if (rate := host.component.rate)}
        while True:
            while not queue:  # messages take no time, so the clock runs only when all is quiet
                self.now += 1 / max(timed.values())
                queue.extend(output for host in timed for output in host.step(self.now))
            message = queue.popleft()
            yield message
            if isinstance(message, Outcome):
                return
            for host in self._hosts:
                if isinstance(message, (Start, *host.component.inputs)):
                    queue.extend(host.step(self.now, message))

    def fly(self, mission: Mission) -> Outcome:
        [outcome] = deque(self.messages(mission), maxlen=1)
        assert isinstance(outcome, Outcome)
        return outcome
