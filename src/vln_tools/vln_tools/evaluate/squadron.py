"""Teleported flights in lock-step, each in its own graph, with one batch as their policy nodes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from lightvln_node.decider import Decider, answer
from lightvln_node.graph import Hil
from vln_core.graph import Node
from vln_core.messages import Frame, Outcome
from vln_tools.evaluate.batch import Batch, Question
from vln_tools.evaluate.hangar import Hangar
from vln_tools.evaluate.trial import Sortie


class Squadron:
    def __init__(self, settings: Hil, batch: Batch) -> None:
        self._batch, self._hangar = batch, cache(lambda _: Hangar(settings, rewire=_without_policy))

    def fly(self, sorties: Sequence[Sortie]) -> list[Outcome]:
        flights = []
        for number, (episode, instruction, hear) in enumerate(sorties):
            self._hangar(number).place(episode)
            flights.append(self._hangar(number).flight(instruction, hear))
        latest = list(map(next, flights))
        while frames := {n: each for n, each in enumerate(latest) if isinstance(each, Frame)}:
            asked = [Question(flights[n], sorties[n].instruction, frames[n].image) for n in frames]
            for number, decided in zip(frames, self._batch.decide(asked), strict=True):
                self._hangar(number).runner.send("", answer(frames[number], *decided))
                latest[number] = next(flights[number])
        return [each for each in latest if isinstance(each, Outcome)]


def _without_policy(nodes: list[Node]) -> list[Node]:
    return [replace(node, component=None) if node.component is Decider else node for node in nodes]
