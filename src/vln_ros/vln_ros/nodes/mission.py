"""The mission node: serves the Navigate action, one mission at a time."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from vln_core.dispatch import Addressed, Dispatch
from vln_core.messages import Abort, Outcome, Progress, Start
from vln_core.mission import Ending, Mission
from vln_core.safety_messages import Mode, Status
from vln_msgs.action import Navigate
from vln_ros.classes import to_ros
from vln_ros.names import NAVIGATE
from vln_ros.node import MISSIONS, GraphNode, run
from vln_ros.settings import MissionSettings

LOST = 10.0  # seconds without a supervisor's status after which its drone's mission is a fault
WORTH_TELLING = Mode.SHADOW, Mode.HOLDING, Mode.LANDING, Mode.LATCHED


@dataclass
class Flying:
    dispatch: Dispatch
    report: Callable[[Progress], object] = id
    own: bool = False  # it is the `instruction` parameter's
    done: Future = field(default_factory=Future)


class MissionServer:
    def __init__(self, node: GraphNode) -> None:
        self._node, self._settings = node, node.settings(MissionSettings)
        self._numbers = itertools.count(int(time.time()) % 2**31)  # drones may outlive this node
        self._flying: Flying | None = None
        self._outcome: Outcome | None = None  # of the `instruction` parameter's mission
        self._statuses: dict[str, tuple[float, str]] = {}
        # Callbacks run in this order, and the last step comes together with the outcome.
        node.subscribe(Progress, self._settings.drones[0], self._on_progress)
        for drone in self._settings.drones:
            node.subscribe(Status, drone, partial(self._on_status, drone))
            node.advertise(Start, drone)
            node.advertise(Abort, drone)
            node.subscribe(Outcome, drone, partial(self._on_outcome, drone))
        node.await_ready(self._settings.nodes, self._on_ready)
        node.ros.create_timer(1.0, self._miss_the_lost)

    def serve(self) -> None:
        self._node.spin(until=lambda: self._outcome, actions=True)
        if self._outcome:
            self._outcome.raise_for_failure()

    def _on_ready(self) -> None:
        if self._settings.instruction:
            self._flying = self._prepare(self._settings.instruction)
            self._flying.own = True
            self._flying.report = lambda progress: self._node.log(str(progress))
            self._send(self._flying.dispatch.start())
        if self._settings.stay or not self._settings.instruction:
            ActionServer(
                self._node.ros, Navigate, NAVIGATE, self._execute, goal_callback=self._on_goal,
                handle_accepted_callback=self._on_accepted, cancel_callback=self._on_cancel,
            )  # fmt: skip
            domain = self._node.ros.context.get_domain_id()
            self._node.log(f"ready for missions, in ROS domain {domain}; {self._settings.greeting}")

    def _prepare(self, instruction: str, permit: int = 0) -> Flying:
        mission = Mission(self._node.graph * MISSIONS + next(self._numbers), instruction, permit)
        return Flying(Dispatch(mission, self._settings.drones))

    def _send(self, messages: Addressed) -> None:
        for drone, message in messages:
            self._node.publish(message, drone)

    def _on_goal(self, _: Any) -> GoalResponse:
        return GoalResponse.REJECT if self._flying else GoalResponse.ACCEPT

    def _on_accepted(self, goal: Any) -> None:
        """It comes before any other goal, but not at all if the acceptance could not be sent."""
        self._flying = self._prepare(goal.request.instruction, goal.request.permit)
        goal.execute()

    def _on_cancel(self, _: Any) -> CancelResponse:
        if self._flying:
            self._send(self._flying.dispatch.abort(Ending.CANCELLED))
        return CancelResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        flying = self._flying
        assert flying
        flying.report = lambda step: goal.publish_feedback(Navigate.Feedback(progress=to_ros(step)))
        flying.done = Future(executor=self._node.ros.executor)
        self._send(flying.dispatch.start())
        outcome: Outcome = await flying.done
        if outcome.ending is Ending.STOPPED:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Navigate.Result(outcome=to_ros(outcome))

    def _on_progress(self, progress: Progress) -> None:
        if self._flying and progress.mission == self._flying.dispatch.mission.id:
            self._flying.report(progress)

    def _on_status(self, drone: str, status: Status) -> None:
        text = f"{drone} {status}".strip()
        if status.mode in WORTH_TELLING and text != self._statuses.get(drone, (0, ""))[1]:
            self._node.log(text)
        self._statuses[drone] = time.monotonic(), text

    def _miss_the_lost(self) -> None:
        for drone, (heard, _) in self._statuses.items():
            if self._flying and time.monotonic() - heard > LOST:
                detail = f"nothing from the {drone + ' ' * bool(drone)}supervisor for {LOST:g} s"
                mission = self._flying.dispatch.mission.id
                self._on_outcome(drone, Outcome(mission, Ending.FAULT, detail, [], [], 0))

    def _on_outcome(self, drone: str, outcome: Outcome) -> None:
        flying = self._flying
        if not flying or outcome.mission != flying.dispatch.mission.id:
            return
        self._send(flying.dispatch.ended(drone, outcome))
        if result := flying.dispatch.outcome:
            self._flying = None
            flying.done.set_result(result)
            if flying.own:
                self._outcome = None if self._settings.stay else result
                self._node.log(str(result))


def main() -> None:
    run("mission", lambda node: MissionServer(node).serve())


if __name__ == "__main__":
    main()
