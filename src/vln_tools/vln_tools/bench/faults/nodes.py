"""Each node of the real graph, frozen or killed while its drone is under way."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vln_core.errors import NodeError, VehicleError
from vln_tools.bench.faults.flights import FAST, Verdict
from vln_tools.bench.faults.judge import Demand, Judge
from vln_tools.output import note
from vln_tools.private_graph import ATTEMPTS, permit_for
from vln_tools.rehearsal import Rehearsal, rehearse
from vln_vehicle.rig import Rig
from vln_vehicle.safety.limits import GONE

FROZEN, WATCHED = 1.0, 3.0  # seconds: a short freeze, and after a kill or a long one
CRITICAL = "driver", "supervisor"  # the survivor of these must give authority back


def verdicts(system: Rig, short: bool = False) -> Iterator[Verdict]:
    paths = ["mission", *(node.path for node in system.nodes())]
    critical = [path for path in paths if path.endswith(CRITICAL)]
    waiting = list(paths)
    while waiting:  # one flight serves until its mission ends
        with _flying(system) as (rehearsal, flight):
            while waiting and (verdict := _strike(rehearsal, flight, waiting[0], "frozen", FROZEN)):
                del waiting[0]
                yield verdict
    lasting = [(path, "killed") for path in (critical if short else paths)]
    lasting += [(path, "frozen") for path in critical if not short]
    for path, how in lasting:
        yield _lasting(system, path, how)


def _lasting(system: Rig, path: str, how: str) -> Verdict:
    for _ in range(ATTEMPTS):
        with _flying(system) as (rehearsal, flight):
            if verdict := _strike(rehearsal, flight, path, how, WATCHED):
                return verdict
        note(f"a mission ended before {path} could be {how}: {flight.ending}")
    raise VehicleError(f"the drone never got under way before {path} was to be {how}")


class _Flight(threading.Thread):
    def __init__(self, rehearsal: Rehearsal, permit: int) -> None:
        super().__init__()
        self._rehearsal, self._permit, self.ending = rehearsal, permit, ""

    def run(self) -> None:
        rehearsal = self._rehearsal
        try:
            outcome = rehearsal.client.fly(rehearsal.episode.instruction, permit=self._permit)
            self.ending = str(outcome)
        except (NodeError, VehicleError) as error:
            self.ending = str(error)
            rehearsal.launcher.stop()  # as `vln launch` does when a node ends


@contextmanager
def _flying(system: Rig) -> Iterator[tuple[Rehearsal, _Flight]]:
    with rehearse(system) as rehearsal:
        permit = permit_for(system, rehearsal.client, rehearsal.episode.instruction)
        flight = _Flight(rehearsal, permit)
        flight.start()
        try:
            yield rehearsal, flight
        finally:
            with suppress(ProcessLookupError):
                rehearsal.launcher.stop()
            flight.join()


def _strike(
    rehearsal: Rehearsal, flight: _Flight, path: str, how: str, seconds: float
) -> Verdict | None:
    """None if the mission ends first."""
    [(node, process)] = [pair for pair in rehearsal.launcher.processes if pair[0].path == path]
    drone = node.drone or next(iter(rehearsal.world.stand_ins))
    stand_in, nodes = rehearsal.world.stand_ins[drone], rehearsal.graph.nodes
    [limits] = [
        n.settings.limits for n in nodes if n.name == "supervisor" and n.drone in (drone, "")
    ]
    while min(math.hypot(*stand_in.drone.own), math.hypot(*stand_in.drone.command.velocity)) < FAST:
        if not flight.is_alive():
            return None
        time.sleep(0.02)
    judge = Judge(stand_in, limits)
    judge.allowed = True
    with rehearsal.turn:
        judge.watch()
        judge.expect(Demand(seconds))
        process.send_signal(signal.SIGKILL if how == "killed" else signal.SIGSTOP)
        rehearsal.watchers = [judge.watch]
    time.sleep(seconds)
    rehearsal.watchers = []
    if seconds > GONE and getattr(stand_in, "authority", False):
        judge.violations.add("authority kept")
    process.send_signal(signal.SIGCONT)
    return Verdict(f"{how} {path} for {seconds:g} s", judge.violations, judge.reaction, 0.0)
