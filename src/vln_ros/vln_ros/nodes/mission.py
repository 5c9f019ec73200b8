"""The mission node: serves the Navigate action, one mission at a time."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future
from std_msgs.msg import String

from vln_core.messages import Abort, Outcome, Progress, Start
from vln_core.mission import Ending
from vln_msgs.action import Navigate
from vln_ros.convert import to_ros
from vln_ros.node import GraphNode, run
from vln_ros.settings import MissionSettings
from vln_ros.topics import NAVIGATE, QOS, READY


@dataclass
class Flying:
    mission: str
    report: Callable[[Progress], None]
    done: Future = field(default_factory=Future)


class MissionServer:
    def __init__(self, node: GraphNode) -> None:
        self._node, self._settings = node, node.settings(MissionSettings)
        self._awaited = {node.graph + name for name in self._settings.nodes}
        self._numbers = itertools.count(1)
        self._flying: Flying | None = None
        self._outcome: Outcome | None = None  # of the `instruction` parameter's mission
        node.advertise(Start, Abort)
        node.subscribe(Progress, self._on_progress)
        node.subscribe(Outcome, self._on_outcome)
        node.ros.create_subscription(String, READY, self._on_ready, QOS)

    def serve(self) -> None:
        self._node.spin(until=lambda: self._outcome)
        if self._outcome:
            self._outcome.raise_for_failure()

    def _on_ready(self, message: String) -> None:
        if message.data not in self._awaited:
            return
        self._awaited.remove(message.data)
        if self._awaited:
            return
        if self._settings.instruction:
            self._flying = self._prepare(lambda progress: self._node.log(str(progress)))
            self._node.publish(Start(self._flying.mission, self._settings.instruction))
        else:
            ActionServer(
                self._node.ros, Navigate, NAVIGATE, self._execute,
                goal_callback=self._on_goal, cancel_callback=self._on_cancel,
            )  # fmt: skip
            self._node.log("ready for missions; send one with `vln fly`")

    def _prepare(self, report: Callable[[Progress], None]) -> Flying:
        return Flying(f"{self._node.graph}{next(self._numbers)}", report)

    def _on_goal(self, _: Any) -> GoalResponse:
        if self._flying:
            return GoalResponse.REJECT
        self._flying = self._prepare(lambda _: None)  # taken now, before a second goal can arrive
        return GoalResponse.ACCEPT

    def _on_cancel(self, _: Any) -> CancelResponse:
        if self._flying:
            self._node.publish(Abort(self._flying.mission, Ending.CANCELLED, ""))
        return CancelResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        flying = self._flying
        assert flying
        flying.report = lambda step: goal.publish_feedback(Navigate.Feedback(progress=to_ros(step)))
        flying.done = Future(executor=self._node.ros.executor)
        self._node.publish(Start(flying.mission, goal.request.instruction))
        outcome: Outcome = await flying.done
        if outcome.ending is Ending.STOPPED:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Navigate.Result(outcome=to_ros(outcome))

    def _on_progress(self, progress: Progress) -> None:
        if self._flying and progress.mission == self._flying.mission:
            self._flying.report(progress)

    def _on_outcome(self, outcome: Outcome) -> None:
        if self._flying and outcome.mission == self._flying.mission:
            flying, self._flying = self._flying, None
            flying.done.set_result(outcome)
            if self._settings.instruction:
                self._outcome = outcome
                self._node.log(str(outcome))


def main() -> None:
    run("mission", lambda node: MissionServer(node).serve())


if __name__ == "__main__":
    main()
