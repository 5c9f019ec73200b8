"""The processes that train together, and how they share an update without changing it."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")
Update = Sequence[Any]  # a process's micro-batches of one optimiser step
Progress = Callable[[str, int, int, dict[str, float]], None]  # what, of how many, done, figures


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    wait: Callable[[], None] = lambda: None  # for the others
    progress: Progress = lambda *_: None

    @property
    def threads(self) -> int:
        """This process's share of its computer's cores."""
        return max(1, len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))

    def share(self, count: int) -> int:
        return len(range(self.rank, count, self.size))

    def updates(
        self, steps: range, samples: Callable[[int], Sequence[T]], micro: int,
        collate: Callable[[Sequence[T]], Any],
    ) -> Generator[Update, None, None]:  # fmt: skip
        """Micro-batches are cut first and then dealt out, so the team's size changes nothing."""

        def mine(step: int) -> list[Sequence[T]]:
            drawn = samples(step)
            firsts = range(0, len(drawn), micro)[self.rank :: self.size]
            return [drawn[first : first + micro] for first in firsts]

        parts = (part for step in steps for part in mine(step))
        with closing(ahead(collate, parts, self.threads)) as made:
            for step in steps:
                yield list(islice(made, len(mine(step))))


def ahead(work: Callable[[T], U], items: Iterable[T], threads: int) -> Generator[U, None, None]:
    """As `map`, in threads that stay a little ahead of the reader."""
    pool, coming = ThreadPoolExecutor(threads), deque[Future[U]]()
    try:
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > max(2 * threads, 16):
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
