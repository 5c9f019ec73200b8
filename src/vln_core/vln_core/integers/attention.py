"""Attention in float32. With AVX-512 it takes half of torch's time."""

import math

import numpy as np
import torch
from numba import njit, prange
from numpy import float32
from torch import Tensor

from vln_core.frames import Floats
from vln_core.integers.kernels import FAST, exp
from vln_core.integers.tile import COLUMNS, ROWS, float_tile


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    """As `vln_core.layers.attend`."""
    batch, heads, tokens, width = q.shape
    out = torch.empty(batch, tokens, heads, width)  # as the next layer wants it
    _attend(*(each.detach().numpy() for each in (q, k, v)), causal, out.numpy())
    return out.transpose(1, 2)


@njit(cache=True, parallel=True, **FAST)
def _attend(q: Floats, k: Floats, v: Floats, causal: bool, out: Floats) -> None:
    batch, heads = q.shape[:2]
    for task in prange(batch * heads):
        sequence, head = divmod(np.int64(task), heads)
        shared = sequence, head // (heads // k.shape[1])
        keys, values = _gathered(k[shared]), _gathered(v[shared])
        _head(q[sequence, head], keys, values, causal, out[sequence], head)


@njit(**FAST)
def _gathered(rows: Floats) -> Floats:
    """A head's rows lie far apart. Copied just before they are used, they stay in the cache."""
    near = np.empty(rows.shape, float32)
    for number in range(len(rows)):
        given, places = np.ascontiguousarray(rows[number]), near[number]
        for k in range(len(given)):
            places[k] = given[k]
    return near


@njit(**FAST)
def _head(q: Floats, k: Floats, v: Floats, causal: bool, out: Floats, head: int) -> None:
    """Each query has a column, so that the softmax's sums and maxima are all between vectors."""
    tokens, width = q.shape
    queries, scores, mixed = _aligned(width), _aligned(tokens + ROWS), _aligned(width + ROWS)
    for first in range(0, tokens, COLUMNS):
        count = min(COLUMNS, tokens - first)
        seen = first + count if causal else tokens
        for column in range(count):
            for row in range(width):
                queries[row, column] = q[first + column, row] * float32(1 / math.sqrt(width))
        for row in range(0, seen, ROWS):
            float_tile(k[row:], queries, scores[row:])
        for row in range(first if causal else seen, seen):
            scores[row, : row - first] = -1e30
        scores[seen:] = -1e30
        factors = _softmax(scores[: seen + -seen % ROWS])
        for row in range(0, width, ROWS):
            float_tile(v[:seen, row:].T, scores, mixed[row:])
        for column in range(count):
            for row in range(width):
                out[first + column, head, row] = mixed[row, column] * factors[column]


@njit(**FAST)
def _softmax(scores: Floats) -> Floats:
    """Down each column, but for the factors that it returns. Its loops take a tile at a time."""
    tiles = scores.reshape(-1, ROWS * COLUMNS)
    tops, totals = tiles[0].copy(), np.zeros(ROWS * COLUMNS, float32)
    for number in range(len(tiles)):
        tile = tiles[number]
        for k in range(len(tile)):
            tops[k] = max(tops[k], tile[k])
    for k in range(COLUMNS, len(tops)):
        tops[k] = max(tops[k], tops[k - COLUMNS])
    for k in range(len(tops) - COLUMNS):
        tops[k] = tops[k % COLUMNS - COLUMNS]
    for number in range(len(tiles)):
        tile = tiles[number]
        for k in range(len(tile)):
            tile[k] = share = exp(tile[k] - tops[k])
            totals[k] += share
    for k in range(COLUMNS, len(tops)):
        totals[k] += totals[k - COLUMNS]
    return float32(1) / totals[-COLUMNS:]


@njit(**FAST)
def _aligned(rows: int) -> Floats:
    """Zeros that start a cache line."""
    spare = np.zeros(rows * COLUMNS + 16, float32)
    return spare[np.int64(-spare.ctypes.data % 64) // 4 :][: rows * COLUMNS].reshape(rows, COLUMNS)
