"""Pillow's antialiased bicubic resizing, several times as fast."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numba import boolean, float32, int64, njit, types, uint8
from numpy.typing import NDArray

from vln_core.frames import Floats

BAND = 16  # rows that are resized across together, side by side in the processor's vectors
Indices = NDArray[np.int64]
_BYTES, _TAPS = types.Array(uint8, 2, "C", readonly=True), (int64[:, ::1], float32[:, ::1])


def resize(image: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    rows, columns = image.shape[:2]
    bgr = image.strides[2] < 0  # BGR that is viewed as RGB is read as it lies
    flat = np.ascontiguousarray(image[..., ::-1] if bgr else image).reshape(rows, 3 * columns)
    return _resize(flat, bgr, *_taps(rows, height), *_taps(columns, width))


@lru_cache(maxsize=16)
def _taps(before: int, after: int) -> tuple[Indices, Floats]:
    """For each new row or column, the old ones that make it and their weights, in fours."""
    reach, centres = 2 * max(before / after, 1), (np.arange(after)[:, None] + 0.5) * before / after
    used = np.floor(centres - reach + 0.5).astype(np.int64) + np.arange(4 * math.ceil(reach / 2))
    x = (2 * abs(used + 0.5 - centres) / reach).clip(max=2)
    cubic = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2)
    cubic *= (used >= 0) & (used < before)
    return used.clip(0, before - 1), (cubic / cubic.sum(axis=1, keepdims=True)).astype(np.float32)


@njit(fastmath=True, inline="always")
def _mix(lines: NDArray[Any], used: Indices, weights: Floats, mixed: Floats) -> None:
    for x in range(len(mixed)):
        mixed[x] = 0
    for k in range(0, len(used), 4):
        a, b, c, d = lines[used[k]], lines[used[k + 1]], lines[used[k + 2]], lines[used[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for x in range(len(mixed)):
            mixed[x] += p * a[x] + q * b[x] + r * c[x] + s * d[x]


@njit([(_BYTES, boolean, *_TAPS, *_TAPS)], cache=True, nogil=True, fastmath=True)
def _resize(
    flat: NDArray[np.uint8], bgr: bool, rows: Indices, down: Floats, columns: Indices,
    across: Floats,
) -> NDArray[np.uint8]:  # fmt: skip
    height, width, length = len(rows), len(columns), flat.shape[1]
    band, turned = np.zeros((BAND, length), np.float32), np.empty((length, BAND), np.float32)
    pixels, pixel = turned.reshape(-1, 3 * BAND), np.empty(3 * BAND, np.float32)
    narrow, small = np.empty((width, 3 * BAND), np.uint8), np.empty((height, width, 3), np.uint8)
    red, blue = (2 * BAND, 0) if bgr else (0, 2 * BAND)
    for top in range(0, height, BAND):
        count = min(BAND, height - top)
        for y in range(count):
            _mix(flat, rows[top + y], down[top + y], band[y])
        for x in range(length):
            for y in range(BAND):
                turned[x, y] = band[y, x]
        for x in range(width):
            _mix(pixels, columns[x], across[x], pixel)
            for k in range(3 * BAND):
                narrow[x, k] = np.minimum(np.maximum(np.int32(pixel[k] + np.float32(0.5)), 0), 255)
        for y in range(count):
            line = small[top + y]
            for x in range(width):
                line[x, 0], line[x, 2] = narrow[x, red + y], narrow[x, blue + y]
                line[x, 1] = narrow[x, BAND + y]
    return small
