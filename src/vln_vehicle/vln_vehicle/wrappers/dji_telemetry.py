"""What a DJI aircraft says of itself through psdk_ros2. This only listens."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from vln_core.bus import Bus
from vln_core.frames import Point, Pose, matrix_of, yaw_of
from vln_core.messages import Motion
from vln_vehicle.geodesy import to_world
from vln_vehicle.link import Link
from vln_vehicle.wrappers.feed import Feed, finite
from vln_vehicle.wrappers.psdk import (
    AIRBORNE,
    LANDING,
    OUR_MODES,
    PSDK,
    RTK_FIXED,
    STOPPED,
    TAKING_OFF,
    TOPICS,
)
from vln_vehicle.wrappers.sensors import MOVING, read_fix, read_quaternion, read_vector

T = TypeVar("T")
DEADBAND = 1000  # of a stick's 10000
REMEMBERED = 0.5  # seconds, so that the supervisor cannot miss a flick of a stick
SLOWEST_STATUS = 10.0  # Hz
FIX_GRACE = 0.05  # seconds; RTK comes only five times a second
BATTERY_SILENCE = 5.0
FIXES = {"rtk": "rtk_position", "fused": "gps_position_fused"}


class DjiTelemetry:
    """Each topic is subscribed to when it is first needed.

    The position is GNSS's, carried forward by the velocity. `position_fused` drifts and re-zeroes
    its height, so only its health flags are used.
    """

    needs_fix = False  # a bench is indoors

    def __init__(self, link: Link, bus: Bus) -> None:
        self._link, self._bus = link, bus
        self.feeds: dict[str, Feed[Any]] = {}
        self._takeover = "", -math.inf
        self._switch: int | None = None
        self._speed, self._fix = 0.0, np.zeros(3)

    def feed(self, name: str, read: Callable[[Any], T | None], depth: int = 1) -> Feed[T]:
        if name not in self.feeds:
            topic, (kind, reliable) = f"{self._link.wrapper}/{name}", TOPICS[name]
            self.feeds[name] = Feed(self._bus, topic, kind, read, depth, reliable)
        return self.feeds[name]

    @cached_property
    def status(self) -> Feed[int]:
        return self.feed("flight_status", lambda message: message.flight_status, 10)

    @property
    def armed(self) -> bool:
        return any(status != STOPPED for status in [self.status.value, *self.status.news])

    def state(self, now: float) -> Motion:
        status, feed = self.status, self.feed
        control = feed("control_mode", lambda m: m.device_mode == PSDK and m.control_auth == 1, 10)
        mode = feed("display_mode", lambda m: m.display_mode)
        sticks = feed("rc", _read_sticks, 10)
        radio = feed("rc_connection_status", lambda m: all([m.air_connection, m.ground_connection]))
        health = feed("position_fused", lambda m: all([m.x_health, m.y_health]))  # z's is always 0
        battery = feed("battery", lambda m: finite(m.percentage))
        rtk = [feed("rtk_position_info", lambda m: m.data)] if self._link.gnss == "rtk" else []
        for each in status, control, mode, sticks, radio, health, battery, *rtk:
            each.poll(now)
        pose, velocity, stamps = self._locate(now)
        watched = status, control, mode, sticks, radio, health
        stamps |= {each.topic: each.stamp for each in watched}

        for deflection, switch in sticks.news:
            if deflection > DEADBAND:
                self._takeover = "the pilot moved a stick", now
            if self._switch not in (None, switch):
                self._takeover = "the pilot moved the mode switch", now
            self._switch = switch
        if not radio.value:
            self._takeover = "the remote controller is not connected", now
        elif mode.value not in OUR_MODES:
            self._takeover = f"the aircraft is in DJI's mode {mode.value}", now

        troubles = {
            "its positioning is unhealthy": not health.value,
            "it has no RTK fix; wait, or set gnss:=fused": rtk and rtk[0].value != RTK_FIXED,
            "the battery's state has stopped coming": now - battery.stamp > BATTERY_SILENCE,
        }
        source = min(stamps, key=stamps.__getitem__)
        return Motion(
            0, pose, velocity, False, stamps[source], source,
            airborne=status.value == AIRBORNE and mode.value not in TAKING_OFF,
            authority=control.value and all(control.news),
            battery=battery.value[0],
            takeover=self._takeover[0] * (now - self._takeover[1] < REMEMBERED),
            trouble=next((text for text, found in troubles.items() if found), self.too_slow()),
        )  # fmt: skip

    def too_slow(self) -> str:
        """A complaint, if a takeover could go unnoticed for too long."""
        for name in "control_mode", "rc", "flight_status":
            if self.feeds[name].rate < 0.95 * SLOWEST_STATUS:
                return (
                    f"{self.feeds[name].topic} comes below {SLOWEST_STATUS:g} Hz, too slowly to "
                    "notice a takeover; raise data_frequency in psdk_params.yaml"
                )
        return ""

    def close(self) -> None:
        self._bus.close()

    @property
    def _landing(self) -> bool:
        return self.feeds["display_mode"].value == LANDING

    def _read_velocity(self, message: Any) -> tuple[float, ...] | None:
        """Zeros straight after a speed are an empty message, and not a stop."""
        velocity = read_vector(message.vector)
        if velocity and (any(velocity) or self._speed < MOVING):
            self._speed = math.hypot(*velocity)
            return velocity
        return None

    def _locate(self, now: float) -> tuple[Pose, Point, dict[str, float]]:
        """The pose and velocity, and the stamp of each source."""
        fix = self.feed(FIXES[self._link.gnss], read_fix)
        attitude = self.feed("attitude", lambda message: read_quaternion(message.quaternion))
        velocity = self.feed("velocity_ground_fused", self._read_velocity)
        # Real measurements never repeat, except for a velocity of exactly zero on the ground.
        attitude.poll(now, changing=True)
        velocity.poll(now, changing=velocity.stamp > -math.inf and any(velocity.value))
        if fix.poll(now, changing=True):
            self._fix = np.array(to_world(fix.value, self._link.origin))
        if self.needs_fix:
            _ = fix.value  # which raises until there is one
        since = min(max(attitude.taken - fix.taken, 0), 0.5)
        east, north, up = velocity.value
        x, y, z = (self._fix + since * np.array(velocity.value)).tolist()
        self._rotation, self._time = matrix_of(*attitude.value), attitude.taken
        stamps = {each.topic: each.stamp for each in (attitude, velocity)}
        stamps[fix.topic] = fix.stamp + FIX_GRACE
        return Pose(x, y, z, yaw_of(*attitude.value)), (east, north, up), stamps


def _read_sticks(rc: Any) -> tuple[float, int] | None:
    """The largest deflection, and the mode switch."""
    usable = len(rc.axes) >= 4 and len(rc.buttons) and finite(*rc.axes)
    return (max(map(abs, rc.axes)), rc.buttons[0]) if usable else None
