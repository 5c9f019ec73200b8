"""The supervisor of a vehicle that teleports."""

import math

import pytest

from vln_core.actions import FORWARD_9, STOP
from vln_core.component import Host
from vln_core.frames import Pose
from vln_core.messages import Abort, Order, Outcome, Proposal, Start, State
from vln_core.mission import Ending, Hold, MoveTo
from vln_core.policy import Decision
from vln_core.safety_messages import Operate, Status
from vln_vehicle.safety.limits import Limits
from vln_vehicle.safety.supervisor import Supervisor, SupervisorSettings

HERE = Pose(0, 0, 4, 0)


class Quiet(Host):
    def step(self, *arguments):
        return [each for each in super().step(*arguments) if not isinstance(each, Status)]


def supervising(pose=HERE, **limits):
    host = Quiet(Supervisor(SupervisorSettings(limits=Limits(**limits))))
    host.step(0, Start(1, "go"))
    host.step(0, State(1, 0, pose, False))
    return host


def wish(target, step=0):
    return Proposal(1, step, Decision(FORWARD_9 if target else STOP), target and MoveTo(target), 0)


def ending_of(outputs):
    [outcome] = outputs
    return outcome.ending


@pytest.mark.parametrize(
    ("pose", "target", "veto"),
    [
        (HERE, Pose(9, 0, 4, 0), ""),
        (HERE, Pose(11, 0, 4, 0), "longer than 10 m"),
        (HERE, Pose(0, 0, 1, 0), "below the floor of 2 m"),
        (HERE, Pose(0, 0, 4, math.nan), "not a finite pose"),
        (Pose(0, 0, 119, 0), Pose(0, 0, 122, 0), "above the ceiling of 120 m"),
        (Pose(0, 0, -5, 0), Pose(0, 0, -2, 0), ""),
        (Pose(0, 0, 200, 0), Pose(9, 0, 200, 0), ""),
    ],
)
def test_a_move_is_passed_or_replaced_by_a_hold(pose, target, veto):
    host = supervising(pose)
    order, progress = host.step(1, wish(target))
    assert order == Order(1, 0, Hold() if veto else MoveTo(target))
    assert progress.veto == veto
    host.step(2, State(1, 1, pose, False))
    assert host.step(2, wish(None, 1))[-1].vetoes == bool(veto)


def test_each_proposal_is_used_once_and_only_with_its_own_confirmed_pose():
    host, there = supervising(), Pose(9, 0, 4, 0)
    assert host.step(0, wish(there))
    assert host.step(0, wish(there)) == host.step(0) == []
    assert host.step(0, wish(None, 1)) == []
    outcome = host.step(0, State(1, 1, there, False))[-1]
    assert outcome == Outcome(1, Ending.STOPPED, "", [9, 0], [(0, 0, 4), (9, 0, 4)], 0)


def test_a_collision_or_the_step_limit_ends_the_mission_for_good():
    for collided, ending in (True, Ending.COLLISION), (False, Ending.STEP_LIMIT):
        host = supervising(max_steps=1)
        host.step(0, wish(HERE))
        assert ending_of(host.step(0, State(1, 1, HERE, collided))) is ending
        assert host.step(0, wish(HERE, 1)) == []


@pytest.mark.parametrize(("arrival", "ending"), [(0.2, Ending.LOST), (0.9, Ending.STOPPED)])
def test_a_policy_that_doubts_its_stop_does_not_claim_the_goal(arrival, ending):
    outcome = supervising().step(0, Proposal(1, 0, Decision(STOP, arrival=arrival), None, 0))[-1]
    assert (outcome.ending, outcome.detail) == (ending, f"{arrival:.0%} sure that this is the goal")


def test_an_abort_ends_the_mission():
    assert ending_of(supervising().step(0, Abort(1, Ending.CANCELLED, ""))) is Ending.CANCELLED


def test_silence_is_a_fault_that_names_the_silent_part():
    host = supervising(watchdog=5)
    assert host.step(4.9) == []
    assert host.step(5.1)[-1].detail == "nothing from the camera or the policy for 5 s"
    host = supervising(watchdog=5)
    host.step(3, wish(HERE))
    assert host.step(7.9) == []
    assert host.step(8.1)[-1].detail == "nothing from the vehicle for 5 s"


def test_a_move_may_not_cross_the_fence_even_to_come_back_in():
    notched = [-9, -9, 9, -9, 9, 9, 4, 9, 4, -1, 2, -1, 2, 9, -9, 9]
    for target in Pose(3, 0, 4, 0), Pose(6, 0, 4, 0):
        assert supervising(fence=notched).step(0, wish(target))[1].veto == "beyond the fence"


def test_the_stop_latches_here_too_and_there_is_nothing_to_enable():
    host = supervising()
    assert ending_of(host.step(0, Operate(0, "stop"))) is Ending.HALTED
    assert ending_of(host.step(0, Start(2, "go"))) is Ending.REFUSED
    [status] = Host.step(host, 0, Operate(0, "land", 5))
    assert "teleports" in status.refusal
