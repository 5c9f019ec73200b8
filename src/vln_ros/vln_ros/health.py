"""A node's account of itself, as standard diagnostics."""

import resource
import time
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

LATE = 1.5  # a tick is late if it comes this many periods after the last


class Health:
    def __init__(self, name: str) -> None:
        self._name, self._ticked = name, 0.0
        self._counts = {"ticks": 0, "late_ticks": 0}
        self._slowest = 0.0
        self.report(DiagnosticStatus.OK, "running")

    def report(self, level: bytes, message: str) -> None:
        self._level, self._message = level, message

    def tick(self, period: float) -> None:
        now = time.monotonic()
        self._counts["ticks"] += 1
        self._counts["late_ticks"] += 0 < self._ticked < now - LATE * period
        self._ticked = now

    def stepped(self, seconds: float) -> None:
        self._slowest = max(self._slowest, seconds)

    def status(self) -> Any:
        resident, mapped = map(int, Path("/proc/self/statm").read_text().split()[1:3])
        pages = resident - mapped  # Linux drops and reloads the pages of files as it likes
        values = self._counts | {
            "slowest_step_ms": round(1000 * self._slowest, 1),  # since the last report
            "memory_mb": round(pages * resource.getpagesize() / 2**20, 1),
        }
        self._slowest = 0.0
        return DiagnosticStatus(
            level=self._level, name=self._name, message=self._message,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )  # fmt: skip
