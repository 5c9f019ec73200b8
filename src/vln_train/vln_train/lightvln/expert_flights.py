"""Flights to imitate: a dataset's labels, or those that the towns' expert gives."""

from collections.abc import Iterator

from pydantic import BaseModel

from vln_core.actions import STOP
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.mission import MAX_STEPS
from vln_sim.expert import Expert
from vln_sim.scenes import scene_of
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import Labelled


class Entry(BaseModel):
    episode: Labelled
    legs: list[int] = []  # each step's, in a town


def demonstrate(episode: Episode) -> Entry:
    expert, pose = Expert.of(scene_of(episode), episode), episode.start
    actions, legs = [], []
    for _ in range(MAX_STEPS):
        action = expert.advise(pose)
        actions.append(action.id)
        legs.append(expert.leg)
        if action is STOP:
            return Entry(episode=Labelled(**episode.model_dump(), actions=actions), legs=legs)
        expert.follow(pose, action)
        pose = action.apply(pose)
    raise InputError(f"the expert does not finish episode {episode.id} in {MAX_STEPS} steps")


def labelled(dataset: Dataset) -> Iterator[Entry]:
    for episode in dataset.episodes():
        assert isinstance(episode, Labelled)
        if episode.flaw:
            raise dataset.fault(episode.id, episode.flaw)
        yield Entry(episode=episode)
