"""Flying HaL-13k's searches in AirSim. The dual graph runs here, and steps each paused simulator.

The drones are never told where the target is. Their detections are noted, and the official protocol
decides afterwards where it would have stopped them.
"""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from aeroduo.graph import DRONES, Dual
from vln_core.episode import Episode
from vln_core.errors import VehicleError
from vln_core.flight import Flight
from vln_core.frames import Point, Pose
from vln_core.messages import Motion, Outcome
from vln_core.mission import Ending, Velocity
from vln_core.search_messages import Detection
from vln_tools.evaluate import search
from vln_tools.evaluate.hangar import Hangar
from vln_tools.evaluate.simulators import Fleet
from vln_tools.evaluate.trial import Heard, Teller, Trial
from vln_train.datasets.hal13k import Sought
from vln_vehicle.airsim.multirotor import AirSimMultirotor
from vln_vehicle.link import Link
from vln_vehicle.safety.courses import TRACK_SPACING
from vln_vehicle.safety.supervisor import Supervisor

TICK = 0.1  # seconds
TARGET = "vln_target"


class Flights:
    def __init__(self, trial: Trial, fleet: Fleet) -> None:
        self._trial, self._fleet, self._teller = trial, fleet, Teller(trial)
        self._idle: list[Hangar] = []  # each holds its models

    def fly(
        self,
        episodes: Sequence[Episode],
        instructions: Mapping[str, str],
        done: Callable[[Flight], None],
    ) -> None:
        def work(link: Link, episode: Episode) -> Generator[Any, Any, None]:
            assert isinstance(episode, Sought)
            with ExitStack() as stack:
                hangar = self._hangar(search.released(self._trial, episode.scene))
                stack.callback(self._idle.append, hangar)
                low, lift = _set_up(hangar, link, episode, self._trial, stack)
                done(
                    (yield from self._flight(hangar, low, lift, episode, instructions[episode.id]))
                )

        self._fleet.rounds(episodes, work, lambda asked: asked)

    def _hangar(self, settings: Dual) -> Hangar:
        try:
            hangar = self._idle.pop()
        except IndexError:
            return search.hangar(self._trial, settings)
        return hangar if hangar.system == settings else search.hangar(self._trial, settings)

    def _flight(
        self, hangar: Hangar, low: AirSimMultirotor, lift: float, episode: Sought, instruction: str
    ) -> Generator[None, Any, Flight]:
        def unlifted(pose: Pose) -> Point:
            return pose.shifted(0, 0, -lift).position

        runner, path, heard = hangar.runner, [episode.start.position], Heard()
        detections, here = list[tuple[int, float]](), path[0]
        runner.radio = search.radio(self._trial, episode)
        runner.every(TICK, lambda: low.rpc.call("simContinueForTime", TICK))
        for drone, message in hangar.messages(instruction):
            if drone and self._teller.wants(message):
                heard.append((runner.clock.now, drone, message))
            if drone == "low" and isinstance(message, Motion):
                here = unlifted(message.pose)
                path += [here] * (math.dist(path[-1], here) > TRACK_SPACING)
                yield
            elif isinstance(message, Detection):
                detections.append((len(path), runner.clock.now))
                path.append(here)
        assert isinstance(message, Outcome)
        if message.ending is Ending.FAULT:
            raise VehicleError(message.detail)
        message.raise_for_failure()
        flight = Flight.of(episode, replace(message, path=[*path, here]))
        flight.detections = detections
        return self._teller.told(flight, instruction, heard)


def _set_up(
    hangar: Hangar, link: Link, episode: Sought, trial: Trial, stack: ExitStack
) -> tuple[AirSimMultirotor, float]:
    """The low drone, hovering at the start, and the metres by which that lifts the world."""
    settings, nodes, drones = hangar.system, hangar.runner.graph.nodes, {}
    assert isinstance(settings, Dual)
    for node in nodes:
        if node.name == "driver":
            where = link.model_dump(include={"host", "port", "timeout"})
            drone = AirSimMultirotor(node.settings.link.model_copy(update=where))
            drones[node.drone] = stack.enter_context(closing(drone))
    low, lift = drones[DRONES[0]], settings.low_altitude - episode.start.z
    low.rpc.call("simPause", False)
    low.rpc.call("reset")
    low.spawn(TARGET, episode.asset, episode.goal, episode.rotation, episode.scale)
    low.rpc.call("simPause", True)
    altitudes = dict(zip(DRONES, (settings.low_altitude, settings.high_altitude), strict=True))
    for name, drone in drones.items():
        drone.lift_world(lift)
        if trial.control == "blind":
            search.blindfold(drone)
        for _ in range(2):  # the first time, it drops while its rotors spin up
            drone.put(episode.start._replace(z=altitudes[name]))
            drone.send(Velocity((0.0, 0.0, 0.0)))
            drone.rpc.call("simContinueForTime", 3 * TICK)
        drone.state(0)  # which forgets any contact so far
    hangar.runner.clock.now = 0.0
    linked = (n for n in nodes if hasattr(n.settings, "link") and n.component is not Supervisor)
    hangar.runner.power_on({node.path: drones[node.drone] for node in linked})
    return low, lift
