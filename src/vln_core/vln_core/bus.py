"""Another program's topics and services, as a vehicle and its stand-in use them.

`vln_ros.bus` carries them over DDS, and `LocalBus` within one process. Types are named as in ROS,
and a message is any object with its type's fields.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import Future
from types import SimpleNamespace
from typing import Any, Protocol

Fields = SimpleNamespace
Make = Callable[[], Fields]  # a message is made only if someone reads it


class Bus(Protocol):
    def subscribe(
        self, topic: str, kind: str, depth: int = 1, reliable: bool = True
    ) -> Callable[[], list[Any]]:
        """Gives what takes the messages that have come, of which at most `depth` are kept."""

    def publisher(self, topic: str, kind: str, reliable: bool = True) -> Callable[[Make], None]: ...

    def publishers(self, topic: str) -> int: ...

    def client(self, service: str, kind: str) -> Callable[[Fields], Any]:
        """Gives what sends a request and returns a future at once. It may never be done."""

    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None: ...

    def poll(self) -> None:
        """Answer requests, and complete futures."""

    def close(self) -> None: ...


class LocalBus:
    def __init__(self) -> None:
        self.queues: dict[str, list[deque[Make]]] = defaultdict(list)
        self.services: dict[str, Callable[[Any], Fields]] = {}
        self._publishers = Counter[str]()

    def subscribe(
        self, topic: str, kind: str, depth: int = 1, reliable: bool = True
    ) -> Callable[[], list[Any]]:
        queue = deque[Make](maxlen=depth)
        self.queues[topic].append(queue)
        return lambda: [queue.popleft()() for _ in range(len(queue))]

    def publisher(self, topic: str, kind: str, reliable: bool = True) -> Callable[[Make], None]:
        self._publishers[topic] += 1
        queues = self.queues[topic]

        def publish(make: Make) -> None:
            for queue in queues:
                queue.append(make)

        return publish

    def publishers(self, topic: str) -> int:
        return self._publishers[topic]

    def client(self, service: str, kind: str) -> Callable[[Fields], Any]:
        def call(request: Fields) -> Future[Fields]:
            reply = Future[Fields]()
            if service in self.services:
                reply.set_result(self.services[service](request))
            return reply

        return call

    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None:
        self.services[service] = answer

    def poll(self) -> None:
        pass

    def close(self) -> None:
        pass
