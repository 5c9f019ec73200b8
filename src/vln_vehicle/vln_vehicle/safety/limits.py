"""The supervisor's settings. The defaults are for a simulator; `AIRCRAFT` has an aircraft's."""

from typing import Any

from pydantic import Field, model_validator

from vln_core.config import Config
from vln_core.mission import MAX_STEPS

STALE = 0.3  # seconds; with a tick or two more, the vehicle brakes within half a second
OVERSHOOT = 0.5  # metres
GONE = 1.5  # seconds of silence after which the supervisor or the vehicle node gives the other up


class Limits(Config):
    aircraft: bool = False
    """It moves only when enabled, and every halt latches."""
    barred: str = ""
    """Why it cannot be enabled, if the launch arguments rule that out."""

    floor: float = 2.0
    ceiling: float = 120.0
    fence: list[float] = []
    """East and north of each corner in turn."""
    fence_clear: bool = True
    """It may move in directions that nothing senses."""
    speed: float = Field(default=5.0, gt=0, le=15)
    acceleration: float = Field(default=1000.0, gt=0)  # a simulator limits its own
    braking: float = Field(default=3.0, gt=0)
    """The deceleration that it is trusted to have."""
    radius: float = Field(default=0.6, gt=0, le=5)
    margin: float = Field(default=0.4, ge=0, le=10)

    min_battery: float = Field(default=0.3, ge=0, lt=1)
    tracking_error: float = Field(default=8.0, gt=0)
    """Metres by which its motion may depart from the orders, beyond a second's travel."""
    position_error: float = Field(default=8.0, gt=0)
    """Metres by which its position may depart from what its velocity adds up to."""

    max_steps: int = Field(default=MAX_STEPS, gt=0, le=100_000)
    longest_move: float = Field(default=10.0, gt=0)
    time_limit: float = Field(default=86_400.0, gt=0, le=86_400)
    watchdog: float = Field(default=60.0, gt=0)
    """Seconds without a decision after which the mission ends as a fault."""

    @model_validator(mode="after")
    def _has_room(self) -> "Limits":
        if self.floor + 2 * self.inset >= self.ceiling:
            room = f"more than {2 * self.inset:g} m"
            raise ValueError(
                f"floor ({self.floor:g}) must lie {room} below ceiling ({self.ceiling:g})"
            )
        return self

    @property
    def keep(self) -> float:
        """How far its centre stays from every obstacle."""
        return self.radius + self.margin

    @property
    def inset(self) -> float:
        """How far within the fence and the band it stays, for errors that go unnoticed."""
        return self.position_error + self.margin if self.aircraft else OVERSHOOT


AIRCRAFT: dict[str, Any] = {
    "aircraft": True,
    "fence_clear": False,
    "speed": 2.0,
    "acceleration": 2.0,
    "braking": 2.0,
    "radius": 0.75,  # an M350 with its propellers
    "margin": 1.0,  # gusts move a hovering aircraft by most of this
    "tracking_error": 1.5,
    "position_error": 1.5,
}
