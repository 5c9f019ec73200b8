"""Flying OpenFly's or AerialVLN's routes in AirSim, with all simulators' frames in one batch.

As in their own evaluators the camera is teleported, through walls too. The first contact is noted,
so one flight gives both the official score and the strict one.
"""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from lightvln_node.graph import Hil
from vln_core.actions import ACTION_SPACES, STOP, Action
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.flight import Flight
from vln_core.frames import Pose
from vln_core.messages import Frame, Outcome, Proposal, State
from vln_core.mission import Ending
from vln_core.policy import Decision
from vln_core.view import Pixels
from vln_tools.evaluate.agents import script
from vln_tools.evaluate.simulators import Fleet
from vln_tools.evaluate.trial import Heard, Teller, Trial
from vln_train.datasets import aerialvln
from vln_train.datasets.layout import AERIALVLN, Labelled
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.studio import Studio
from vln_vehicle.link import Link


class _Question(NamedTuple):
    flight: object  # the same for each step of one attempt
    instruction: str
    frame: Pixels


class Flights:
    def __init__(self, trial: Trial, fleet: Fleet) -> None:
        self._trial, self._fleet, self._teller = trial, fleet, Teller(trial)
        settings = Hil.from_arguments(trial.arguments).policy()
        self._policy = settings.stepper() if trial.agent == "model" else None
        self._batch: list[object] = []

    def fly(
        self,
        episodes: Sequence[Episode],
        instructions: Mapping[str, str],
        done: Callable[[Flight], None],
    ) -> None:
        def work(link: Link, episode: Episode) -> Generator[Any, Any, None]:
            assert isinstance(episode, Labelled)
            with closing(Studio(link, self._fleet.layout.aspect)) as studio:
                done((yield from self._flight(studio, episode, instructions[episode.id])))

        self._fleet.rounds(episodes, work, self._decide)

    def _decide(self, asked: list[_Question]) -> list[tuple[Decision | None, float]]:
        if not self._policy:
            return [(None, 0.0)] * len(asked)
        if (flights := [each.flight for each in asked]) != self._batch:
            rows = [self._batch.index(each) if each in self._batch else None for each in flights]
            self._policy.reset([each.instruction for each in asked], rows)
            self._batch = flights
        began = time.perf_counter()
        decisions = self._policy.act([each.frame for each in asked])
        if not np.isfinite([decision.probabilities for decision in decisions]).all():
            raise InputError("the model's output is not finite")
        return [(decision, time.perf_counter() - began) for decision in decisions]

    def _flight(
        self, studio: Studio, episode: Labelled, instruction: str
    ) -> Generator[_Question, Any, Flight]:
        layout, pose, contact, ending = self._fleet.layout, episode.start, None, Ending.STEP_LIMIT
        path, actions, heard, scripted = (
            [pose.position],
            list[int](),
            Heard(),
            self._script(episode),
        )
        token = object()
        for step in range(layout.max_steps + 1):
            frame, crowded = self._look(studio, episode, pose)
            if crowded or step == layout.max_steps:
                ending = Ending.COLLISION if crowded else ending
                break
            decision, seconds = yield _Question(token, instruction, frame)
            decision = decision or Decision(next(scripted, STOP))
            said = (
                State(0, step, pose, False),
                Frame(0, step, pose, frame),
                Proposal(0, step, decision, None, seconds),
            )
            heard += [(time.monotonic(), "", message) for message in said] * self._teller.listens
            actions.append(decision.action.id)
            if decision.action == STOP:
                ending = decision.ending
                break
            pose = decision.action.apply(pose)
            if contact is None and studio.move(pose, episode.pitch):
                contact = step
            path.append(pose.position)
        outcome = Outcome(0, ending, "", actions, path, 0)
        flight = Flight.of(episode, outcome)
        flight.contact = contact
        return self._teller.told(flight, instruction, [*heard, (time.monotonic(), "", outcome)])

    def _script(self, episode: Labelled) -> Iterator[Action]:
        layout = self._fleet.layout
        if self._trial.agent == "expert":
            return (layout.actions[action] for action in episode.actions)
        return script(self._trial.agent, episode.instruction, ACTION_SPACES[layout.action_space])

    def _look(self, studio: Studio, episode: Labelled, pose: Pose) -> tuple[Pixels, bool]:
        """The policy's frame, and whether AerialVLN's evaluator would call it a collision."""
        kinds = [
            wire.DEPTH_VIS
            if episode.scene in aerialvln.VISUALISED_DEPTH
            else wire.DEPTH_PERSPECTIVE
        ]
        image, *depths = studio.look(
            pose, episode.pitch, *kinds * (self._fleet.layout is AERIALVLN)
        )
        metres = [d[..., 1] * (wire.DEPTH_VIS_RANGE / 255) if d.ndim == 3 else d for d in depths]
        crowded = any((each < aerialvln.NEAR).mean() > aerialvln.CROWDED for each in metres)
        frame = self._policy.view.fit(image) if self._policy else image
        return (np.zeros_like(frame) if self._trial.control == "blind" else frame), crowded
