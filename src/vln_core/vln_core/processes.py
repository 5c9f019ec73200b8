"""Processes that end with their parent, and reuse their memory."""

import atexit
import ctypes
import gc
import signal
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")
_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def die_with_parent() -> None:
    """Have Linux send this process SIGTERM when its parent ends, even by SIGKILL."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def tune_memory() -> None:
    """Have glibc reuse large blocks. By default each big tensor faults its pages in afresh."""
    atexit.register(gc.freeze)  # a last collection would go through all of torch, for nothing
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**30)


def return_freed_memory() -> None:
    ctypes.CDLL(None).malloc_trim(0)


def worker_pool(jobs: int) -> "ProcessPoolExecutor":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    return ProcessPoolExecutor(jobs, get_context("spawn"), become_worker)


def in_parallel(
    work: Callable[[Any], T], tasks: Iterable[Any], jobs: int, at_once: int = 10
) -> Iterator[T]:
    """A process is given up to `at_once` tasks, and their results come back together."""
    pool, tasks = worker_pool(jobs), list(tasks)
    try:  # neighbours often share a town, which each process would otherwise build
        yield from pool.map(work, tasks, chunksize=min(at_once, 1 + len(tasks) // (8 * jobs)))
    finally:
        pool.shutdown(cancel_futures=True)


def become_worker() -> None:
    die_with_parent()
    tune_memory()
