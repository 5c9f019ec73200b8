"""Route episodes: one to three legs between landmarks, flown by the expert and put into words."""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from vln_core.actions import LEFT, STOP, UP
from vln_core.episode import Episode, Leg
from vln_core.errors import InputError
from vln_core.frames import Pose
from vln_sim.expert import Expert, Target
from vln_sim.landmarks import Landmark, Mark, resemble
from vln_sim.scene import Scene
from vln_sim.town import share_out, town
from vln_sim.wording import Describe, Stage, describe

LEG_COUNTS = {1: 0.35, 2: 0.42, 3: 0.23}
ALTITUDES = (12.0, 15.0, 18.0, 21.0, 24.0, 27.0)
RISES = (-12.0, -6.0, 6.0, 12.0)
RISE_SHARE = 0.2  # of legs
SHORTEST_LEG, LONGEST_LEG = 35.0, 110.0
SHORTEST_ROUTE = 50.0  # from start to goal
LONGEST_DETOUR = 1.25
PLAINLY_VISIBLE, VISIBLE = 0.8, 0.5
SIGHT_RANGE = 180.0
IN_VIEW = math.radians(38)  # either way; a 90° camera shows all of a landmark there
ATTEMPTS = 1500  # then a leg fewer will do; a town never needs so many


class NoRoute(InputError):
    pass


class Sighting(NamedTuple):
    number: int  # among the scene's landmarks
    landmark: Mark
    bearing: float
    distance: float
    visibility: float


def sightings(scene: Scene, pose: Pose) -> list[Sighting]:
    """The landmarks that a drone could see by turning on the spot."""
    shares = scene.visibility(pose.position).tolist()
    return [
        Sighting(index, landmark, pose.bearing(landmark.x, landmark.y), distance, share)
        for index, (landmark, share) in enumerate(zip(scene.landmarks, shares, strict=True))
        if share >= VISIBLE and (distance := pose.range(landmark.x, landmark.y)) < SIGHT_RANGE
    ]


def decoys(target: Sighting, around: Sequence[Sighting]) -> list[Mark]:
    """The other landmarks in the picture of a drone that faces the target."""
    return [
        other.landmark
        for other in around
        if other is not target and math.cos(other.bearing - target.bearing) > math.cos(IN_VIEW)
    ]


def routes(seeds: range, count: int, describe: Describe = describe) -> Iterator[Episode]:
    return (route(town(seed), n, describe=describe) for seed, n in share_out(seeds, count))


def route(
    scene: Scene, number: int, most_legs: int = max(LEG_COUNTS), describe: Describe = describe
) -> Episode:
    """The scene's route of that number, which is always the same one."""
    name = f"{scene.name}/{number}"
    random = Random(name)
    [count] = random.choices(list(LEG_COUNTS), list(LEG_COUNTS.values()))
    counts = range(min(count, most_legs), 0, -1) if scene.landmarks else ()
    attempts = (_attempt(scene, legs, random) for legs in counts for _ in range(ATTEMPTS))
    if not (attempt := next(filter(None, attempts), None)):
        raise NoRoute(
            f"{scene.name} has no route: name landmarks that can be seen from {SHORTEST_ROUTE:g} "
            f"to {LONGEST_LEG:g} m away, {ALTITUDES[0]:g} m above the ground"
        )
    stages, targets, poses = attempt
    instruction, spans = describe(stages, random)
    legs = [
        Leg(landmark=scene.landmarks.index(target.landmark), altitude=target.altitude, words=span)
        for target, span in zip(targets, spans, strict=True)
    ]
    positions = dict.fromkeys((round(x, 3), round(y, 3), z) for x, y, z, _ in poses)
    reference = list(positions)
    return Episode(
        id=name,
        instruction=instruction,
        scene=scene.name,
        start=poses[0],
        goal=reference[-1],
        reference=reference,
        legs=legs,
    )


def _attempt(
    scene: Scene, count: int, random: Random
) -> tuple[list[Stage], list[Target], list[Pose]] | None:
    x, y = (round(random.uniform(-0.8, 0.8) * scene.reach, 2) for _ in "xy")
    poses = [Pose(x, y, random.choice(ALTITUDES[:4]), round(random.uniform(-math.pi, math.pi), 3))]
    if (level := scene.level(x, y)) == math.inf:
        return None
    ground = UP.up * max(0, round(level / UP.up))
    poses[0] = poses[0].moved(up=ground) if ground else poses[0]
    if not scene.is_open(poses[0].position):
        return None
    stages: list[Stage] = []
    targets: list[Target] = []
    for _ in range(count):
        here = poses[-1]
        rises = [rise for rise in RISES if here.z + rise - ground in ALTITUDES]
        rise = random.choice(rises) if random.random() < RISE_SHARE else 0.0
        sighting = _choose(scene, here.moved(up=rise), targets, random)
        if not sighting:
            return None
        target = Target(sighting.landmark, here.z + rise)
        if not (flown := _fly(scene, here, target)):
            return None
        in_view = not targets and abs(sighting.bearing) < IN_VIEW
        stages.append(Stage(sighting.landmark, round(sighting.bearing / LEFT.turn), rise, in_view))
        targets.append(target)
        poses += flown
    if math.dist(poses[0].position, poses[-1].position) < SHORTEST_ROUTE:
        return None
    return stages, targets, poses


def _choose(scene: Scene, pose: Pose, earlier: list[Target], random: Random) -> Sighting | None:
    """A landmark in plain sight along a clear line, with no namesake in sight.

    In a town there is a decoy in the same picture. A site's user may have named too few for that.
    """
    if earlier:
        least, most = 35, 130  # a later leg starts with a turn that is more than a correction
    else:
        [(least, most)] = random.choices([(0, 38), (38, 130), (130, 180)], [0.48, 0.46, 0.06])
    around = sightings(scene, pose)
    plain, confusable = [], []
    for sighting in around:
        remaining = Target(sighting.landmark, pose.z).remaining(pose)
        if (
            sighting.visibility >= PLAINLY_VISIBLE
            and least <= abs(math.degrees(sighting.bearing)) <= most
            and SHORTEST_LEG <= remaining <= LONGEST_LEG
            and all(sighting.landmark != target.landmark for target in earlier)
            and sum(each.landmark.name == sighting.landmark.name for each in around) == 1
            and (
                (others := decoys(sighting, around)) or not isinstance(sighting.landmark, Landmark)
            )
        ):
            end = pose.moved(turn=sighting.bearing).moved(forward=remaining)
            if scene.contact(pose.position, end.position) is None:
                plain.append(sighting)
                if any(resemble(sighting.landmark, other) for other in others):
                    confusable.append(sighting)
    return random.choice(confusable or plain) if plain else None


def _fly(scene: Scene, start: Pose, target: Target) -> list[Pose] | None:
    """The expert's poses after `start`, unless it needs a detour that the words would not tell."""
    expert, poses = Expert(scene, [target]), [start]
    budget = LONGEST_DETOUR * target.remaining(start) + abs(target.altitude - start.z)
    while (action := expert.advise(poses[-1])) is not STOP:
        budget -= action.forward + abs(action.up) + 0.1
        off_level = poses[-1].z != target.altitude
        if budget < 0 or off_level != bool(action.up):
            return None
        poses.append(action.apply(poses[-1]))
    return poses[1:]
