"""What every executable does alike: parameters, topics, readiness, health, and ending quietly."""

import gc
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import SubscriptionEventCallbacks
from std_msgs.msg import String

from vln_core.config import Config
from vln_core.errors import InputError, NodeError, VehicleError
from vln_core.graph import PULSE_PERIOD
from vln_core.messages import Message
from vln_core.processes import die_with_parent, tune_memory
from vln_core.provenance import machine
from vln_core.safety_messages import Operate, Pulse
from vln_ros.classes import ros_type
from vln_ros.commands import flattened
from vln_ros.convert import decode, encode, layout, type_of
from vln_ros.health import Health
from vln_ros.journal import Entry, Journal
from vln_ros.names import BAG_VERSION, DIAGNOSTICS, MANIFESTS, READY, stored, topic
from vln_ros.qos import QOS, qos
from vln_ros.spinner import Spinner

C = TypeVar("C", bound=Config)
M = TypeVar("M", bound=Message)
MISSIONS = 2**32  # a mission's id is its graph's mark times this, plus its number
HEALTH_PERIOD = 0.5  # its timer also lets Python see signals
BRAKING_FIRST = 0.4  # seconds; a dozen nodes ending at once would starve those that must brake
_NOT_SETTINGS = {
    "graph",
    "drone",
    "pulses",
    "journal",
    "gives_way",
    "use_sim_time",
    "start_type_description_service",
}
# Both ends take their QoS from one table, and each event would slow every turn of the executor.
_NO_EVENTS = {"use_default_callbacks": False}
_COLLECTING = gc.get_threshold()
_signalled = threading.Event()


class GraphNode:
    def __init__(self, name: str, arguments: list[str] | None = None) -> None:
        """`arguments` are its own, before those of the process."""
        self.name = name
        self.ros = Node(
            name, cli_args=arguments, automatically_declare_parameters_from_overrides=True
        )
        self._given = {n: p.value for n, p in self.ros.get_parameters_by_prefix("").items()}
        # The launcher's mark. It keeps two graphs apart even on the same topics.
        self.graph = int(self._given.get("graph", 0))
        self.drone = str(self._given.get("drone", ""))
        self.path = f"{self.drone}/{name}".lstrip("/")
        self.health = Health(self.path)
        self.journal = Journal(str(self._given.get("journal", "")), self.path)
        self._root = self.ros.get_namespace().removesuffix(self.drone).rstrip("/")
        self._outlets: dict[tuple[type[Message], str], tuple[Publisher, str, str]] = {}
        if self.graph:
            die_with_parent()

    def settings(self, kind: type[C]) -> C:
        given: dict[str, Any] = {}
        for name in self._given.keys() - _NOT_SETTINGS:
            *groups, last = name.split(".")
            group = given
            for each in groups:
                group = group.setdefault(each, {})
            group[last] = self._given[name]
        settings = kind.parse(given, "parameter")
        for name, value in flattened(settings.model_dump()):
            if name not in self._given:
                self.ros.declare_parameter(name, value)
        refusal = SetParametersResult(successful=False, reason="parameters are fixed at launch")
        self.ros.add_on_set_parameters_callback(lambda _: refusal)
        return settings

    def advertise(self, kind: type[Message], drone: str) -> None:
        name = f"{self._root}/{topic(kind, drone)}"
        publisher = self.ros.create_publisher(
            ros_type(kind), name, qos(kind), event_callbacks=PublisherEventCallbacks(**_NO_EVENTS)
        )
        self._outlets[kind, drone] = publisher, stored(kind, drone), type_of(kind)
        layout(type_of(kind))  # its files are read now, and not in flight

    def send(self, message: Message, drone: str) -> Entry:
        """Publish it, and give it as a journal keeps it."""
        publisher, name, kind = self._outlets[type(message), drone]
        self._emit(publisher, data := encode(message, idle=self.graph * MISSIONS))
        return name, kind, data

    def _emit(self, publisher: Publisher, data: bytes) -> None:
        publisher.publish(data)

    def publish(self, message: Message, drone: str) -> None:
        self.journal.note(self.send(message, drone))

    def receive(self, kind: type[M], drone: str, hear: Callable[[M, Entry], None]) -> None:
        names = stored(kind, drone), type_of(kind)
        layout(type_of(kind))

        def convert(data: bytes) -> None:
            message = decode(kind, data)
            if kind is Operate or message.mission // MISSIONS == self.graph:
                hear(message, (*names, data))

        self._listen(kind, drone, convert, qos(kind))

    def _listen(
        self, kind: type[Message], drone: str, take: Callable[[bytes], None], profile: QoSProfile
    ) -> None:
        live = f"{self._root}/{topic(kind, drone)}"
        events = SubscriptionEventCallbacks(**_NO_EVENTS)
        self.ros.create_subscription(
            ros_type(kind), live, take, profile, raw=True, event_callbacks=events
        )

    def subscribe(self, kind: type[M], drone: str, hear: Callable[[M], None]) -> None:
        self.receive(kind, drone, lambda message, _: hear(message))

    def now(self) -> float:
        if self._given.get("use_sim_time"):
            return float(self.ros.get_clock().now().nanoseconds / 1e9)
        return time.monotonic()

    def log(self, text: str) -> None:
        self.ros.get_logger().info(text)

    def await_ready(self, paths: Sequence[str], then: Callable[[], object]) -> None:
        awaited = {f"{self.graph} {path}" for path in paths}

        def hear(message: String) -> None:
            if message.data in awaited:
                awaited.remove(message.data)
                if not awaited:
                    then()

        self.ros.create_subscription(String, f"{self._root}/{READY}", hear, QOS)

    def start(self) -> None:
        """Say that this node is ready, and begin to report its health."""
        ready = self.ros.create_publisher(String, f"{self._root}/{READY}", QOS)
        diagnostics = self.ros.create_publisher(DiagnosticArray, f"{self._root}/{DIAGNOSTICS}", 1)

        def report() -> None:
            array = DiagnosticArray(status=[self.health.status()])
            array.header.stamp = self.ros.get_clock().now().to_msg()
            diagnostics.publish(data := serialize_message(array))
            self.journal.note((f"/{DIAGNOSTICS}", "diagnostic_msgs/msg/DiagnosticArray", data))

        self.ros.create_timer(HEALTH_PERIOD, report, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.ros)
        gc.freeze()  # going through a loaded model's objects would stall the node for 0.3 s
        gc.set_threshold(*_COLLECTING)
        ready.publish(String(data=f"{self.graph} {self.path}"))

    def spin(self, until: Callable[[], object] = lambda: False, actions: bool = False) -> None:
        for drone in (drones := self._given.get("pulses", [])):
            self.advertise(Pulse, drone)
        pulse = threading.Thread(target=self._pulse, args=(drones, over := threading.Event()))
        try:
            pulse.start()
            signalled = defer_signals()
            self.start()
            spinner = self.executor if actions else Spinner([self.executor])
            while not (until() or signalled.is_set()):
                spinner.spin_once()
        finally:
            over.set()
            pulse.join()
            time.sleep(BRAKING_FIRST * (_signalled.is_set() and "gives_way" in self._given))

    def _pulse(self, drones: list[str], over: threading.Event) -> None:
        """From a thread, so that a slow model is not taken for a frozen process."""
        while drones and not over.wait(PULSE_PERIOD):
            for drone in drones:
                self.send(Pulse.of(self.name), drone)


