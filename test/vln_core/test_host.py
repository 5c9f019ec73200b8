from vln_core.component import Component, Host
from vln_core.errors import InputError, VehicleError
from vln_core.frames import Pose
from vln_core.messages import Abort, Start, State
from vln_core.mission import Ending


class Echo(Component):
    def reset(self, mission):
        if not mission.instruction:
            raise InputError("empty")

    def step(self, now, inputs):
        state = inputs.get(State)
        if state and state.collided:
            raise VehicleError("gone")
        return [state] if state else []


def state(mission, collided=False):
    return State(mission, 0, Pose(0, 0, 0, 0), collided)


def test_a_message_that_overtakes_its_missions_start_waits_for_it():
    host = Host(Echo(None))
    assert host.step(0, state("one")) == []
    assert host.step(0, Start("one", "go")) == [state("one")]


def test_an_old_missions_message_steers_nothing():
    host = Host(Echo(None))
    host.step(0, Start("one", "go"))
    host.step(0, state("one"))
    assert host.step(0, Start("two", "go")) == []
    assert host.step(0, state("one")) == []
    assert host.step(0) == []


def test_a_failure_ends_the_mission_and_not_the_node():
    host = Host(Echo(None))
    assert host.step(0, Start("one", "")) == [Abort("one", Ending.REFUSED, "empty")]
    assert host.step(0, state("one")) == []
    host.step(0, Start("two", "go"))
    assert host.step(0, state("two", collided=True)) == [Abort("two", Ending.FAULT, "gone")]
    host.step(0, Start("three", "go"))
    assert host.step(0, state("three")) == [state("three")]
