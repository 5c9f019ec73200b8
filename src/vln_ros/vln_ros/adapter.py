"""Makes any component a ROS node."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from vln_core.component import Component, Host
from vln_core.messages import Abort, Message, Start
from vln_core.mission import Ending
from vln_core.safety_messages import Mode, Status
from vln_ros.journal import Entry
from vln_ros.node import GraphNode, manifest, run

_LEVELS = {Mode.HOLDING: DiagnosticStatus.WARN, Mode.LATCHED: DiagnosticStatus.ERROR}
Connect = Callable[[Any], Any]  # opens the vehicle that a component's settings name, if any


def run_component(name: str, kind: type[Component], connect: Connect = lambda _: None) -> None:
    def serve(node: GraphNode) -> None:
        with hosting(node, kind, connect):
            node.spin()

    run(name, serve)


@contextmanager
def hosting(node: GraphNode, kind: type[Component], connect: Connect) -> Iterator[None]:
    with ExitStack() as stack:
        settings = node.settings(kind.Settings)
        if vehicle := connect(settings):
            stack.enter_context(closing(vehicle))
        component = stack.enter_context(closing(kind(settings, vehicle)))
        facts = {"settings": settings.model_dump(), "provenance": component.provenance}
        node.journal.note(manifest(node.path, **facts))
        _wire(node, component)
        yield


def _wire(node: GraphNode, component: Component) -> None:
    host, health = Host(component), node.health
    turn = threading.Lock()  # in a container, two threads step the supervisor

    def step(message: Message | None = None, consumed: Entry | None = None) -> None:
        with turn:
            take_step(message, consumed)

    def take_step(message: Message | None, consumed: Entry | None) -> None:
        began, now, produced = time.perf_counter(), node.now(), []
        if isinstance(message, Start):
            health.report(DiagnosticStatus.OK, "running")
        outputs, at = host.step(now, message), time.monotonic()
        for output in outputs:
            produced.append(node.send(output, node.drone))
            if isinstance(output, Status):
                health.report(_LEVELS.get(output.mode, DiagnosticStatus.OK), str(output))
            elif isinstance(output, Abort) and output.ending is Ending.FAULT:
                health.report(DiagnosticStatus.ERROR, output.detail)
        health.stepped(seconds := time.perf_counter() - began)
        if not component.senses:
            node.journal.step(at, now, seconds, consumed, produced)
        elif produced:
            node.journal.step(at, now, seconds, None, produced)

    def tick() -> None:
        health.tick(1 / component.rate)
        step()

    for output in (Abort,) + component.outputs:
        node.advertise(output, node.drone)
    for source in (Start,) + component.inputs:
        node.receive(source, node.drone, step)
    if component.rate:
        node.ros.create_timer(1 / component.rate, tick)
