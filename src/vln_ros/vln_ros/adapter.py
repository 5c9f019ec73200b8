"""Makes any component a ROS node."""

import time
from contextlib import closing

from vln_core.component import Component, Host
from vln_core.messages import Abort, Message, Start
from vln_ros.node import GraphNode, run


def run_component(name: str, kind: type[Component]) -> None:
    def serve(node: GraphNode) -> None:
        with closing(kind(node.settings(kind.Settings))) as component:
            host = Host(component)

            def step(message: Message | None = None) -> None:
                for output in host.step(time.monotonic(), message):
                    node.publish(output, node.drone)

            node.advertise(Abort, node.drone)
            for output in kind.outputs:
                node.advertise(output, node.drone)
            node.subscribe(Start, node.drone, step)
            for source in kind.inputs:
                node.subscribe(source, node.drone, step)
            if component.rate:
                node.ros.create_timer(1 / component.rate, step)
            node.spin()

    run(name, serve)
