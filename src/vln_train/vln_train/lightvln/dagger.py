"""DAgger: the policy flies fresh routes, and learns what the expert would have done there."""

from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from lightvln_node.model.memory import History
from lightvln_node.model.network import LightVLN
from vln_core import language
from vln_core.actions import FORWARD_3, FORWARD_6, FORWARD_9, LEFT, OPENFLY, RIGHT, STOP, Action
from vln_core.episode import Episode
from vln_core.runtime import has_fast_bfloat16
from vln_sim.expert import Expert
from vln_sim.routes import route
from vln_sim.town import town_of
from vln_train.feeder import Collector
from vln_train.lightvln.batches import Batch, Step, Trajectory, collate
from vln_train.lightvln.labels import RESIZED_SHARE, Sight, observe
from vln_train.team import Update

WARM_UP = 0.1  # the share of training in which only the expert flies
LONGEST = 60
SLIP = 0.08  # how often the expert's flights take a random action, to show recoveries
MISTAKES = 6  # then the expert takes over: far off the route, no frame could explain its advice
STEPS_KEPT = 18  # per flight, on average. A fixed number lets the CPU reuse its compiled kernels.


class _Rollout:
    def __init__(self, episode: Episode, own: bool, random: Random) -> None:
        self.flight, self.own, self.random = Trajectory(episode), own, random
        self.scene, self.pose = town_of(episode.scene), episode.start
        self.expert = Expert.of(self.scene, episode)
        self.resized = random.random() < RESIZED_SHARE
        self.patience = random.randint(MISTAKES // 2, MISTAKES)
        self.done = False

    def look(self, model: LightVLN) -> Sight:
        sight = observe(self.scene, self.pose, self.expert.target, model.config, self.resized)
        self.flight.sights.append(sight)
        return sight

    def move(self, wish: Action | None = None) -> int:
        """Take the policy's wish, or else the expert's advice. Returns the class taken."""
        action = advised = self.expert.advise(self.pose)
        if wish is None and self.random.random() < SLIP:
            wish = self.random.choice([LEFT, RIGHT, FORWARD_3, FORWARD_6, FORWARD_9])
        # A wrong stop or a crash would end the flight. Its label is kept, and the flight goes on.
        if wish and wish not in (STOP, advised) and self.patience > 0:
            end = wish.apply(self.pose)
            if end.z > 3 and self.scene.contact(self.pose.position, end.position) is None:
                action = wish
                self.patience -= not (wish.forward and advised.forward)
        step = Step(self.expert.leg, OPENFLY.index(advised), OPENFLY.index(action))
        self.flight.steps.append(step)
        self.expert.follow(self.pose, action)
        self.pose = action.apply(self.pose)
        self.done = action is STOP or len(self.flight.steps) == LONGEST
        return step.taken


@torch.inference_mode()
def _fly_own(rollouts: list[_Rollout], model: LightVLN, tokenizer: Tokenizer) -> None:
    """Fly them in step, as one batch that shrinks as they end."""
    device = model.act.device
    encodings = [model.config.encode(tokenizer, r.flight.episode.instruction) for r in rollouts]
    instruction = model.read(*(torch.as_tensor(a, device=device) for a in language.pad(encodings)))
    history = model.memory.empty(len(rollouts))
    while rollouts:
        frames = np.stack([rollout.look(model).frame for rollout in rollouts])
        with torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device)):
            features = model.encoder(torch.as_tensor(frames, device=device)).float()
        logits = model.allowed(model.decide(features, instruction, history).logits, history)
        taken = [
            rollout.move(rollout.random.choices(OPENFLY, chances)[0])
            for rollout, chances in zip(rollouts, logits.softmax(dim=-1).tolist(), strict=True)
        ]
        history = model.remember(history, features, torch.tensor(taken, device=device))
        flying = torch.tensor([not rollout.done for rollout in rollouts], device=device)
        rollouts = [rollout for rollout in rollouts if not rollout.done]
        instruction = instruction.rows(flying.nonzero()[:, 0])
        history = History(*(part[flying] for part in history))


class Dagger(Collector):
    ROUND = 8

    def collect(self, steps: range, random: Random) -> list[Update]:
        warm = self.trained or steps.start >= WARM_UP * self.stage.steps
        rollouts = [
            _Rollout(
                self._episode(steps, random),
                warm and random.random() < self.stage.own_share,
                random,
            )
            for _ in range(len(steps) * self.size)
        ]
        if own := [rollout for rollout in rollouts if rollout.own]:
            _fly_own(own, self.policy, self.tokenizer)
        for rollout in rollouts:
            while not rollout.done:
                rollout.look(self.policy)
                rollout.move()
        flights, micro = [rollout.flight for rollout in rollouts], self.stage.micro_batch
        updates = [
            flights[start : start + self.size] for start in range(0, len(flights), self.size)
        ]
        return [
            [
                self._batch(update[start : start + micro], random)
                for start in range(0, self.size, micro)
            ]
            for update in updates
        ]

    def _episode(self, steps: range, random: Random) -> Episode:
        scene = self.scene(steps, random)
        if self.episodes:
            return random.choice(self.episodes_by_scene[scene.name])
        return route(scene, random.getrandbits(48))

    def _batch(self, flights: list[Trajectory], random: Random) -> Batch:
        # Cruising is most of a flight and the least to learn from, so it is left out first.
        def priority(sample: tuple[Trajectory, int]) -> float:
            step = sample[0].steps[sample[1]]
            return random.random() + 0.7 * (step.advised == step.taken == OPENFLY.index(FORWARD_9))

        samples = [(flight, step) for flight in flights for step in range(len(flight.steps))]
        samples.sort(key=priority)
        return collate(samples[: STEPS_KEPT * len(flights)], self.config, self.tokenizer)
