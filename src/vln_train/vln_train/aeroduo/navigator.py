"""The navigator's training: Stable-Baselines3's PPO in a batch of obstacle fields."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from gymnasium import spaces
from numba import njit
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, PositiveInt
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from aeroduo_low import rays
from aeroduo_low.policies import NavigatorCheckpoint, NavigatorConfig, mlp
from vln_core.errors import InputError
from vln_core.frames import Floats, Matrix
from vln_sim import fields
from vln_sim.dynamics import respond
from vln_sim.fields import ARRIVED, DT, PATIENCE
from vln_sim.scene import DRONE_RADIUS
from vln_train.loop import SCRATCH, resume, save
from vln_train.recipe import Recipe, Stage
from vln_train.run import Lesson, Run

FLYING, ARRIVAL, CRASH, TIMEOUT = range(4)
ROLLOUT = 64  # steps of each field per update


class PpoStage(Stage):
    name: Literal["ppo"]
    steps: PositiveInt
    batch: int = Field(default=256, gt=1)
    """Fields flown at once."""
    rate: PositiveFloat = 1e-3


class NavigatorRecipe(Recipe):
    stages: Sequence[PpoStage] = Field(min_length=1)


@njit(cache=True, nogil=True)
def reward(ranges: Floats, goal: Matrix, before: Matrix, velocity: Matrix, limit: float) -> float:
    """NavRL's terms, which the paper uses: progress, clearance, smoothness and height."""
    progress = (velocity * goal).sum() / max(math.sqrt((goal**2).sum()), 1e-6) / limit
    near = ranges[:, 1]
    clearance = 0.1 * np.log(near / rays.REACH).mean() - max(1.6 - near.min(), 0) ** 2
    roughness = math.sqrt(((velocity - before) ** 2).sum())
    straying = max(abs(goal[2]) - 1.5, 0)
    return 0.1 * (progress + clearance - 0.2 * roughness - 0.1 * straying - 0.1)


@njit(cache=True, nogil=True)
def _advance(
    obstacles: Matrix, states: Matrix, limits: Matrix, actions: Floats
) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """`states` holds each drone's position, velocity and goal, and is updated."""
    seen = np.empty((len(states), rays.OBSERVATION), np.float32)
    rewards, endings = np.empty(len(states), np.float32), np.zeros(len(states), np.int64)
    for n in range(len(states)):
        position, before, goal = states[n, 0].copy(), states[n, 1].copy(), states[n, 2]
        states[n, 1] = respond(before, rays.steer(actions[n], goal - position, limits[n]), DT)
        states[n, 0] += (before + states[n, 1]) / 2 * DT
        offset = goal - states[n, 0]
        ranges = rays.cast(fields.scan(obstacles[n], states[n, 0]), offset, rays.REACH)
        seen[n] = rays.observe(ranges, offset, states[n, 1], limits[n])
        rewards[n] = reward(ranges, offset, before, states[n, 1], limits[n])
        if fields.collides(obstacles[n], position, states[n, 0], DRONE_RADIUS):
            endings[n], rewards[n] = CRASH, -4.0
        elif math.sqrt((offset**2).sum()) < ARRIVED:
            endings[n], rewards[n] = ARRIVAL, 3.0
    return seen, rewards, endings


class Fields(VecEnv):
    def __init__(self, count: int) -> None:
        self._obstacles, self._states = np.zeros((count, fields.MOST, 6)), np.zeros((count, 3, 3))
        self._limits, self._time_left = np.ones(count), np.zeros(count)
        self.random = np.random.default_rng(0)
        self.endings: list[int] = []
        seen = spaces.Box(-np.inf, np.inf, (rays.OBSERVATION,))
        super().__init__(count, seen, spaces.Box(-1, 1, (3,)))

    def reset(self) -> Floats:
        return np.stack([self._restart(n) for n in range(self.num_envs)])

    def step_async(self, actions: Floats) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, NDArray[np.bool_], list[dict[str, Any]]]:
        seen, rewards, endings = _advance(
            self._obstacles, self._states, self._limits, self._actions
        )
        self._time_left -= DT
        endings[(self._time_left < 0) & (endings == FLYING)] = TIMEOUT
        notes: list[dict[str, Any]] = [{}] * self.num_envs
        for n in endings.nonzero()[0]:
            cut_short = endings[n] == TIMEOUT
            notes[n] = {"terminal_observation": seen[n].copy(), "TimeLimit.truncated": cut_short}
            self.endings.append(endings[n])
            seen[n] = self._restart(n)
        return seen, rewards, endings != FLYING, notes

    def _restart(self, n: int) -> Floats:
        self._obstacles[n], start, goal = fields.field(
            int(self.random.integers(fields.FIRST_UNSEEN))
        )
        self._states[n] = start, np.zeros(3), goal
        limit = self._limits[n] = self.random.uniform(1.5, rays.TOP_SPEED + 0.5)
        self._time_left[n] = PATIENCE * fields.LENGTH / limit
        ranges = rays.cast(fields.scan(self._obstacles[n], start), goal - start, rays.REACH)
        return rays.observe(ranges, goal - start, np.zeros(3), limit)

    # Stable-Baselines3 asks for these, for environments that wrap single ones.
    def get_attr(self, *_: Any, **__: Any) -> list[Any]:
        return [None] * self.num_envs

    set_attr = env_method = env_is_wrapped = close = get_attr


class NavigatorRun(Run):
    RECIPE, CHECKPOINT = NavigatorRecipe, NavigatorCheckpoint

    def fresh_model(self) -> tuple[nn.Module, None]:
        return mlp(NavigatorConfig.parse(self.recipe.model, "the recipe's model")), None

    def data(self) -> str:
        return "obstacle fields"

    def teach(self, lesson: Lesson) -> tuple[int, int]:
        if self.team.size > 1:
            raise InputError("the navigator trains in one process")
        stage, model, world = lesson.stage, lesson.model.cpu(), Fields(lesson.stage.batch)
        samples, done = ROLLOUT * stage.batch, 0
        network = {
            "net_arch": list(model.config.hidden),
            "activation_fn": nn.ReLU,
            "log_std_init": -1,
        }
        ppo = PPO(
            "MlpPolicy", world, lambda _: stage.rate * stage.schedule.factor(done, stage.steps),
            ROLLOUT, batch_size=samples // 8, n_epochs=3, gamma=0.98, policy_kwargs=network,
            seed=self.recipe.seed, device="cpu",
        )  # fmt: skip
        actor = nn.Sequential(*ppo.policy.mlp_extractor.policy_net, ppo.policy.action_net)
        if lesson.start:
            actor.load_state_dict(model.state_dict())
        state = lesson.folder / SCRATCH / "state.pt"
        if state.exists():
            done, _ = resume(ppo.policy, [ppo.policy.optimizer], state)
        while done < stage.steps:
            if afresh := done % stage.schedule.save_every == 0:  # as it would be on resuming
                world.random = np.random.default_rng((self.recipe.seed, done))
                torch.manual_seed(hash((self.recipe.seed, done)))
                np.random.seed(done)
            ppo.learn(samples, reset_num_timesteps=afresh)
            done += 1
            shares = np.bincount(world.endings[-1000:], minlength=4) / len(
                world.endings[-1000:] or [0]
            )
            figures = {"arrivals": shares[ARRIVAL], "crashes": shares[CRASH]}
            self.progress(stage.name, stage.steps, done, figures)
            if done % stage.schedule.save_every == 0:
                save(ppo.policy, [ppo.policy.optimizer], state, done, done * samples)
        model.load_state_dict(actor.state_dict())
        return done, done * samples
