"""`vln predict`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from vln_core.actions import ACTION_SPACES
from vln_core.errors import InputError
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
            policy = settings.load()
            policy.reset([instruction])
        [(action, chances, *_)] = policy.act([config.view.fit(frame)])
        by_name = dict(zip(names, chances, strict=True))
        steps.append({"image": name, "action": action.name, "probabilities": by_name})
        rows.append([Path(name).name, action.name, *(f"{chance:.0%}" for chance in chances)])
    return {"steps": steps}, table(rows)


def read_image(file: Path | IO[bytes], name: object = None) -> Pixels:
    name = name or file
    try:
        with Image.open(file) as image:
            if image.mode[0] in "IF":  # converting would clip it to white
                raise InputError(f"{name} has more than 8 bits of grey; save it as an 8-bit image")
            return np.asarray((ImageOps.exif_transpose(image) or image).convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name} as an image: {reason}") from None
