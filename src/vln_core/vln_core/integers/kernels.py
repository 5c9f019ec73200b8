"""Rounding matrices, and multiplying them.

In 16 bits, each row is scaled to a length under √2³¹, so that by Cauchy and Schwarz no product
overflows.
"""

import math
from typing import Any

import numpy as np
from numba import njit, prange
from numpy import float32, int8, int16, int32, uint8
from numpy.typing import NDArray

from vln_core.frames import Floats
from vln_core.integers.sharing import claimed, shares_of
from vln_core.integers.tile import COLUMNS, ROWS, tile

LENGTH = 46_000
LARGEST = 16_383  # a tile adds two such numbers in 16 bits
OFFSET = 128  # makes a byte unsigned
MIXED = 16  # numbers in each rotation
# Panels, in which a few rows take turns, four bytes at a time. Then each row's scale and excess.
Packed = tuple[NDArray[Any], Floats, NDArray[int32]]
FAST = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}  # NaN stays NaN


@njit(cache=True, parallel=True, **FAST)
def pack(
    rows: Floats, width: int, group: int, curve: Floats, norm: Floats, eps: float, smoothing: Floats
) -> Packed:
    """`group` rows to a panel, after `_activate` and `_normalise`. With `smoothing`, in bytes."""
    panels, pairs = (
        math.ceil(len(rows) / group),
        (1 if len(smoothing) else 2) * math.ceil(width / 4),
    )
    numbers = np.empty((panels, pairs, 2 * group), int16)
    scales, excesses = np.empty(panels * group, float32), np.empty(panels * group, int32)
    for panel in prange(panels):
        values, rounded = np.zeros(4 * math.ceil(width / 4), float32), np.empty(2 * pairs, int16)
        given, places = rounded.view(int32), numbers[panel].view(int32)
        for place in range(group):
            row = int(np.int64(panel)) * group + place
            _activate(np.ascontiguousarray(rows[min(row, len(rows) - 1)]), width, curve, values)
            if len(norm):
                _normalise(values, norm, eps)
            if len(smoothing):
                _spread(values, smoothing)
                scales[row], excesses[row] = _round_to_bytes(values, rounded.view(int8))
            else:
                scales[row], excesses[row] = _round(values, rounded)
            for k in range(pairs):
                places[k, place] = given[k]
    return numbers, scales, excesses


@njit(cache=True, parallel=True, **FAST)
def multiply(
    left: Packed, right: Packed, steps: NDArray[uint8], bias: Floats, out: Floats, threads: int
) -> None:
    """left × rightᵀ + bias, padded to whole tiles. Any `steps` widen the right's bytes."""
    rows, columns = len(left[0]), len(right[0])
    shares = shares_of(2 * columns, threads)
    for thread in prange(threads):
        for task in claimed(shares, thread):
            half, column = divmod(task, columns)  # a core starts on the half that is in its cache
            panel = _widened(right[0][column], steps[column]), right[1], right[2], bias
            following = right[0][(column + 1) % columns]
            for row in range(half * rows // 2, (half + 1) * rows // 2):
                corner = ROWS * row, COLUMNS * column
                tile((left[0][row], left[1], left[2]), panel, following, out, corner)


@njit(**FAST)
def _widened(panel: NDArray[Any], steps: NDArray[uint8]) -> NDArray[int16]:
    if not len(steps):
        return panel.view(int16)
    wide = np.empty(panel.shape, int16)
    given, places = panel.ravel(), wide.ravel()
    for first in range(0, len(given), len(steps)):
        for k in range(min(len(steps), len(given) - first)):
            at = np.uint64(first + k)  # an index that might be negative is not vectorised
            places[at] = given[at] * steps[k]
    return wide


@njit(forceinline=True, **FAST)
def _activate(row: Floats, width: int, curve: Floats, values: Floats) -> None:
    """x, or with a curve x × sigmoid(x × curve(x²)). Whatever follows `width` multiplies that."""
    if len(curve):
        a, b, c = curve
        for k in range(width):
            square = min(row[k] * row[k], float32(36))
            values[k] = row[k] / (float32(1) + exp(-row[k] * (a + square * (b + square * c))))
    else:
        for k in range(width):
            values[k] = row[k]
    gates = row[width:]
    for k in range(len(gates)):
        values[k] *= gates[k]


@njit(**FAST)
def exp(x: Any) -> Any:
    """In arithmetic alone, which vectorises: a short series for x / 32, squared five times."""
    x = max(min(x, float32(30)), float32(-30)) * float32(1 / 32)
    y = float32(1 / 2) + x * (float32(1 / 6) + x * float32(1 / 24))
    y = float32(1) + x * (float32(1) + x * y)
    for _ in range(5):
        y *= y
    return y


@njit(forceinline=True, **FAST)
def _normalise(values: Floats, norm: Floats, eps: float) -> None:
    """`norm` is a row of gains. LayerNorm has a row of shifts too, and subtracts the mean."""
    width, centred, total, square = norm.shape[1], float32(len(norm) - 1), float32(0), float32(0)
    for k in range(width):
        total += values[k]
    mean = centred * total / float32(width)
    for k in range(width):
        square += (values[k] - mean) * (values[k] - mean)
    factor = float32(1 / np.sqrt(square / width + eps))
    for k in range(width):
        values[k] = (values[k] - mean) * factor * norm[0, k] + centred * norm[len(norm) - 1, k]


@njit(forceinline=True, **FAST)
def _spread(values: Floats, smoothing: Floats) -> None:
    """Smooth them, and take Hadamard's transform across runs of them, which vectorises."""
    width = len(smoothing)
    for k in range(width):
        values[k] *= smoothing[k]
    whole = width
    while whole % 2 == 0 and whole * MIXED > width:
        run = whole // 2
        for first in range(0, width, whole):
            low, high = values[first : first + run], values[first + run : first + whole]
            for k in range(run):
                low[k], high[k] = low[k] + high[k], low[k] - high[k]
        whole = run


@njit(forceinline=True, **FAST)
def _peak(values: Floats) -> Any:
    peak, bits = int32(0), values.view(int32)
    for k in range(len(values)):
        peak = max(peak, int32(bits[k] & 0x7FFFFFFF))  # a maximum of floats would not vectorise
    return int32(peak).view(float32)


@njit(forceinline=True, **FAST)
def _round_to_bytes(values: Floats, rounded: NDArray[int8]) -> tuple[Any, Any]:
    scale, total = float32(_peak(values) / 127 + 1e-30), int32(0)
    for k in range(len(values)):
        rounded[k] = number = int32(np.rint(values[k] * (float32(1) / scale)))
        total = int32(total + number)
    return scale, int32(OFFSET * total)


@njit(forceinline=True, **FAST)
def _round(values: Floats, rounded: NDArray[int16]) -> tuple[Any, Any]:
    """Returns the scale and the excess."""
    square = float32(0)
    for k in range(len(values)):
        square += values[k] * values[k]
    scale = float32(max(np.sqrt(square) / LENGTH, _peak(values) / LARGEST) + 1e-30)
    for k in range(len(values)):
        rounded[k] = int32(np.rint(values[k] * (float32(1) / scale)))
    excess, second = int32(0), rounded[len(values) // 2 :]
    for k in range(len(second)):
        excess = int32(excess + rounded[k] * second[k])
    return scale, excess
