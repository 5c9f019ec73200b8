"""Velocity policies: ours, the public NavRL checkpoint, and flying straight."""

from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from pydantic import PositiveInt
from safetensors.numpy import load_file

from aeroduo_low import rays
from vln_core.checkpoint import CARD, WEIGHTS, Checkpoint, read_weights
from vln_core.config import Config
from vln_core.frames import Floats, Matrix

NAVRL_SUFFIX = ".pt"


class VelocityPolicy(Protocol):
    def __call__(self, points: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Matrix:
        """The next velocity. Points and the goal are relative to the drone."""


class NavigatorConfig(Config):
    hidden: tuple[PositiveInt, ...] = (192, 96)

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """Each layer's inputs and outputs."""
        return list(pairwise([rays.OBSERVATION, *self.hidden, 3]))


def mlp(config: NavigatorConfig) -> Any:
    from torch import nn

    pairs = [(nn.Linear(*sizes), nn.ReLU()) for sizes in config.sizes]
    model: Any = nn.Sequential(*[layer for pair in pairs for layer in pair][:-1])
    model.config = config
    return model


class NavigatorCheckpoint(Checkpoint[NavigatorConfig]):
    NAME, CONFIG, FILES = "navigator", NavigatorConfig, (CARD, WEIGHTS)
    NANO = Path(__file__).parent / "weights" / "navigator"
    FINAL_STAGES = ("ppo",)

    def build(self) -> Any:
        return mlp(self.config)


class Learned:
    """The paper's MLP. It is so small that numpy runs it faster than torch would."""

    def __init__(self, checkpoint: NavigatorCheckpoint) -> None:
        shapes: dict[str, tuple[int, ...]] = {}
        for n, (inputs, outputs) in enumerate(checkpoint.config.sizes):  # as `mlp` names them
            shapes |= {f"{2 * n}.weight": (outputs, inputs), f"{2 * n}.bias": (outputs,)}
        stored = read_weights(checkpoint.folder, shapes, load_file)
        arrays = [stored[name].astype(np.float32) for name in shapes]
        self._layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def __call__(self, points: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Matrix:
        x = rays.observe(rays.cast(points, goal, rays.REACH), goal, velocity, limit)
        for weight, bias in self._layers[:-1]:
            x = np.maximum(weight @ x + bias, 0)
        weight, bias = self._layers[-1]
        return rays.steer((weight @ x + bias).clip(-1, 1), goal, limit)


def straight(points: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Matrix:
    return rays.straight(goal, limit)


def weights_of(name: str) -> Path:
    theirs = name.endswith(NAVRL_SUFFIX)
    return Path(name).expanduser() if theirs else NavigatorCheckpoint(name).folder / WEIGHTS


def load(name: str) -> VelocityPolicy:
    if name.endswith(NAVRL_SUFFIX):
        from aeroduo_low.navrl import NavRL

        return NavRL(Path(name).expanduser())
    return Learned(NavigatorCheckpoint.for_flight(name))
