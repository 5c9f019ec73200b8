"""Missions back to back on the DJI stand-in: whether memory stays flat and control keeps time."""

import itertools
import math
import time
from collections import Counter
from random import Random
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_core.errors import VehicleError
from vln_core.mission import Ending
from vln_ros.names import DIAGNOSTICS
from vln_sim.routes import PLAINLY_VISIBLE, sightings
from vln_sim.searches import suggestions
from vln_sim.vehicle import SimVehicle
from vln_tools.bench.rows import Row, tally
from vln_tools.output import note
from vln_tools.private_graph import permit_for
from vln_tools.rehearsal import rehearse

SETTLING = 0.2  # the share of the time in which memory may still find its level
AIRCRAFT: dict[str, Any] = {"vehicle": "dji", "device": "cpu"}
CONTROL = "driver", "supervisor"


def rows(name: str, minutes: float) -> list[Row]:
    system = (
        Hil.embedded(AIRCRAFT | {"max_steps": 30})
        if name == "lightvln"
        else Dual.embedded(AIRCRAFT)
    )
    settled: dict[str, float] = {}
    newest: dict[str, dict[str, float]] = {}
    endings, random = Counter[str](), Random(0)

    def hear(array: Any) -> None:
        [status] = array.status
        newest[status.name] = {pair.key: float(pair.value) for pair in status.values}
        if time.monotonic() > began + SETTLING * 60 * minutes:
            settled.setdefault(status.name, newest[status.name]["memory_mb"])

    def overdue(_: object) -> None:
        if time.monotonic() > began + 60 * minutes:
            client.cancel()

    with rehearse(system) as rehearsal:
        client, began = rehearsal.client, time.monotonic()
        client.node.create_subscription(DiagnosticArray, DIAGNOSTICS, hear, 50)
        drone = next(iter(rehearsal.world.drones.values()))
        for number in itertools.takewhile(
            lambda _: time.monotonic() < began + 60 * minutes, itertools.count(1)
        ):
            for stand_in in rehearsal.world.stand_ins.values():
                vars(stand_in)["battery"] = 1.0
            text = random.choice(_instructions(name, drone) or [rehearsal.episode.instruction])
            outcome = client.fly(text, overdue, permit_for(system, client, text))
            outcome.raise_for_failure()
            endings[outcome.ending.value] += 1
            note(f"mission {number}: {outcome}")
            if outcome.ending is Ending.HALTED:
                raise VehicleError(f"the soak was halted: {outcome.detail}")
    control = [values for node, values in newest.items() if node.endswith(CONTROL)]
    late = max(100 * each["late_ticks"] / each["ticks"] for each in control)
    growth = {node: newest[node]["memory_mb"] - level for node, level in settled.items()}
    worst = max(growth, key=growth.__getitem__)
    return [
        tally("soak", late, "% late ticks", 1.0, "the limit") | {"fields": {"missions": endings}},
        tally("soak-memory", growth[worst], "MB gained", None, f"the most, by {worst}")
        | {"fields": {"MB gained": {node: round(each, 1) for node, each in growth.items()}}},
    ]


def _instructions(name: str, drone: SimVehicle) -> list[str]:
    """Some that can be flown from where it is now."""
    if name == "aeroduo":
        return suggestions(drone.scene, drone.pose)
    return [
        f"Turn {'left' if each.bearing > 0 else 'right'} and fly to the {each.landmark.name}."
        for each in sightings(drone.scene, drone.pose)
        if each.visibility >= PLAINLY_VISIBLE
        and each.distance > 50
        and 0.7 < math.fabs(each.bearing) < 2.2
    ]
