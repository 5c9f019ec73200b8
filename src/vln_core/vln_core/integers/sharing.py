"""Tasks for numba's threads. One that has done its own goes on with the others'.

With fixed shares, all would wait for whichever core is slowest, or is busy with another node.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Shares = NDArray[np.int64]  # for each thread, its next task and the end of its own
_APART = 16  # numbers, so that no two threads count in one cache line


@njit
def shares_of(tasks: int, threads: int) -> Shares:
    shares = np.empty((threads, _APART), np.int64)
    for thread in range(threads):
        shares[thread, 0] = tasks * thread // threads
        shares[thread, 1] = tasks * (thread + 1) // threads
    return shares


@njit
def claimed(shares: Shares, thread: int) -> Iterator[int]:
    """Tasks that no other thread gets, until none is left."""
    for turn in range(len(shares)):
        owner = (np.int64(thread) + turn) % len(shares)
        task = _count(shares[owner])
        while task < shares[owner, 1]:
            yield task
            task = _count(shares[owner])


@intrinsic
def _count(_typing: Any, share: Any) -> Any:
    """Its first number, to which it adds one, atomically."""

    def emit(context: Any, code: Any, _signature: Any, arguments: Any) -> Any:
        first = context.make_array(share)(context, code, arguments[0]).data
        return code.atomic_rmw("add", first, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(share), emit
