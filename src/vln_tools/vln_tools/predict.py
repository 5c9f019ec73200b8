"""`vln predict`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from vln_core.actions import ACTION_SPACES
from vln_core.images import read_image
from vln_core.view import Pixels
from vln_tools.output import Result, table, track


def run(images: Sequence[Path], instruction: str, name: str, device: str) -> Result:
    settings = PolicySettings.parse({"checkpoint": name, "device": device}, "option")
    return over(((str(path), read_image(path)) for path in images), instruction, settings)


def over(
    frames: Iterable[tuple[str, Pixels]], instruction: str, settings: PolicySettings
) -> Result:
    """One flight's named frames, oldest first."""
    checkpoint = LightVLNCheckpoint.for_flight(settings.checkpoint)
    checkpoint.encode(instruction)
    config, policy = checkpoint.config, None
    names = [action.name for action in ACTION_SPACES[config.action_space]]
    steps, rows = [], [["", "action", *names]]
    for name, frame in track(frames, "frames"):
        if not policy:  # only now, so that a bad first frame is refused at once
            policy = settings.stepper()
            policy.reset([instruction])
        [(action, chances, *_)] = policy.act([config.view.fit(frame)])
        by_name = dict(zip(names, chances, strict=True))
        steps.append({"image": name, "action": action.name, "probabilities": by_name})
        rows.append([Path(name).name, action.name, *(f"{chance:.0%}" for chance in chances)])
    return {"steps": steps}, table(rows)
