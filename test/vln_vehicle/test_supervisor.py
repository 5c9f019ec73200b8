"""Every transition of a flying vehicle's supervisor, on a fake clock."""

import math
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from vln_core.actions import FORWARD_9, STOP
from vln_core.component import Host
from vln_core.frames import Pose
from vln_core.messages import Abort, Motion, Outcome, Progress, Proposal, Start, State, Wish
from vln_core.mission import Ending, Engage, Hold, Land, MoveTo, Release, TakeOff, Velocity
from vln_core.policy import Decision
from vln_core.safety_messages import Mode, Obstacles, Operate, Pulse, Sector, Setpoint, Status
from vln_vehicle.link import Link
from vln_vehicle.safety.limits import AIRCRAFT, Limits
from vln_vehicle.safety.monitor import RANGING, VIDEO
from vln_vehicle.safety.supervisor import Supervisor, SupervisorSettings

FENCE = [-100, -100, 100, -100, 100, 100, -100, 100]
EAST = Velocity((1.0, 0.0, 0.0))
NO_POINTS = np.empty((0, 3), np.float32)
ALL_ROUND = Sector(0, math.pi, -math.pi / 2, math.pi / 2, 30)


class Desk:
    """A supervisor, and a vehicle that obeys it perfectly unless a test says otherwise."""

    def __init__(self, course="wishes", aircraft=True, **limits):
        values = (AIRCRAFT if aircraft else {}) | {"fence": FENCE} | limits
        settings = SupervisorSettings(
            course=course, limits=Limits(**values), sources=[VIDEO, RANGING], link=Link(kind="dji")
        )
        self.direct, self.heard, self.silent, self.wish = [], [], set(), None
        self.supervisor = Supervisor(settings, self if aircraft else None)
        self.host, self.now, self.numbers = Host(self.supervisor), 0.0, count(1)
        self.motion, self.command = Motion(0, Pose(0, 0, 10, 0), (0, 0, 0)), Release()
        self.obeys, self.grants, self.reach, self.mission = True, True, 30, 0
        self.run(0.1)

    def send(self, command):
        self.direct.append(command)

    def put(self, message=None):
        for output in self.host.step(self.now, message):
            self.heard.append(output)
            if isinstance(output, Setpoint):
                self.command = output.command

    def set(self, **changes):
        self.motion = replace(self.motion, **changes)

    def run(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            if isinstance(self.command, Engage | Release) and self.grants:
                self.set(authority=self.command == Engage())
            if self.obeys:
                wanted = self.command if isinstance(self.command, Velocity) else Velocity((0, 0, 0))
                self.set(
                    velocity=wanted.velocity,
                    pose=self.motion.pose.moved(turn=wanted.yaw_rate * 0.05),
                )
            moved = self.motion.pose.shifted(*np.multiply(self.motion.velocity, 0.05))
            self.set(pose=moved, time=self.now, mission=self.mission)
            self.set(stamp=self.motion.stamp if "odometry" in self.silent else self.now)
            messages = {
                "driver": self.motion,
                RANGING: Obstacles(0, self.now, NO_POINTS, [ALL_ROUND._replace(reach=self.reach)]),
                VIDEO: Pulse(0, VIDEO),
                "wish": self.wish and Wish(self.mission, 0, self.wish),
            }
            for name, message in messages.items():
                if message and name not in self.silent:
                    self.put(message)
            self.put()
        return self

    def tell(self, verb, instruction="go", take_off=False):
        self.permit = next(self.numbers)
        self.put(Operate(0, verb, self.permit, instruction, take_off))
        return self.last(Status).refusal

    def start(self, permit=0, instruction="go"):
        self.mission += 1
        self.put(Start(self.mission, instruction, permit))
        return self

    def fly(self, wish=EAST, take_off=False):
        assert self.tell("enable", take_off=take_off) == ""
        self.wish = wish
        return self.start(self.permit).run(1)

    def last(self, kind):
        return next((each for each in reversed(self.heard) if isinstance(each, kind)), None)

    @property
    def mode(self):
        return self.supervisor.mode

    def orders(self):
        return {type(each.command) for each in self.heard if isinstance(each, Setpoint)}

    def ended(self, ending, detail="", mode=Mode.LATCHED):
        outcome = self.last(Outcome)
        assert (outcome.mission, outcome.ending, self.mode) == (self.mission, ending, mode)
        assert detail in outcome.detail
        assert self.command == Release()


def test_an_enabled_mission_flies_once_and_then_authority_goes_back():
    desk = Desk().fly()
    assert (desk.mode, desk.command) == (Mode.FLYING, EAST)
    permit = desk.permit
    desk.put(Abort(1, Ending.STOPPED, ""))
    desk.ended(Ending.STOPPED, mode=Mode.IDLE)
    desk.run(0.5).start(permit).ended(Ending.REFUSED, "not enabled", Mode.IDLE)


def test_without_enabling_it_shows_a_decision_for_each_few_metres_and_sends_nothing():
    desk = Desk("moves")
    desk.obeys = False
    desk.set(velocity=(2, 0, 0), takeover="the pilot moved a stick")
    desk.start()
    for _ in range(100):
        state = desk.run(0.05).last(State)
        desk.put(Proposal(1, state.step, Decision(STOP), None, 0))
    places = [each.pose.x for each in desk.heard if isinstance(each, Progress)]
    assert np.diff(places) == pytest.approx([3, 3, 3], abs=0.15)
    assert (desk.mode, desk.orders(), desk.direct) == (Mode.SHADOW, {Release}, [])
    assert "stick" in desk.last(Status).reason


def test_a_shadowed_velocity_is_shown_as_a_heading():
    desk = Desk()
    desk.wish = EAST
    assert [each.action for each in desk.start().run(3).heard if isinstance(each, Progress)] == [
        "towards 90°"
    ]


def test_enabling_discards_the_older_goal_and_is_for_one_text_and_ten_seconds():
    desk = Desk().start().run(0.5)
    desk.tell("enable")
    desk.ended(Ending.CANCELLED, "replaced", Mode.ENABLED)
    desk.start(desk.permit, "something else").ended(Ending.REFUSED, mode=Mode.ENABLED)
    assert desk.run(10.2).mode is Mode.IDLE
    desk.start(desk.permit).ended(Ending.REFUSED, mode=Mode.IDLE)
    desk.tell("enable")
    assert desk.start().run(0.5).mode is Mode.SHADOW
    assert desk.orders() == {Release}


@pytest.mark.parametrize(
    ("limits", "changes", "refusal"),
    [
        ({"barred": "launch it with fence:="}, {}, "fence:="),
        ({}, {"airborne": False}, "on the ground"),
        ({}, {"battery": 0.2}, "battery is at 20%"),
        ({}, {"takeover": "the pilot moved a stick"}, "stick"),
        ({}, {"trouble": "rc comes below 10 Hz"}, "below 10 Hz"),
        ({"fence": [5, 5, 9, 5, 9, 9]}, {}, "outside the fence"),
        ({"ceiling": 9}, {}, "above the ceiling"),
    ],
)
def test_enabling_is_refused_with_its_reason(limits, changes, refusal):
    desk = Desk(**limits)
    desk.set(**changes)
    assert refusal in desk.run(0.1).tell("enable")
    desk.start(desk.permit).run(0.5).ended(Ending.REFUSED, mode=Mode.IDLE)
    assert desk.orders() == {Release}


def test_other_words_are_refused_too():
    desk = Desk()
    assert "did you mean 'stop'" in desk.tell("stpo")
    assert "land it by hand" in desk.tell("land")
    desk.put(Operate(0, "enable", 0, "go"))
    assert "needs a number" in desk.last(Status).refusal
    assert "it is flying" in desk.fly().tell("enable")
    assert (desk.tell("resume"), desk.mode) == ("", Mode.FLYING)
    desk = Desk()
    desk.silent = {VIDEO}
    assert desk.run(2).tell("enable") == "nothing fresh from the video"


def test_a_stop_keeps_the_first_reason_for_a_latch():
    desk = Desk().fly()
    desk.set(takeover="the pilot moved a stick")
    desk.run(0.1).tell("stop")
    assert "stick" in desk.last(Status).reason


def test_with_no_telemetry_yet_it_shows_nothing_and_cannot_be_enabled():
    host = Host(Supervisor(SupervisorSettings(course="moves", limits=Limits(**AIRCRAFT))))
    assert host.step(0, Pulse(0, "a stranger")) == []
    assert {type(each) for each in host.step(0, Start(1, "go"))} == {Setpoint, Status}
    assert "the vehicle node" in host.step(0, Operate(0, "enable", 1, "go"))[-1].refusal


def test_a_repeated_word_is_obeyed_once():
    desk = Desk().fly()
    desk.put(Abort(1, Ending.STOPPED, ""))
    desk.put(Operate(0, "enable", desk.permit, "go"))
    assert desk.mode is Mode.IDLE


def test_a_resume_that_is_still_being_repeated_does_not_undo_a_stop():
    desk = Desk()
    for verb, number in ("resume", 8), ("stop", 9), ("resume", 8):
        desk.put(Operate(0, verb, number))
    assert desk.mode is Mode.LATCHED


def test_it_does_not_take_off_under_something():
    desk = Desk()
    desk.reach = 4
    desk.set(airborne=False)
    assert "above it" in desk.run(0.1).tell("enable", take_off=True)


def test_it_takes_off_only_when_told_and_lands_only_when_told():
    desk = Desk()
    desk.set(airborne=False)
    assert desk.run(0.1).fly(take_off=True).command == TakeOff()
    desk.set(airborne=True)
    assert desk.run(1).command == EAST
    desk.put(Abort(1, Ending.STOPPED, ""))
    assert desk.run(0.5).tell("land") == ""
    assert desk.run(0.5).command == Land()
    desk.start().run(0.1)
    assert (desk.last(Outcome).detail, desk.command) == ("it is landing", Land())
    desk.set(airborne=False, authority=False)
    assert (desk.run(0.1).mode, desk.command) == (Mode.IDLE, Release())


def test_a_landing_between_enabling_and_the_mission_takes_nothing_off():
    desk = Desk()
    desk.tell("enable")
    desk.set(airborne=False)
    desk.start(desk.permit).run(1).ended(Ending.HALTED, "on the ground")


def test_authority_or_a_take_off_that_never_comes_is_a_fault():
    desk = Desk()
    desk.grants = False
    desk.fly().run(2.2).ended(Ending.FAULT, "mode switch")
    assert desk.orders() == {Engage, Release}
    desk = Desk()
    desk.set(airborne=False)
    desk.run(0.1).fly(take_off=True).run(20).ended(Ending.FAULT, "still taking_off")


@pytest.mark.parametrize("source", [VIDEO, RANGING, "odometry"])
def test_stale_data_holds_it_within_half_a_second_until_it_is_back_or_too_late(source):
    desk = Desk().fly()
    desk.silent = {source}
    assert (desk.run(0.4).mode, desk.command) == (Mode.HOLDING, Hold())
    assert source in desk.last(Status).reason
    desk.silent = set()
    assert desk.run(1).command == EAST
    desk.silent = {source}
    desk.run(5.5).ended(Ending.FAULT, source)


def test_a_velocity_must_keep_coming_but_a_position_stands():
    desk = Desk().fly()
    desk.silent = {"wish"}
    assert desk.run(0.4).command == Hold()
    desk.put(Wish(1, 1, MoveTo(Pose(0, 20, 10, 0))))
    assert desk.run(5).motion.pose.yaw == pytest.approx(math.pi / 2, abs=0.1)
    assert desk.run(12).motion.pose.position == pytest.approx((0, 20, 10), abs=0.1)


@pytest.mark.parametrize(
    "wish",
    [
        Velocity((math.nan, 0, 0)),
        Velocity((0, 0, 0), math.inf),
        MoveTo(Pose(math.inf, 0, 9, 0)),
        Land(),
        Release(),
    ],
)
def test_a_wish_that_is_not_a_finite_motion_is_vetoed_and_counted(wish):
    desk = Desk(time_limit=1.5).fly(None)
    desk.put(Wish(1, 1, wish))
    assert desk.command == Hold()
    desk.run(1).ended(Ending.TIME_LIMIT, mode=Mode.IDLE)
    assert desk.last(Outcome).vetoes == 1


def test_a_position_that_is_not_finite_counts_as_none():
    desk = Desk().fly()
    desk.set(pose=Pose(math.nan, 0, 10, 0))
    assert desk.run(0.4).command == Hold()


@pytest.mark.parametrize(
    ("changes", "detail"),
    [
        ({"takeover": "the pilot moved a stick"}, "stick"),
        ({"authority": False}, "lost control authority"),
        ({"trouble": "its positioning is unhealthy"}, "unhealthy"),
        ({"battery": 0.29}, "battery"),
        ({"pose": Pose(0, 3, 10, 0)}, "jumped or drifted"),
    ],
)
def test_a_takeover_or_a_danger_latches_until_the_operator_resumes(changes, detail):
    desk = Desk().fly()
    desk.set(**changes)
    desk.run(0.05).ended(Ending.HALTED, detail)
    desk.set(takeover="", trouble="", battery=1)
    desk.heard.clear()
    assert "vln resume" in desk.run(15).tell("enable")
    desk.start(desk.permit).ended(Ending.REFUSED, "latched")
    desk.tell("resume")
    assert (desk.run(1).mode, desk.orders()) == (Mode.IDLE, {Release})
    assert desk.fly().command == EAST


def test_a_jump_during_a_gap_is_noticed_after_it():
    desk = Desk().fly(None)
    desk.silent = {"odometry"}
    desk.run(1).set(pose=Pose(5, 0, 10, 0))
    desk.silent = set()
    desk.run(0.1).ended(Ending.HALTED, "jumped")


@pytest.mark.parametrize("aircraft", [True, False])
def test_the_stop_latches_any_vehicle(aircraft):
    desk = Desk(aircraft=aircraft).fly()
    desk.put(Operate(0, "stop"))
    desk.ended(Ending.HALTED, "stop")


@pytest.mark.parametrize("velocity", [(0, 0, 0), (1, 0, -0.6)], ids=["ignores", "sinks"])
def test_a_vehicle_that_does_not_follow_is_given_up(velocity):
    desk = Desk().fly()
    desk.obeys = False
    desk.set(velocity=velocity)
    desk.run(6).ended(Ending.HALTED, "from where its orders lead")


@pytest.mark.parametrize("velocity", [(0, 0, -1), (0, 1, 0)])
def test_being_carried_out_of_bounds_halts_it(velocity):
    desk = Desk(floor=7, fence=[-9, -9, 9, -9, 9, 4, -9, 4], tracking_error=99).fly(None)
    desk.obeys = False
    desk.set(velocity=velocity)
    desk.run(4.2).ended(Ending.HALTED, "outside the fence or its altitude band")


def test_if_the_vehicle_node_falls_silent_it_brakes_and_lets_go_by_itself():
    desk = Desk().fly()
    desk.silent = {"driver"}
    assert desk.run(0.4).direct[:1] == [Hold()]
    desk.run(3).ended(Ending.FAULT, "the vehicle node")
    assert (desk.direct[-1], desk.direct.count(Release())) == (Release(), 1)


def test_on_closing_it_lets_go_only_of_what_it_holds():
    desk = Desk()
    desk.supervisor.close()
    assert desk.direct == []
    desk.fly().supervisor.close()
    assert desk.direct == [Release()]


def test_a_simulator_needs_no_enabling_and_its_faults_do_not_latch():
    desk = Desk(aircraft=False)
    desk.wish = EAST
    assert desk.start().run(0.5).command == EAST
    desk.set(collided=True)
    desk.run(0.05).ended(Ending.COLLISION, mode=Mode.IDLE)
    desk.set(collided=False)
    desk.silent = {VIDEO}
    desk.run(1).start().run(3.2).ended(Ending.FAULT, VIDEO, Mode.IDLE)


def test_a_mission_straight_after_another_does_not_count_on_its_authority():
    desk = Desk(aircraft=False)
    desk.wish = EAST
    desk.start().run(0.5).put(Abort(1, Ending.STOPPED, ""))
    assert (desk.start().mode, desk.command) == (Mode.ENGAGING, Release())
    assert desk.run(0.5).command == EAST


def test_a_new_mission_ends_the_last_and_is_not_enabled_by_its_permit():
    desk = Desk().fly().start().run(0.2)
    assert (desk.last(Outcome).ending, desk.mode, desk.command) == (
        Ending.CANCELLED,
        Mode.SHADOW,
        Release(),
    )


def propose(desk, target):
    desk.put(Proposal(desk.mission, desk.last(State).step, Decision(FORWARD_9), MoveTo(target), 0))


def test_a_step_is_flown_smoothly_and_the_next_decision_waits_for_its_end():
    desk = Desk("moves").fly(None)
    assert desk.run(30).command == Hold()  # for a slow policy
    propose(desk, Pose(9, 0, 10, 0.5))
    speeds = [desk.run(0.05).motion.velocity[0] for _ in range(80)]
    assert (max(speeds), max(np.diff(speeds))) == pytest.approx((2, 2 * 0.05))
    assert desk.last(State).step == 0
    assert desk.run(3).last(State) == State(1, 1, Pose(9, 0, 10, 0.5), False)
    assert desk.motion.pose == pytest.approx((9, 0, 10, 0.5), abs=0.5)


def test_a_hold_does_not_count_against_a_step():
    desk = Desk("moves").fly(None)
    propose(desk, Pose(9, 0, 10, 0))
    desk.silent = {VIDEO}
    desk.run(4).silent = set()
    assert desk.run(8).last(State).pose == Pose(9, 0, 10, 0)


def test_a_blocked_step_is_given_up_and_counted():
    desk = Desk("moves").fly(None)
    desk.reach = 1
    propose(desk, Pose(9, 0, 10, 0))
    assert desk.run(3).last(State) == State(1, 1, Pose(0, 0, 10, 0), False)
    desk.put(Proposal(1, 1, Decision(STOP), None, 0))
    assert desk.last(Outcome).vetoes == 1


def test_the_first_decision_is_made_within_the_band():
    assert Desk("moves", floor=12).fly(None).run(5).last(State).pose.z == 15
