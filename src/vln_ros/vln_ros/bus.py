"""A wrapper's topics and services over DDS, in a context of their own and so in any domain."""

import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy

from vln_core.bus import Fields, Make
from vln_ros.classes import interface
from vln_ros.contexts import private_node

LAST_WORD = 1.0  # seconds to wait, on closing, for a request such as a release to be answered


class _Polled(ReentrantCallbackGroup):
    """Messages are taken when they are wanted, so those that are not cost no Python time."""

    def can_execute(self, entity: Any) -> bool:
        return False


class RosBus:
    def __init__(self, domain: int, name: str) -> None:
        """A domain of -1 is this process's own."""
        self.node = private_node(f"{name}_link", None if domain < 0 else domain)
        self._executor = SingleThreadedExecutor(context=self.node.context)
        self._executor.add_node(self.node)
        self._polled, self._pending = _Polled(), dict[str, Any]()

    def subscribe(
        self, topic: str, kind: str, depth: int = 1, reliable: bool = True
    ) -> Callable[[], list[Any]]:
        subscription = self.node.create_subscription(
            interface(kind), topic, id, _qos(depth, reliable), callback_group=self._polled
        )

        def take() -> list[Any]:
            messages: list[Any] = []
            with subscription.handle:
                while len(messages) < depth and (
                    taken := subscription.handle.take_message(subscription.msg_type, False)
                ):
                    messages.append(taken[0])
            return messages

        return take

    def publisher(self, topic: str, kind: str, reliable: bool = True) -> Callable[[Make], None]:
        publisher = self.node.create_publisher(
            interface(kind), topic, _qos(10 if reliable else 5, reliable)
        )

        def publish(make: Make) -> None:
            if publisher.get_subscription_count():
                publisher.publish(_filled(publisher.msg_type(), make()))

        return publish

    def publishers(self, topic: str) -> int:
        return int(self.node.count_publishers(topic))

    def client(self, service: str, kind: str) -> Callable[[Fields], Any]:
        client = self.node.create_client(interface(kind), service)

        def call(request: Fields) -> Any:
            if service in self._pending:
                client.remove_pending_request(self._pending[service])
            self._pending[service] = client.call_async(_filled(client.srv_type.Request(), request))
            return self._pending[service]

        return call

    def serve(self, service: str, kind: str, answer: Callable[[Any], Fields]) -> None:
        self.node.create_service(
            interface(kind), service, lambda request, reply: _filled(reply, answer(request))
        )

    def poll(self) -> None:
        self._executor.spin_once(timeout_sec=0)

    def close(self) -> None:
        deadline = time.monotonic() + LAST_WORD
        while time.monotonic() < deadline and not all(f.done() for f in self._pending.values()):
            self._executor.spin_once(timeout_sec=0.02)
        self.node.destroy_node()
        rclpy.try_shutdown(context=self.node.context)


def _qos(depth: int, reliable: bool) -> QoSProfile:
    reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=depth, reliability=reliability)


def _filled(message: Any, fields: Fields) -> Any:
    for name, value in vars(fields).items():
        if isinstance(value, Fields):
            _filled(getattr(message, name), value)
        elif isinstance(value, list) and value and isinstance(value[0], Fields):
            kind = message.get_fields_and_field_types()[name].removeprefix("sequence<")[:-1]
            made = interface(kind.replace("/", "/msg/"))
            setattr(message, name, [_filled(made(), each) for each in value])
        else:
            setattr(message, name, value)
    return message
