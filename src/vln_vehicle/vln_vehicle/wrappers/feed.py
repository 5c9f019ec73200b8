"""One of a wrapper's topics: its newest good value, and since when that can be trusted."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

from vln_core.bus import Bus
from vln_core.errors import VehicleError
from vln_core.frames import Matrix

T = TypeVar("T")
CLOCK_STEP = 5.0  # seconds; a queue this short cannot be so late, so the stamps' clock was set
CONFIRMATIONS = 3
RATE_WINDOW = 2.0
NEW_VIEW = 0.15  # metres after which no camera or ranging sensor says quite the same


class Feed(Generic[T]):
    """A message is good unless it is malformed, late, or the same when it should have changed."""

    def __init__(
        self, bus: Bus, topic: str, kind: str, read: Callable[[Any], T | None],
        depth: int = 1, reliable: bool = True, creep: float = 0.01,
    ) -> None:  # fmt: skip
        """`read` gives None for what is unusable. The stamps' clock may lose `creep` s a second."""
        self.topic, self._read, self._creep = topic, read, creep
        self._senders = partial(bus.publishers, topic)
        self._take = bus.subscribe(topic, kind, depth, reliable)
        self.stamp = -math.inf  # on our clock
        self.taken = 0.0  # the value's own stamp, on the wrapper's clock
        self.news: list[T] = []  # the values of the last poll
        self._value: T | None = None
        self._frozen = False  # if it comes again
        self._first: tuple[float, Matrix | None] = (
            -math.inf,
            None,
        )  # when and from where it first came
        self._lag = self._began = math.inf
        self._lags: dict[float, float] = {}  # by poll
        self._polled, self._arrivals = 0.0, deque[float]()

    @property
    def value(self) -> T:
        if self._value is None:
            raise VehicleError(f"nothing usable has come on {self.topic}")
        return self._value

    @property
    def rate(self) -> float:
        """Messages a second, or 0 until that can be told."""
        span = min(self._polled - self._began, RATE_WINDOW)
        return len(self._arrivals) / span if span >= RATE_WINDOW / 2 else 0.0

    def check(self) -> None:
        """Raise `VehicleError` unless exactly one sender has been heard."""
        if self.value is not None and self._senders() > 1:
            raise VehicleError(
                f"several vehicles publish {self.topic}; give each its own namespace"
            )

    def poll(self, now: float, changing: bool = False, viewpoint: Matrix | None = None) -> bool:
        """Whether the value changed. It must if it is `changing`, or once `viewpoint` has."""
        self._lag += self._creep * (now - self._polled)
        self._polled, self.news, changed = now, [], False
        for message in self._take():
            self._began = min(self._began, now)
            self._arrivals.append(now)
            if (value := self._read(message)) is None:
                continue
            self.news.append(value)
            taken = _seconds(message)
            stamp = now - self._lateness(now, now - taken) if taken else now
            if not _same(value, self._value):
                self._value, self._frozen, changed = value, False, True
                self._first = stamp, viewpoint
            elif _apart(viewpoint, self._first[1]):
                self._frozen, self.stamp = True, self._first[0]
            if not self._frozen:
                self.stamp, self.taken = stamp, taken
        self._frozen |= changing
        while self._arrivals and self._arrivals[0] <= now - RATE_WINDOW:
            self._arrivals.popleft()
        return changed

    def _lateness(self, now: float, lag: float) -> float:
        """The two clocks differ by an unknown amount, so the least lag counts as none.

        It must show in several polls: one that was held up after `now` sees too small a lag.
        """
        self._lags[now] = lag
        if len(self._lags) > CONFIRMATIONS:
            del self._lags[next(iter(self._lags))]
            self._lag = min(self._lag, max(self._lags.values()))
        if lag - self._lag > CLOCK_STEP:
            self._lag, self._lags = math.inf, {}
        return max(lag - self._lag, 0.0)


def finite(*numbers: float) -> tuple[float, ...] | None:
    return numbers if math.isfinite(sum(numbers)) else None


def _apart(a: Matrix | None, b: Matrix | None) -> bool:
    return a is not None and b is not None and math.dist(a, b) > NEW_VIEW


def _same(a: Any, b: Any) -> bool:
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b


def _seconds(message: Any) -> float:
    header = getattr(message, "header", None)
    return header.stamp.sec + 1e-9 * header.stamp.nanosec if header else 0.0
