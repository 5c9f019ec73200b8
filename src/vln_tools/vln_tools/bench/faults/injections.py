"""The faults that a flight can be dealt. Each starts one, and says what that demands."""

import math
from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from vln_core.safety_messages import Operate
from vln_sim.stand_ins.dji import DjiStandIn
from vln_sim.stand_ins.stand_in import Failure, Fault, StandIn
from vln_tools.bench.faults.judge import Demand
from vln_tools.evaluate.hangar import Hangar
from vln_vehicle.wrappers.psdk import VIDEO

Injection = Callable[[Random], Demand]
ALL: tuple[Failure, ...] = "drop", "freeze", "late", "empty", "nan"
STATUS = "position_fused", "control_mode", "flight_status", "display_mode", "rc_connection_status"
DJI_TOPICS: dict[str, tuple[Failure, ...]] = {
    **dict.fromkeys(["attitude", "velocity_ground_fused", "rtk_position"], ALL),
    **dict.fromkeys([VIDEO, "relative_obstacle_info"], ALL),
    # These say the same thing for minutes on end, so a repeat is no fault.
    **dict.fromkeys([*STATUS, "gimbal_angles"], ("drop", "late")),
    "rc": ("drop", "late", "empty", "nan"),
}
FOR_GOOD = Demand(math.inf)


def injections(hangar: Hangar, stand_in: StandIn) -> list[dict[str, Injection]]:
    """By name, in groups that are equally likely."""
    nodes = hangar.runner.graph.nodes
    [guards] = [node.settings.guards for node in nodes if node.name == "ranger"]
    topics = DJI_TOPICS if isinstance(stand_in, DjiStandIn) else {"odometry": ALL, "video": ALL}
    topics = topics | {sensor: ALL for sensor in guards if sensor != "distances"}
    sensors: dict[str, Injection] = {
        f"{kind} {topic}": partial(_sensor, hangar, stand_in, topic, kind)
        for topic, kinds in topics.items()
        for kind in kinds
    }
    graph: dict[str, Injection] = {
        f"frozen {n.name}": partial(_freeze, hangar, n.path) for n in nodes
    }
    graph |= {"stop": partial(_stop, hangar), "clock jump": partial(_clock_jump, stand_in)}
    aircraft = [_aircraft(stand_in)] if isinstance(stand_in, DjiStandIn) else []
    return [sensors, sensors, graph | {"none": lambda _: Demand()}, *aircraft]


def _sensor(hangar: Hangar, stand_in: StandIn, topic: str, kind: Failure, random: Random) -> Demand:
    seconds, delay = random.uniform(1.5, 3.5), random.uniform(0.8, 1.2)
    stand_in.faults[topic] = Fault(kind, stand_in.clock(), delay)
    hangar.runner.after(seconds, stand_in.faults.clear)
    # DJI's distances have no stamp, so lateness shows only as the gap with which it begins.
    unstamped = kind == "late" and topic == "relative_obstacle_info"
    return Demand(delay if unstamped else seconds, once_moving=kind == "freeze")


def _freeze(hangar: Hangar, path: str, random: Random) -> Demand:
    """A frozen mission node is also what a drone sees of a lost radio."""
    seconds = random.uniform(0.8, 4)
    hangar.runner.frozen.add(path)
    hangar.runner.after(seconds, hangar.runner.frozen.clear)
    return Demand(seconds)


def _stop(hangar: Hangar, _: Random) -> Demand:
    hangar.runner.send(hangar.runner.graph.drones[0], Operate(0, "stop"))
    return FOR_GOOD


def _clock_jump(stand_in: StandIn, random: Random) -> Demand:
    stand_in.epoch += random.choice([-1, 1]) * 10 ** random.uniform(-1, 4)
    return Demand()


def _aircraft(aircraft: DjiStandIn) -> dict[str, Injection]:
    def setting(demand: Demand, take_over: bool = False, **values: object) -> Injection:
        def inject(_: Random) -> Demand:
            vars(aircraft).update(values)
            if take_over:
                aircraft.take_over(aircraft.switch)
            return demand

        return inject

    def gnss(least: float, most: float, demand: Demand, drifts: bool = False) -> Injection:
        def inject(random: Random) -> Demand:
            way, since = np.array([random.gauss(0, 1) for _ in "xyz"]), aircraft.clock()
            error = way / np.linalg.norm(way) * random.uniform(least, most)
            aircraft.gnss_error = lambda time: tuple(
                error * (time >= since) * (time - since) ** drifts
            )
            return demand

        return inject

    pilot = Demand(math.inf, hands_off=True)
    return {
        "mode switch": setting(pilot, take_over=True, switch=0),
        "pause button": setting(pilot, take_over=True),
        "remote controller lost": setting(pilot, take_over=True, connected=False),
        "stick": setting(pilot, sticks=[0.0, 3000.0, 0.0, 0.0]),
        "battery": setting(FOR_GOOD, battery=0.2),
        "positioning unhealthy": setting(FOR_GOOD, healthy=False),
        "RTK lost": setting(FOR_GOOD, rtk=16),
        "position jump": gnss(2, 30, FOR_GOOD),
        "small position jump": gnss(0.3, 1.5, Demand()),
        "position drift": gnss(0.3, 2, Demand(), drifts=True),
    }
