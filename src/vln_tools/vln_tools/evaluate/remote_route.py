"""Flying OpenFly's or AerialVLN's routes in AirSim, with all simulators' frames in one batch.

As in their own evaluators the camera is teleported, through walls too. The first contact is noted,
so one flight gives both the official score and the strict one.
"""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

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
from vln_tools.evaluate.batch import Batch, Question
from vln_tools.evaluate.simulators import Fleet
from vln_tools.evaluate.trial import Heard, Teller, Trial
from vln_train.datasets import aerialvln
from vln_train.datasets.layout import AERIALVLN, Labelled
from vln_vehicle.airsim import wire
from vln_vehicle.airsim.studio import Studio
from vln_vehicle.link import Link


class Flights:
    def __init__(self, trial: Trial, fleet: Fleet) -> None:
        self._trial, self._fleet, self._teller = trial, fleet, Teller(trial)
        settings = Hil.from_arguments(trial.arguments).policy()
        blind = trial.control == "blind"
        self._batch = Batch(settings.stepper(), blind) if trial.agent == "model" else None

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

    def _decide(self, asked: list[Question]) -> list[tuple[Decision | None, float]]:
        if not self._batch:
            return [(None, 0.0)] * len(asked)
        answers = self._batch.decide(asked)
        if not np.isfinite([decision.probabilities for decision, _ in answers]).all():
            raise InputError("the model's output is not finite")
        return [*answers]

    def _flight(
        self, studio: Studio, episode: Labelled, instruction: str
    ) -> Generator[Question, Any, Flight]:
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
            decision, seconds = yield Question(token, instruction, frame)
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
        return (self._batch.view.fit(image) if self._batch else image), crowded
