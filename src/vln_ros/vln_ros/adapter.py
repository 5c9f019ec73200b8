"""Makes any component a ROS node."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from vln_core.component import Component, Host
from vln_core.messages import Abort, Message, Start
from vln_core.mission import Ending
from vln_core.safety_messages import Mode, Status
from vln_ros.node import GraphNode, run

_LEVELS = {Mode.HOLDING: DiagnosticStatus.WARN, Mode.LATCHED: DiagnosticStatus.ERROR}


def run_component(
    name: str, kind: type[Component], connect: Callable[[Any], Any] = lambda _: None
) -> None:
    """`connect` opens the vehicle that the settings name, for a component that has one."""

    def serve(node: GraphNode) -> None:
        with ExitStack() as stack:
            settings = node.settings(kind.Settings)
            if vehicle := connect(settings):
                stack.enter_context(closing(vehicle))
            _host(node, stack.enter_context(closing(kind(settings, vehicle))))

    run(name, serve)


def _host(node: GraphNode, component: Component) -> None:
    host, health = Host(component), node.health

    def step(message: Message | None = None) -> None:
        began = time.monotonic()
        if isinstance(message, Start):
            health.report(DiagnosticStatus.OK, "running")
        for output in host.step(began, message):
            node.publish(output, node.drone)
            if isinstance(output, Status):
                health.report(_LEVELS.get(output.mode, DiagnosticStatus.OK), str(output))
            elif isinstance(output, Abort) and output.ending is Ending.FAULT:
                health.report(DiagnosticStatus.ERROR, output.detail)
        health.stepped(time.monotonic() - began)

    def tick() -> None:
        health.tick(1 / component.rate)
        step()

    for output in (Abort,) + component.outputs:
        node.advertise(output, node.drone)
    for source in (Start,) + component.inputs:
        node.subscribe(source, node.drone, step)
    if component.rate:
        node.ros.create_timer(1 / component.rate, tick)
    node.spin()
