"""How a multirotor follows a velocity command: with a lag, and within its limits."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

LAG = 0.3  # seconds
ACCELERATION = 5.0
SPEED = 15.0
YAW_RATE = math.radians(120)


@njit(cache=True, nogil=True)
def respond(
    velocity: NDArray[np.float64], command: NDArray[np.float64], dt: float
) -> NDArray[np.float64]:
    """The velocity `dt` seconds later."""
    wanted = command * min(1.0, SPEED / max(math.sqrt((command**2).sum()), 1e-9))
    change = (wanted - velocity) * (1 - math.exp(-dt / LAG))
    return velocity + change * min(1.0, ACCELERATION * dt / max(math.sqrt((change**2).sum()), 1e-9))
