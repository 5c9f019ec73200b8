"""What the vehicle node does by itself, on a fake clock."""

import pytest

from vln_core.component import Host
from vln_core.errors import NodeError
from vln_core.frames import Pose
from vln_core.messages import Motion, Start
from vln_core.mission import Engage, Hold, Release, TakeOff, Velocity
from vln_core.safety_messages import Setpoint
from vln_vehicle.driver import Driver
from vln_vehicle.link import Link, Linked

EAST = Velocity((1, 0, 0))


class Aircraft:
    def __init__(self):
        self.sent, self.authority, self.z, self.collided, self.now = [], False, 9, False, 0.0
        self.host = Host(Driver(Linked(link=Link(kind="dji")), self))

    def send(self, command):
        self.sent.append(command)

    def state(self, now):
        return Motion(0, Pose(0, 0, self.z, 0), (0, 0, 0), self.collided, authority=self.authority)

    def run(self, seconds, command=None, age=0):
        """The commands that reach it in that time, without repeats in a row."""
        self.sent = []
        for _ in range(round(seconds / 0.05)):
            self.now += 0.05
            if command:
                self.host.step(self.now, Setpoint(0, command, self.now - age))
            [self.motion] = self.host.step(self.now)
        return [b for a, b in zip([None, *self.sent], self.sent, strict=False) if a != b]


@pytest.fixture
def flying():
    aircraft = Aircraft()
    aircraft.run(1, Engage())
    assert aircraft.sent == [Engage()]
    aircraft.authority = True
    aircraft.run(0.1, Engage())
    assert aircraft.run(0.5, EAST) == [EAST]
    return aircraft


def test_nothing_is_sent_before_it_is_told_to_engage():
    aircraft = Aircraft()
    aircraft.authority = True  # another program's
    assert (
        aircraft.run(1, Release()) + aircraft.run(1, EAST) + aircraft.run(1, Engage(), age=1) == []
    )
    aircraft.host.component.close()
    assert aircraft.sent == []


def test_without_authority_it_publishes_nothing_and_never_asks_again(flying):
    flying.authority = False
    flying.run(0.05, EAST)
    assert flying.run(1, EAST) + flying.run(1, Engage()) == []


def test_a_take_off_is_asked_for_once(flying):
    flying.run(1, TakeOff())
    assert flying.sent == [TakeOff()]


def test_a_silent_supervisor_means_braking_then_letting_go_then_ending(flying):
    assert flying.run(0.4) == [EAST, Hold()]
    assert flying.run(1.3) == [Hold(), Release()]
    flying.authority = False
    with pytest.raises(NodeError, match="nothing from the supervisor"):
        flying.run(4)


def test_a_supervisor_that_wakes_late_cannot_carry_on(flying):
    flying.run(2)
    assert set(flying.run(1, EAST) + flying.run(1, Engage())) == {Release()}
    flying.authority = False
    flying.run(0.1, Release())
    assert flying.run(0.1, Engage()) == [Engage()]


def test_a_release_is_repeated_until_it_is_heeded(flying):
    flying.run(1.2, Release())
    assert flying.sent == [Release()] * 3


def test_closing_lets_go(flying):
    flying.host.component.close()
    assert flying.sent[-1] == Release()


def test_a_contact_in_the_air_is_remembered_for_its_mission_alone():
    aircraft = Aircraft()
    for z, touching, reported in (
        (0, True, False),
        (5, False, False),
        (5, True, True),
        (5, False, True),
    ):
        aircraft.z, aircraft.collided = z, touching
        aircraft.run(0.05)
        assert aircraft.motion.collided == reported
    aircraft.host.step(aircraft.now, Start(1, ""))
    aircraft.run(0.05)
    assert not aircraft.motion.collided
