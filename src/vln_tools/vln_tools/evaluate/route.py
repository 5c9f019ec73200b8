"""Evaluating LightVLN, and its baselines, on route episodes."""

from collections.abc import Sequence
from itertools import count

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from lightvln_node.graph import Hil
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_core.graph import Graph
from vln_core.local import LocalRunner
from vln_core.messages import Outcome
from vln_core.mission import Mission
from vln_core.policy import Policy
from vln_core.view import View
from vln_sim.expert import Expert
from vln_sim.town import town, town_of
from vln_sim.vehicle import SimVehicle
from vln_tools.evaluate.agents import Blind, Oracle, Scripted
from vln_tools.evaluate.trial import Flyer, Trial, check_instructions
from vln_vehicle.airsim.vehicle import AirSimSettings

UNUSED_VIEW = View(width=16, height=16)  # for agents that never look


def check(trial: Trial, episodes: Sequence[Episode]) -> None:
    settings = Hil.embedded(trial.arguments)
    if trial.agent == "bearing" or trial.link_loss or trial.link_delay:
        raise InputError("the bearing agent and the link belong to `vln eval aeroduo`")
    if trial.agent == "model":
        check_instructions(episodes, LightVLNCheckpoint.for_flight(settings.checkpoint).encode)


def build(trial: Trial) -> Flyer:
    settings, sees = Hil.embedded(trial.arguments), trial.agent == "model"
    camera = View.of(settings.resolution) if sees else UNUSED_VIEW
    vehicle = SimVehicle(town(0), Pose(0, 0, 100, 0), camera)
    oracle, view, numbers = Oracle(vehicle), UNUSED_VIEW, count(1)
    policy: Policy = oracle if trial.agent == "expert" else Scripted(trial.agent)
    if sees:
        view = LightVLNCheckpoint(settings.checkpoint).config.view
        policy = settings.part(PolicySettings).load()
    if trial.control == "blind":
        policy = Blind(policy)
    given = {"camera": vehicle, "vehicle": vehicle, "policy": policy}
    runner = LocalRunner(Graph(settings.loop(AirSimSettings(), view)), given)

    def fly(episode: Episode, instruction: str) -> Outcome:
        vehicle.place(town_of(episode.scene), episode.start)
        if trial.agent == "expert":
            oracle.expert = Expert.of(vehicle.scene, episode)
        return runner.fly(Mission(next(numbers), instruction))

    return fly
