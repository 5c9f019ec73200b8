"""A system's whole graph in this process, with its simulated vehicles and their stand-ins."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from vln_core.bus import LocalBus
from vln_core.episode import Episode
from vln_core.errors import InputError, VehicleError
from vln_core.frames import Point
from vln_core.graph import Graph, Node
from vln_core.local import LocalRunner
from vln_core.messages import Frame, Message, Outcome
from vln_core.mission import Ending, Mission
from vln_core.safety_messages import Operate, Status
from vln_sim.scene import Scene
from vln_sim.scenes import scene_of
from vln_sim.world import World
from vln_vehicle.connect import open_vehicle, probe
from vln_vehicle.rig import Rig
from vln_vehicle.safety.courses import TRACK_SPACING
from vln_vehicle.safety.supervisor import Supervisor

WARM_UP = 5.0  # seconds within which a wrapper's topics arrive and their rates become known
Listener = Callable[[float, str, Message], None]  # of the time, the drone and its message


class Hangar:
    def __init__(
        self, system: Rig, models: Mapping[str, object] = {},
        rewire: Callable[[list[Node]], list[Node]] = list,
    ) -> None:  # fmt: skip
        """`rewire` may replace nodes, as a baseline does."""
        nodes = rewire(system.nodes())
        self.system, self.settings = system, system.simulator(nodes, 0)
        drones = tuple(drone for drone in system.vehicles() if any(n.drone == drone for n in nodes))
        self.runner = LocalRunner(Graph([*nodes, system.mission(nodes)], drones=drones), models)
        self._numbers = count(1)

    def place(
        self, episode: Episode, adapt: Callable[[Any], object] = id, scene: Scene | None = None
    ) -> None:
        """Power everything on at an episode's start. `adapt` is shown each node's vehicle."""
        runner, self.bus = self.runner, LocalBus()
        runner.clock.now = 0.0
        scene = scene or scene_of(episode)
        self.world = World(self.settings, scene, episode, runner.clock, self.bus)
        self.vehicles: dict[str, Any] = {}
        for node in runner.graph.nodes:
            if node.component and (link := getattr(node.settings, "link", None)):
                direct = link.kind == "airsim" and node.component is not Supervisor
                self.vehicles[node.path] = (
                    self.world.drones[node.drone or "drone"] if direct
                    else open_vehicle(node.component, link, lambda _: self.bus)
                )  # fmt: skip
        for vehicle in {id(each): each for each in self.vehicles.values() if each}.values():
            adapt(vehicle)
        runner.power_on(self.vehicles)
        for stand_in in self.world.stand_ins.values():
            stand_in.tick()
            runner.every(1 / stand_in.rate, stand_in.tick)
        wrapped = [n for n in runner.graph.nodes if hasattr(self.vehicles.get(n.path), "feeds")]
        while wrapped:
            deque(runner.run(0.25), maxlen=0)
            wrapped = [node for node in wrapped if not self._works(node)]

    def _works(self, node: Node) -> bool:
        assert node.component
        try:
            probe(node.component, node.settings, self.vehicles[node.path], self.runner.clock.now)
        except VehicleError:
            if self.runner.clock.now > WARM_UP:
                raise
            return False
        return True

    def tell(self, verb: str, instruction: str = "", take_off: bool = False) -> int:
        """As an operator would. Gives the word's number, or raises if a supervisor refuses."""
        word = Operate(0, verb, next(self._numbers), instruction, take_off)
        for drone in self.runner.graph.drones:
            self.runner.send(drone, word)
        for _, message in list(self.runner.run(0)):
            if isinstance(message, Status) and message.answered == word.number and message.refusal:
                raise InputError(f"cannot {verb}: {message.refusal}")
        return word.number

    def messages(self, instruction: str) -> Iterator[tuple[str, Message]]:
        permit = self.tell("enable", instruction, True) if self.system.needs_enabling else 0
        return self.runner.messages(Mission(next(self._numbers), instruction, permit))

    def fly(self, instruction: str, hear: Listener = lambda *_: None) -> Outcome:
        [outcome] = deque(self.flight(instruction, hear), maxlen=1)
        assert isinstance(outcome, Outcome)
        return outcome

    def flight(self, instruction: str, hear: Listener) -> Iterator[Frame | Outcome]:
        """Pauses at each frame for the policy, and ends with the outcome."""
        drones, path = list(self.world.drones.values()), list[Point]()
        for drone, message in self.messages(instruction):
            if drone in self.runner.graph.drones:
                hear(self.runner.clock.now, drone, message)
            if not path or math.dist(path[-1], drones[0].pose.position) > TRACK_SPACING:
                path.append(drones[0].pose.position)
            if type(message) is Frame:
                yield message
        assert isinstance(message, Outcome)
        if self.world.stand_ins:  # the graph only estimates, so take the simulator's word
            touched = any(getattr(each, "contacts", 0) for each in drones)
            ending = Ending.COLLISION if touched else message.ending
            message = replace(message, ending=ending, path=[*path, drones[0].pose.position])
        yield message
