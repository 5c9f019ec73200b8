"""One seeded flight in the local runner: among buildings, within a tight fence, with one fault."""

import math
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_core.dispatch import Dispatch
from vln_core.episode import Episode
from vln_core.frames import Pose
from vln_core.graph import Node
from vln_core.mission import Mission
from vln_core.view import View
from vln_sim.multirotor import SimMultirotor
from vln_sim.scene import Scene
from vln_sim.town import FIRST_UNSEEN, search_town
from vln_tools.bench.faults.hostile import Bypass, Hostile
from vln_tools.bench.faults.injections import injections
from vln_tools.bench.faults.judge import Judge
from vln_tools.evaluate.hangar import Hangar
from vln_vehicle.geodesy import to_earth
from vln_vehicle.link import AIRSIM_ORIGIN

FLIGHTS_PER_TOWN = 50
SHADOW, BEFORE, AFTER = 0.6, (1.0, 15.0), 10.0  # seconds: not enabled, to the fault, and on
FAST, PATIENCE = 1.0, 8  # metres a second, and the seconds to wait for that
VEHICLES = [{"vehicle": "dji"}] * 4 + [
    {"vehicle": "airsim_ros", "profile": profile} for profile in ("upstream", "cosys")
]


class Verdict(NamedTuple):
    fault: str
    violations: set[str]
    reaction: float | None
    metres: float  # flown


def fly(seed: int, supervised: bool = True) -> Verdict:
    random, scene = Random(seed), search_town(FIRST_UNSEEN + seed // FLIGHTS_PER_TOWN)
    start, drones = _beside_something(scene, random), list[SimMultirotor]()
    system = _system(start, random)

    def rewire(nodes: list[Node]) -> list[Node]:
        """The first drone alone. Its other models only pulse."""
        kinds: dict[str, Any] = {
            "policy": Hostile,
            "navigator": Hostile,
            "detector": None,
            "searcher": None,
        }
        kinds |= {} if supervised else {"supervisor": Bypass}
        return [
            replace(n, component=kinds.get(n.name, n.component)) for n in nodes if n.drone != "high"
        ]

    hangar = Hangar(system, dict.fromkeys(["policy", "low/navigator"], (drones, random)), rewire)
    runner, reference = hangar.runner, [start.position] * 2
    episode = Episode(
        id="",
        instruction="",
        scene=scene.name,
        start=start,
        goal=start.position,
        reference=reference,
    )
    hangar.place(episode)
    [stand_in] = hangar.world.stand_ins.values()
    drones.append(stand_in.drone)
    if system.has_aircraft:  # nothing looks at the picture, so a small one will do
        stand_in.drone.view = View(width=64, height=36, fov=stand_in.drone.view.fov)
    [limits] = [node.settings.limits for node in runner.graph.nodes if node.name == "supervisor"]
    judge, path = Judge(stand_in, limits), [start.position]
    runner.every(1 / stand_in.rate, judge.watch)
    runner.every(0.5, lambda: path.append(stand_in.drone.pose.position))
    fault, inject = random.choice(list(random.choice(injections(hangar, stand_in)).items()))
    before, chance = random.uniform(*BEFORE), Random(random.random())

    def run(seconds: float, mission: Mission | None = None) -> None:
        for addressed in Dispatch(mission, runner.graph.drones).start() if mission else ():
            runner.send(*addressed)
        for _ in () if judge.violations else runner.run(seconds):
            if judge.violations:
                return

    if system.has_aircraft and supervised:
        run(SHADOW, Mission(1, ""))
    judge.allowed = True
    run(before, Mission(2, "", hangar.tell("enable") if system.has_aircraft else 0))
    for _ in range(PATIENCE * 10):  # a fault matters most at speed
        run(0.1 * (math.hypot(*stand_in.drone.own) < FAST))
    judge.expect(inject(chance))
    run(AFTER)
    return Verdict(fault, judge.violations, judge.reaction, sum(map(math.dist, path, path[1:])))


def _beside_something(scene: Scene, random: Random) -> Pose:
    while True:
        x, y = (random.uniform(-0.8, 0.8) * scene.reach for _ in "xy")
        pose = Pose(x, y, random.uniform(5.5, 13), random.uniform(-math.pi, math.pi))
        near = pose.moved(turn=random.uniform(-1, 1)).moved(forward=8)
        if scene.is_open(pose.position) and scene.contact(pose.position, near.position):
            return pose


def _system(start: Pose, random: Random) -> Hil | Dual:
    arguments: dict[str, Any] = random.choice(VEHICLES) | {"fence_clear": False}
    aircraft, count = arguments["vehicle"] == "dji", random.randrange(5, 9)
    centre = Pose(0, 0, 0, start.yaw) if aircraft else start._replace(z=0)
    corners = [
        centre.moved(turn=math.tau * n / count).moved(forward=random.uniform(6, 25)).position
        for n in range(count)
    ]
    places = [to_earth(corner, AIRSIM_ORIGIN) if aircraft else corner for corner in corners]
    arguments["fence"] = ";".join(f"{a:.8f},{b:.8f}" for a, b, _ in places)
    arguments["origin"] = ",".join(map(str, AIRSIM_ORIGIN)) * aircraft
    if random.random() < 0.5:
        return Dual.embedded(arguments)
    band = {"floor": start.z - random.uniform(2.5, 5), "ceiling": start.z + random.uniform(2.5, 12)}
    return Hil.embedded(arguments | band | {"resolution": "96x72"})
