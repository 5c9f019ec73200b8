"""What every executable does alike: parameters, topics, readiness, and ending quietly."""

import sys
from collections.abc import Callable
from typing import TypeVar

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from std_msgs.msg import String

from vln_core.config import Config
from vln_core.errors import InputError, VehicleError
from vln_core.messages import Message
from vln_core.processes import die_with_parent, keep_freed_memory
from vln_ros.convert import from_ros, ros_type, to_ros
from vln_ros.topics import QOS, READY, qos, topic

C = TypeVar("C", bound=Config)
M = TypeVar("M", bound=Message)
MISSIONS = 2**32  # a mission's id is its graph's mark times this, plus its number
_NOT_SETTINGS = {"graph", "drone", "use_sim_time", "start_type_description_service"}


class GraphNode:
    def __init__(self, name: str) -> None:
        self.name = name
        self.ros = Node(name, automatically_declare_parameters_from_overrides=True)
        self._given = {n: p.value for n, p in self.ros.get_parameters_by_prefix("").items()}
        # The launcher's mark. It keeps two graphs apart even on the same topics.
        self.graph = int(self._given.get("graph", 0))
        self.drone = str(self._given.get("drone", ""))
        self._root = self.ros.get_namespace().removesuffix(self.drone).rstrip("/")
        self._publishers: dict[tuple[type[Message], str], Publisher] = {}
        if self.graph:
            die_with_parent()

    def settings(self, kind: type[C]) -> C:
        given = {name: value for name, value in self._given.items() if name not in _NOT_SETTINGS}
        settings = kind.parse(given, "parameter")
        for name, value in settings.model_dump().items():
            if name not in given:
                self.ros.declare_parameter(name, value)
        refusal = SetParametersResult(successful=False, reason="parameters are fixed at launch")
        self.ros.add_on_set_parameters_callback(lambda _: refusal)
        return settings

    def advertise(self, kind: type[Message], drone: str) -> None:
        name = f"{self._root}/{topic(kind, drone)}"
        self._publishers[kind, drone] = self.ros.create_publisher(ros_type(kind), name, qos(kind))

    def publish(self, message: Message, drone: str) -> None:
        self._publishers[type(message), drone].publish(to_ros(message))

    def subscribe(self, kind: type[M], drone: str, receive: Callable[[M], None]) -> None:
        def convert(message: Message) -> None:
            if message.mission // MISSIONS == self.graph:
                receive(from_ros(kind, message))

        name = f"{self._root}/{topic(kind, drone)}"
        self.ros.create_subscription(ros_type(kind), name, convert, qos(kind))

    def log(self, text: str) -> None:
        self.ros.get_logger().info(text)

    def spin(self, until: Callable[[], object] = lambda: False) -> None:
        """Say that this node is ready, and serve it."""
        path = f"{self.drone}/{self.name}".lstrip("/")
        ready = self.ros.create_publisher(String, f"{self._root}/{READY}", QOS)
        ready.publish(String(data=f"{self.graph} {path}"))
        executor = SingleThreadedExecutor()
        executor.add_node(self.ros)
        while rclpy.ok() and not until():
            executor.spin_once()


def run(name: str, serve: Callable[[GraphNode], None]) -> None:
    keep_freed_memory()
    try:
        rclpy.init()
        serve(GraphNode(name))
    except KeyboardInterrupt:
        pass
    except (InputError, VehicleError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        if rclpy.ok():  # after a signal, whichever call was under way raises
            raise
    finally:
        rclpy.try_shutdown()
