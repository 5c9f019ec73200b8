import pytest

from vln_core.bus import Fields, LocalBus
from vln_vehicle.wrappers.feed import Feed


@pytest.fixture
def age():
    """Polls at `now` a message that was stamped at `stamp`, and gives the age that it counts as."""
    bus = LocalBus()
    feed, publish = Feed(bus, "topic", "", lambda _: 1), bus.publisher("topic", "")

    def age(now, stamp):
        publish(lambda: Fields(header=Fields(stamp=Fields(sec=1000 + stamp, nanosec=0))))
        feed.poll(now)
        return now - feed.stamp

    for tenth in range(10):
        assert age(tenth / 10, tenth / 10) == pytest.approx(0, abs=1e-6)
    return age


def test_late_messages_are_as_old_as_their_stamps_say(age):
    assert [age(2, 1), age(2.1, 1.1)] == pytest.approx([1, 1], abs=0.02)
    assert age(2.2, 2.2) == pytest.approx(0, abs=1e-6)


def test_a_poll_that_was_held_up_does_not_make_the_next_ones_look_late(age):
    assert age(1, 1.4) == 0
    assert age(1.5, 1.5) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("step", [-3600, 3600])
def test_setting_the_wrappers_clock_ages_nothing_and_lateness_still_shows(age, step):
    assert max(age(tenth / 10, tenth / 10 + step) for tenth in range(10, 20)) < 1e-6
    assert age(3, 2 + step) == pytest.approx(1, abs=0.02)