def manifest(node: str, **facts: Any) -> Entry:
    """What replay must know of a node, or with no name, of the launch."""
    facts = {
        "version": BAG_VERSION,
        "node": node,
        "machine": machine(),
        "folder": os.getcwd(),
    } | facts
    return MANIFESTS, "std_msgs/msg/String", serialize_message(String(data=json.dumps(facts)))


def run(name: str, serve: Callable[[GraphNode], None]) -> None:
    with ros_process(), closing((node := GraphNode(name)).journal):
        serve(node)


@contextmanager
def ros_process() -> Iterator[None]:
    tune_memory()
    gc.set_threshold(100_000)  # until it is ready; collections are a tenth of a library's import
    try:
        _on_signals(_interrupt)
        # rclpy's own handlers would shut ROS down before a node could brake its vehicle.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        yield
    except KeyboardInterrupt:
        pass
    except (InputError, VehicleError, NodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.status if isinstance(error, NodeError) else 2)
    except RuntimeError:
        if not _signalled.is_set():  # within rclpy's own code, an interrupt becomes one of these
            raise
    finally:
        _on_signals(signal.SIG_IGN)
        rclpy.try_shutdown()


def defer_signals() -> threading.Event:
    """From here on, a step is never cut short. A request to end only sets this event."""
    _on_signals(lambda *_: _signalled.set())
    return _signalled


def _interrupt(*_: object) -> None:
    _on_signals(signal.SIG_IGN)  # a second Ctrl-C must not cut the braking short
    _signalled.set()
    raise KeyboardInterrupt


def _on_signals(handler: Any) -> None:
    for request in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(request, handler)
