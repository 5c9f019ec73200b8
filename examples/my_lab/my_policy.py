"""A policy with no model: it flies to the last colour that the instruction names."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from vln_core.actions import FORWARD_6, LEFT, RIGHT, STOP, Action
from vln_core.errors import InputError
from vln_core.language import words
from vln_core.policy import Decision
from vln_core.view import Pixels, View

HUES = {"red": 0, "orange": 20, "yellow": 38, "green": 92, "blue": 160, "purple": 195}  # of 256


class Colours:
    view = View(width=128, height=64, crop=True)

    def reset(self, instructions: Sequence[str]) -> None:
        named = [[HUES[word] for word in words(text) if word in HUES] for text in instructions]
        if not all(named):
            raise InputError(f"name one of {', '.join(HUES)}")
        self._hues = [hues[-1] for hues in named]

    def act(self, frames: Sequence[Pixels]) -> list[Decision]:
        return list(map(Decision, map(_towards, frames, self._hues)))


def _towards(frame: Pixels, wanted: int) -> Action:
    hue, saturation, _ = np.array(Image.fromarray(frame).convert("HSV"), int).transpose(2, 0, 1)
    matches = (abs((hue - wanted + 128) % 256 - 128) < 7) & (saturation > 150)
    if matches.mean() > 0.08:
        return STOP
    across = matches.sum(axis=0).argmax() / frame.shape[1]  # with no match, it turns left
    return LEFT if across < 0.33 else RIGHT if across > 0.67 else FORWARD_6
