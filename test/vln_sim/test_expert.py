import math
from random import Random

from helpers import walls
from vln_core.actions import FORWARD_9, LEFT, RIGHT, STOP, UP
from vln_core.frames import Pose
from vln_sim.expert import Expert, Target
from vln_sim.landmarks import Landmark
from vln_sim.shapes import box
from vln_sim.town import town

EAST = Target(Landmark("dome", "red", "small", 100, 0, 0), 15)
NORTH = Target(Landmark("arch", "blue", "small", 80, 100, 0), 15)


def fly(scene, pose, target, limit=200):
    expert, actions = Expert(scene, [target]), []
    while (action := expert.advise(pose)) is not STOP:
        assert not scene.contact(pose.position, action.apply(pose).position)
        assert len(actions) < limit
        pose = action.apply(pose)
        actions.append(action)
    assert target.remaining(pose) <= 0
    return pose, actions


def test_it_turns_to_the_landmark_and_flies_straight():
    _, actions = fly(walls(), Pose(0, 0, 15, math.pi / 2), EAST)
    assert actions[:-1] == [RIGHT] * 3 + [FORWARD_9] * 8


def test_it_climbs_out_of_a_courtyard_and_comes_down_again():
    sides = [box(2, 30, 0, 30, x=x) for x in (-14, 14)] + [
        box(30, 2, 0, 30, y=y) for y in (-14, 14)
    ]
    pose, actions = fly(walls(*sides), Pose(0, 0, 15, 0), EAST)
    assert UP in actions
    assert pose.z == 15


def test_it_flies_out_from_under_a_roof():
    fly(walls(box(30, 30, 17, 19), box(2, 30, 0, 17, x=14)), Pose(5, 0, 15, 0), EAST)


def test_it_recovers_from_any_pose_in_a_town():
    random = Random(0)
    flown = 0
    for _ in range(600):
        scene = town(random.randrange(4))
        target = Target(random.choice(scene.landmarks), random.choice([12, 21]))
        x, y = (
            value + random.uniform(-120, 120) for value in (target.landmark.x, target.landmark.y)
        )
        pose = Pose(x, y, random.choice([3, 6, 12, 18, 45]), random.uniform(-3, 3))
        if not scene.contact((x, y, 100), pose.position):  # not inside a building
            fly(scene, pose, target)
            flown += 1
    assert flown > 400


def test_a_leg_ends_when_the_drone_turns_away_near_its_landmark():
    for x, action, leg in [(40, LEFT, 0), (72, RIGHT, 0), (72, FORWARD_9, 0), (72, LEFT, 1)]:
        expert = Expert(walls(), [EAST, NORTH])
        expert.follow(Pose(x, 0, 15, 0), action)
        assert expert.leg == leg
