"""Vectors of three as tuples, which numba's kernels keep in registers."""

from typing import Any

from numba import njit

_inlined = njit(forceinline=True, fastmath=False)  # or it would depend on who called first


@_inlined
def row_of(rows: Any, number: int) -> Any:
    return rows[number, 0], rows[number, 1], rows[number, 2]


@_inlined
def less(a: Any, b: Any) -> Any:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@_inlined
def cross(a: Any, b: Any) -> Any:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inlined
def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inlined
def times(matrix: Any, vector: Any) -> Any:
    """The matrix is three rows."""
    return dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)


@_inlined
def rows_of(matrix: Any) -> Any:
    return row_of(matrix, 0), row_of(matrix, 1), row_of(matrix, 2)
