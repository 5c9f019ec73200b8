"""The simulator's time, which a client may pause and step."""

import time


class PausableClock:
    def __init__(self) -> None:
        self._lost, self._paused_at = 0.0, float("inf")

    def __call__(self) -> float:
        return min(time.monotonic(), self._paused_at) - self._lost

    def pause(self, paused: bool) -> None:
        shown, now = self(), time.monotonic()
        self._lost, self._paused_at = now - shown, now if paused else float("inf")

    def step(self, seconds: float) -> None:
        if not 0 <= seconds <= 60:
            raise ValueError("continue for at most a minute at a time")
        self.pause(True)
        self._lost -= seconds
