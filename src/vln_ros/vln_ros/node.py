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
from vln_core.processes import die_with_parent
from vln_ros.convert import from_ros, ros_type, to_ros
from vln_ros.topics import QOS, READY, topic

C = TypeVar("C", bound=Config)
M = TypeVar("M", bound=Message)
_NOT_SETTINGS = {"graph", "use_sim_time", "start_type_description_service"}


class GraphNode:
    def __init__(self, name: str) -> None:
        self.name = name
        self.ros = Node(name, automatically_declare_parameters_from_overrides=True)
        self._given = {n: p.value for n, p in self.ros.get_parameters_by_prefix("").items()}
        # The launcher's mark. It keeps two graphs apart even on the same topics.
        self.graph = str(self._given.get("graph", ""))
        self._publishers: dict[type[Message], Publisher] = {}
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

    def advertise(self, *kinds: type[Message]) -> None:
        for kind in kinds:
            self._publishers[kind] = self.ros.create_publisher(ros_type(kind), topic(kind), QOS)

    def publish(self, message: Message) -> None:
        self._publishers[type(message)].publish(to_ros(message))

    def subscribe(self, kind: type[M], receive: Callable[[M], None]) -> None:
        def convert(message: Message) -> None:
            if message.mission.startswith(self.graph):
                receive(from_ros(kind, message))

        self.ros.create_subscription(ros_type(kind), topic(kind), convert, QOS)

    def log(self, text: str) -> None:
        self.ros.get_logger().info(text)

    def spin(self, until: Callable[[], object] = lambda: False) -> None:
        """Say that this node is ready, and serve it."""
        self.ros.create_publisher(String, READY, QOS).publish(String(data=self.graph + self.name))
        executor = SingleThreadedExecutor()
        executor.add_node(self.ros)
        while rclpy.ok() and not until():
            executor.spin_once()


def run(name: str, serve: Callable[[GraphNode], None]) -> None:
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
