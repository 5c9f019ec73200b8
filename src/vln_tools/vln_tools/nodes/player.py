"""The player: the clock, and all that the live nodes heard from others, out of a bag."""

import heapq
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from builtin_interfaces.msg import Time
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from vln_core.messages import (
    Abort,
    Cloud,
    Frame,
    Motion,
    Outcome,
    Photo,
    Progress,
    Start,
    State,
)
from vln_core.mission import Ending
from vln_core.safety_messages import Obstacles, Operate, Pulse
from vln_core.search_messages import Request, Waypoints
from vln_ros.node import GraphNode, run
from vln_tools.replay.graph import PAUSE, PlayerSettings
from vln_tools.replay.log import Log, Said, Step
from vln_vehicle.safety.monitor import VIDEO

FROM_VEHICLES = State, Frame, Motion, Photo, Cloud, Obstacles
FROM_OUTSIDE = Start, Abort, Operate, Pulse, Request, Waypoints  # no step in the bag may give these
HURRY = 5.0  # the rate before `start`
TICK = 0.01  # recorded seconds between two readings of the clock
PATIENCE = 10.0  # seconds for a live decision, after which that mission is taken to have diverged
LATEST = 10.0  # seconds by which a step may stand too late in the bag


class Player:
    def __init__(self, node: GraphNode) -> None:
        self._node, self._settings = node, node.settings(PlayerSettings)
        self._clock = node.ros.create_publisher(Clock, "/clock", 1)
        self._paused, self._time, self._due = False, -math.inf, 0.0
        self._decided: set[tuple[int, int]] = set()
        self._over: set[int] = set()
        self._ended: set[tuple[str, int]] = set()  # each drone's missions, in the bag
        node.ros.create_service(Trigger, PAUSE, self._toggle)
        self._played: dict[str, int] = {}  # the time of each topic's last
        self._drones = {path.rpartition("/")[0] for path in self._settings.nodes}
        for drone in {*self._drones, ""}:
            for kind in FROM_VEHICLES + FROM_OUTSIDE:
                node.advertise(kind, drone)
            node.subscribe(Progress, drone, self._on_progress)
            node.subscribe(Outcome, drone, self._on_outcome)

    def play(self) -> None:
        node, settings, log = self._node, self._settings, Log(Path(self._settings.bag))
        ready: list[bool] = []
        node.await_ready(settings.nodes, lambda: ready.append(True))
        node.start()
        self._wait(lambda: ready)
        node.log(f"playing {settings.bag}, in ROS domain {node.ros.context.get_domain_id()}")
        for seconds, step in _as_they_began(log):
            self._reach(seconds, step.now)
            self._play(step)
        self._wait(bool, 0.5)
        node.log("\n".join([*(f"gap: {each}" for each in log.bag.damage), "the bag has ended"]))

    def _play(self, step: Step) -> None:
        said, nodes = step.consumed, self._settings.nodes
        if step.node not in nodes:
            for each in step.produced:
                self._send(each)
            return
        if said and said.kind in FROM_OUTSIDE and not self._is_heard_anyway(said):
            self._send(said)
        for each in step.produced:
            self._played[each.entry.topic] = each.entry.time
            if each.kind is Progress and each.message.confidence:
                self._await_decision(each.message)
            elif each.kind is Outcome:
                self._ended.add((each.drone, each.message.mission))

    def _is_heard_anyway(self, said: Said) -> bool:
        """Whether it has been played already, or a live node says it."""
        if said.kind is Pulse:
            return bool(said.message.source == VIDEO)  # a node's own stands once for many
        played = said.entry.time <= self._played.get(said.entry.topic, 0)
        return played or (said.kind.on_link and len(self._drones) > 1)

    def _reach(self, seconds: float, now: float) -> None:
        """Wait until it is time for that point in the bag."""
        settings, early = self._settings, seconds < self._settings.start
        if not early and settings.paused:
            self._settings = settings.model_copy(update={"paused": False})
            self._toggle(None, Trigger.Response())
        if now < self._time + TICK:
            return
        gap = (now - self._time) / (max(HURRY, settings.rate) if early else settings.rate)
        present = time.monotonic()
        self._due = max(self._due + gap, present - 0.1) if gap < math.inf else present
        self._wait(bool, self._due - present)
        self._wait(lambda: not self._paused)
        self._time = now
        self._clock.publish(Clock(clock=Time(sec=int(now), nanosec=int(now % 1 * 1e9))))

    def _send(self, said: Said) -> None:
        message, self._played[said.entry.topic] = said.message, said.entry.time
        if isinstance(message, Start | Operate) and self._settings.instruction:
            message = replace(message, instruction=self._settings.instruction)
        if isinstance(message, Abort) and (said.drone, message.mission) in self._ended:
            # It echoes the recorded ending, which live nodes that are still flying did not reach.
            message = Abort(message.mission, Ending.CANCELLED, "the recorded flight ends here")
        self._node.publish(message, said.drone)

    def _await_decision(self, recorded: Progress) -> None:
        """Lock-step was recorded at the recording computer's pace, which this one may not keep."""

        mission, decision = recorded.mission, (recorded.mission, recorded.step)
        if not self._wait(lambda: mission in self._over or decision in self._decided, PATIENCE):
            self._over.add(recorded.mission)

    def _wait(self, done: Callable[[], object], seconds: float = math.inf) -> bool:
        deadline = time.monotonic() + seconds
        self._node.executor.spin_once(0)
        while not done() and (left := deadline - time.monotonic()) > 0:
            self._node.executor.spin_once(min(left, 0.1))
        return bool(done())

    def _toggle(self, _: Any, reply: Any) -> Any:
        self._paused = not self._paused
        reply.success, reply.message = True, "paused" if self._paused else "playing"
        self._node.log(reply.message)
        return reply

    def _on_progress(self, progress: Progress) -> None:
        self._decided.add((progress.mission, progress.step))
        self._node.log(str(progress))

    def _on_outcome(self, outcome: Outcome) -> None:
        self._over.add(outcome.mission)
        self._node.log(str(outcome))


def _as_they_began(log: Log) -> Iterator[tuple[float, Step]]:
    """A busy node's steps reach the recorder after those that they caused."""
    waiting: list[tuple[float, float, Step]] = []
    for seconds, step in log:
        if isinstance(step, Step):
            heapq.heappush(waiting, (step.now, seconds, step))
            while waiting[0][0] < step.now - LATEST:
                yield heapq.heappop(waiting)[1:]
    yield from (each[1:] for each in sorted(waiting))


def main() -> None:
    run("player", lambda node: Player(node).play())


if __name__ == "__main__":
    main()
