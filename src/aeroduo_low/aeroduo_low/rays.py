"""A point cloud as the navigator sees it, and the shield that brakes for it.

Training and flight share these functions. Points and goals are relative to the drone, on the
world's axes. The goal frame has x level towards the goal and z up.
"""

import math

import numpy as np
from numba import njit

from vln_core.frames import Floats, Matrix

AZIMUTHS, ELEVATIONS = 36, 4  # 10° apart: anticlockwise from the goal, and upwards from -10°
REACH = 12.0
TOP_SPEED = 5.0  # the highest limit that the policy was trained for
STATE = 7
OBSERVATION = AZIMUTHS * ELEVATIONS + STATE
_BIN = math.radians(10)

MARGIN = 0.8  # metres from the drone's centre that the shield keeps free
BRAKING, REACTION = 3.0, 0.45  # what the shield counts on: m/s², and seconds of lag and delay


@njit(cache=True, nogil=True, fastmath=True)
def cast(points: Floats, goal: Matrix, reach: float) -> Floats:
    """The paper's 3D ray casting: the nearest point about each ray, or `reach`."""
    ranges = np.full((AZIMUTHS, ELEVATIONS), reach, np.float32)
    ahead = math.atan2(goal[1], goal[0])
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        distance = math.sqrt(x * x + y * y + z * z)
        if 0 < distance < reach:
            sine = z / distance  # the bins' edges lie at -15°, -5°, 5°, 15° and 25°
            if -0.2588 < sine < 0.4226:
                row = (sine > -0.0872) + (sine > 0.0872) + (sine > 0.2588)
                column = math.floor((math.atan2(y, x) - ahead) / _BIN + 0.5) % AZIMUTHS
                ranges[column, row] = min(ranges[column, row], distance)
    return ranges


@njit(cache=True, nogil=True)
def turned(vector: Matrix, goal: Matrix, sign: int) -> Matrix:
    """From the goal frame to the world's axes, or back with a sign of -1."""
    angle = sign * math.atan2(goal[1], goal[0])
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array(
        [cos * vector[0] - sin * vector[1], sin * vector[0] + cos * vector[1], vector[2]]
    )


@njit(cache=True, nogil=True)
def observe(ranges: Floats, goal: Matrix, velocity: Matrix, limit: float) -> Floats:
    seen = np.empty(OBSERVATION, np.float32)
    seen[:-STATE] = (1 - ranges.ravel() / REACH) ** 2  # squared, to tell near ranges apart
    seen[-STATE] = min(math.hypot(goal[0], goal[1]), REACH) / REACH
    seen[-STATE + 1] = min(max(goal[2] / 3, -1), 1)
    seen[-STATE + 2 : -2] = 2 * turned(velocity, goal, -1) / limit
    seen[-2], seen[-1] = limit / TOP_SPEED, ranges.min() / 3
    return seen


@njit(cache=True, nogil=True)
def straight(goal: Matrix, limit: float) -> Matrix:
    """The velocity that flies at the goal and slows for it."""
    return goal * min(1.0, limit / max(math.sqrt((goal**2).sum()), 1e-9))


@njit(cache=True, nogil=True)
def steer(action: Floats, goal: Matrix, limit: float) -> Matrix:
    """The policy's action is a change to flying straight, in the goal frame."""
    direct = straight(goal, limit)
    speed = math.sqrt((direct**2).sum())
    change = np.array([1.5 * action[0], 1.5 * action[1], 0.2 * action[2]]) * speed
    velocity = direct + turned(change, goal, 1)
    velocity[2] += 0.5 * min(max(goal[2], -2), 2)  # a far goal would correct the height too slowly
    return straight(velocity, limit)


@njit(cache=True, nogil=True, fastmath=True)
def shield(command: Matrix, points: Floats, velocity: Matrix) -> Matrix:
    """The nearest velocity from which the drone could stop short of every point."""
    x, y, z = command[0], command[1], command[2]
    fastest, speed = 1 + math.sqrt((command**2).sum()), math.sqrt((velocity**2).sum())
    horizon = MARGIN + REACTION * speed + max(fastest**2 / (2 * BRAKING), fastest / 2)
    # For each point that could matter: its direction, and the fastest allowed approach.
    limits, count = np.empty((len(points), 4)), 0
    for index in range(len(points)):
        px, py, pz = points[index, 0], points[index, 1], points[index, 2]
        if 0 < px * px + py * py + pz * pz < horizon**2:
            distance = np.float64(math.sqrt(px * px + py * py + pz * pz))
            nx, ny, nz = px / distance, py / distance, pz / distance
            closing = velocity[0] * nx + velocity[1] * ny + velocity[2] * nz
            room = distance - MARGIN - REACTION * max(closing, 0.0)
            allowed = min(math.sqrt(2 * BRAKING * room), 2 * room) if room > 0 else max(room, -1.0)
            limits[count] = nx, ny, nz, allowed
            count += 1
    for attempt in range(6):
        worst, culprit, scale = 1e-3, -1, 1.0
        for index in range(count):
            nx, ny, nz, allowed = limits[index]
            wanted = x * nx + y * ny + z * nz
            if wanted - allowed > worst:
                worst, culprit = wanted - allowed, index
            if wanted > max(allowed, 0.0) + 0.05:
                scale = min(scale, max(allowed, 0.0) / wanted)
        if culprit < 0 or attempt == 5:  # if it is squeezed between points, it slows down
            break
        nx, ny, nz, _ = limits[culprit]
        x, y, z = x - worst * nx, y - worst * ny, z - worst * nz
    return np.array([x, y, z]) * scale
