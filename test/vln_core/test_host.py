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
    assert host.step(0, state(1)) == []
    assert host.step(0, Start(1, "go")) == [state(1)]


def test_an_old_missions_message_steers_nothing():
    host = Host(Echo(None))
    host.step(0, Start(1, "go"))
    host.step(0, state(1))
    assert host.step(0, Start(2, "go")) == []
    assert host.step(0, state(1)) == []
    assert host.step(0) == []


def test_a_failure_ends_the_mission_and_not_the_node():
    host = Host(Echo(None))
    assert host.step(0, Start(1, "")) == [Abort(1, Ending.REFUSED, "empty")]
    assert host.step(0, state(1)) == []
    host.step(0, Start(2, "go"))
    assert host.step(0, state(2, collided=True)) == [Abort(2, Ending.FAULT, "gone")]
    host.step(0, Start(3, "go"))
    assert host.step(0, state(3)) == [state(3)]
