"""Evaluating LightVLN, and its baselines, on route episodes."""

from collections.abc import Sequence

from lightvln_node.decider import PolicySettings
from lightvln_node.graph import Hil
from lightvln_node.stepper import Stepper
from vln_core.episode import Episode
from vln_core.errors import InputError
from vln_core.messages import Outcome
from vln_core.policy import Policy
from vln_core.view import View
from vln_sim.expert import Expert
from vln_tools.evaluate.agents import Blind, Oracle, Scripted
from vln_tools.evaluate.batch import Batch
from vln_tools.evaluate.hangar import Hangar, Listener
from vln_tools.evaluate.squadron import Squadron
from vln_tools.evaluate.trial import Flyer, Trial, check_instructions
from vln_train.datasets.dataset import Dataset
from vln_train.datasets.layout import Labelled

TOGETHER = 10


def check(trial: Trial, episodes: Sequence[Episode], dataset: Dataset) -> list[str]:
    """Refuse what cannot be flown. Gives the digests of the weights that will fly."""
    settings, layout = Hil.embedded(trial.arguments), dataset.layout
    if trial.agent == "bearing" or trial.link_loss or trial.link_delay:
        raise InputError("the bearing agent and the link belong to `vln eval aeroduo`")
    if layout.protocol and (idle := trial.arguments.keys() - PolicySettings.model_fields.keys()):
        raise InputError(f"{min(idle)}:= has no effect on {layout.name}, which sets its own rules")
    for episode in episodes if trial.agent == "expert" else ():
        if isinstance(episode, Labelled) and episode.flaw:
            raise dataset.fault(episode.id, episode.flaw)
    if trial.agent != "model":
        return []
    if not (checkpoint := settings.policy().opened()):
        if layout.protocol:
            raise InputError(
                f"a plugin flies only our own episodes; for {layout.name}, see `vln score`"
            )
        return [settings.checkpoint]
    if layout.protocol and (space := checkpoint.config.action_space) != layout.action_space:
        raise InputError(
            f"the checkpoint has {space}'s actions; fine-tune it on {layout.name} first"
        )
    check_instructions(episodes, checkpoint.encode)
    return [checkpoint.digest]


def together(trial: Trial) -> int:
    """A model without towers spends its time on calls, which a batch shares."""
    settings = Hil.embedded(trial.arguments)
    checkpoint = trial.agent == "model" and settings.vehicle == "sim" and settings.policy().opened()
    return TOGETHER if checkpoint and not checkpoint.config.towers else 1


def build(trial: Trial) -> Flyer:
    settings, oracle = Hil.embedded(trial.arguments), Oracle()
    policy: Policy = oracle if trial.agent == "expert" else Scripted(trial.agent)
    if trial.agent == "model":
        policy = settings.policy().load()
        settings = _without_unseen_rows(settings, settings.policy().view())
    else:  # it never looks
        settings = settings.model_copy(update={"resolution": "32x32"})
    if isinstance(policy, Stepper) and settings.vehicle == "sim":
        return Squadron(settings, Batch(policy, trial.control == "blind")).fly
    hangar = Hangar(settings, {"policy": Blind(policy) if trial.control == "blind" else policy})

    def fly(episode: Episode, instruction: str, hear: Listener) -> Outcome:
        hangar.place(episode)
        if trial.agent == "expert":
            oracle.vehicle = hangar.world.drones["drone"]
            oracle.expert = Expert.of(oracle.vehicle.scene, episode)
        return hangar.fly(instruction, hear)

    return lambda sorties: [fly(*each) for each in sorties]


def _without_unseen_rows(settings: Hil, view: View) -> Hil:
    """A teleported camera is always level with the view, so what is cropped need not be drawn."""
    if settings.vehicle != "sim":
        return settings
    camera = View.of(settings.resolution)
    rows = view.rows_used(camera.height, camera.width)
    return settings.model_copy(update={"resolution": f"{camera.width}x{rows}"})
