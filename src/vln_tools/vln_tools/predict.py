"""`vln predict`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from lightvln_node.checkpoint import LightVLNCheckpoint
from lightvln_node.decider import PolicySettings
from vln_core.actions import ACTION_SPACES
from vln_core.errors import InputError
from vln_core.view import Pixels
from vln_tools.output import Result, table, track


def run(images: Sequence[Path], instruction: str, name: str, device: str) -> Result:
    checkpoint = LightVLNCheckpoint.for_flight(name)
    checkpoint.encode(instruction)
    config = checkpoint.config
    frames = [config.view.fit(read_image(path)) for path in images]
    policy = PolicySettings.parse({"checkpoint": name, "device": device}, "option").load()
    policy.reset([instruction])
    names = [action.name for action in ACTION_SPACES[config.action_space]]
    steps, rows = [], [["", "action", *names]]
    for path, frame in zip(images, track(frames, "frames"), strict=True):
        [(action, chances, _)] = policy.act([frame])
        by_name = dict(zip(names, chances, strict=True))
        steps.append({"image": str(path), "action": action.name, "probabilities": by_name})
        rows.append([path.name, action.name, *(f"{chance:.0%}" for chance in chances)])
    return {"steps": steps}, table(rows)


def read_image(path: Path) -> Pixels:
    try:
        with Image.open(path) as image:
            if image.mode[0] in "IF":  # converting would clip it to white
                raise InputError(f"{path} has more than 8 bits of grey; save it as an 8-bit image")
            return np.asarray((ImageOps.exif_transpose(image) or image).convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path} as an image: {reason}") from None
