"""DAgger: the policy flies fresh routes, and learns what the expert would have done there."""

from random import Random

from torch import Tensor

from lightvln_node.model.network import LightVLN
from vln_core.actions import FORWARD_3, FORWARD_6, FORWARD_9, LEFT, OPENFLY, RIGHT, STOP, Action
from vln_core.episode import Episode
from vln_core.view import Pixels
from vln_sim.expert import Expert
from vln_sim.routes import route
from vln_sim.scenes import scene_of
from vln_train.feeder import Collector
from vln_train.lightvln.batches import Batch, Step, Trajectory, collate
from vln_train.lightvln.labels import RESIZED_SHARE, observe
from vln_train.lightvln.rollouts import LONGEST, fly_together, wording_for
from vln_train.team import Update

WARM_UP = 0.1  # the share of training in which only the expert flies
SLIP = 0.08  # how often the expert's flights take a random action, to show recoveries
MISTAKES = 6  # then the expert takes over: far off the route, no frame could explain its advice
STEPS_KEPT = 18  # per flight, on average. A fixed number lets the CPU reuse its compiled kernels.


class _Rollout:
    def __init__(self, episode: Episode, own: bool, random: Random) -> None:
        self.flight, self.own, self.random = Trajectory(episode), own, random
        self.episode, self.scene, self.pose = episode, scene_of(episode), episode.start
        self.expert = Expert.of(self.scene, episode)
        self.resized = random.random() < RESIZED_SHARE
        self.patience = random.randint(MISTAKES // 2, MISTAKES)
        self.done = False

    def look(self, model: LightVLN) -> Pixels:
        sight = observe(self.scene, self.pose, self.expert.target, model.config, self.resized)
        self.flight.sights.append(sight)
        return sight.frame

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


def _sample(rollouts: list[_Rollout], chances: Tensor, *_: object) -> list[int]:
    return [
        rollout.move(rollout.random.choices(OPENFLY, own)[0])
        for rollout, own in zip(rollouts, chances.tolist(), strict=True)
    ]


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
            fly_together(own, self.policy, self.tokenizer, _sample)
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
        if self.episodes and random.random() >= self.stage.fresh_share:
            return random.choice(self.episodes_by_scene[scene.name])
        episode = route(scene, random.getrandbits(48), describe=wording_for(self.stage, random))
        return (
            episode.model_copy(update={"site": self.episodes[0].site}) if self.episodes else episode
        )

    def _batch(self, flights: list[Trajectory], random: Random) -> Batch:
        # Cruising is most of a flight and the least to learn from, so it is left out first.
        def priority(sample: tuple[Trajectory, int]) -> float:
            step = sample[0].steps[sample[1]]
            return random.random() + 0.7 * (step.advised == step.taken == OPENFLY.index(FORWARD_9))

        samples = [(flight, step) for flight in flights for step in range(len(flight.steps))]
        samples.sort(key=priority)
        return collate(samples[: STEPS_KEPT * len(flights)], self.config, self.tokenizer)
