"""A cache on disk with one row for each step of each episode. Memory holds none of it."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vln_core.errors import InputError
from vln_core.files import atomic
from vln_train.team import Team, ahead

SHARD = 16  # episodes in a file; an interrupted fill loses no more than that
Array = NDArray[Any]


class Rows:
    def __init__(self, folder: Path, starts: NDArray[np.int64], row: DTypeLike) -> None:
        """`starts` has each episode's first row, and then the number of rows."""
        self.folder, self._starts, self.row = folder, starts, np.dtype(row)

    def fill(self, make: Callable[[int], Array], team: Team, threads: int = 1) -> "Rows":
        """Make whatever is missing. Each process of the team makes its share."""
        firsts = range(0, len(self._starts) - 1, SHARD)
        missing = [first for first in firsts if not self._file(first).exists()]
        self.folder.mkdir(parents=True, exist_ok=True)
        needed = sum(self._offset(self._episodes(first).stop, first) for first in missing)
        if needed > (free := shutil.disk_usage(self.folder).free):
            raise InputError(
                f"{self.folder} needs {needed / 1e9:.1f} GB and has {free / 1e9:.1f}; see --cache"
            )
        team.wait()
        mine = [first for first in missing if first // SHARD % team.size == team.rank]
        made = ahead(make, (n for first in mine for n in self._episodes(first)), threads)
        for done, first in enumerate(mine, 1):
            self._write(first, (next(made) for _ in self._episodes(first)))
            team.progress(f"caching {self.folder.name.partition('-')[0]}", len(mine), done, {})
        team.wait()
        return self

    def read(self, episode: int, step: int = 0, count: int | None = None) -> Array:
        count = count or int(self._starts[episode + 1] - self._starts[episode]) - step
        offset = self._offset(episode, episode - episode % SHARD) + step * self.row.itemsize
        rows = np.fromfile(file := self._file(episode), self.row, count, offset=offset)
        if len(rows) < count:
            raise InputError(f"{file} is cut short; delete it, and it will be made again")
        return rows

    def _write(self, first: int, episodes: Iterable[Array]) -> None:
        with atomic(self._file(first)) as draft, draft.open("wb") as file:
            for rows in episodes:
                np.asarray(rows, self.row.base).tofile(file)

    def _episodes(self, first: int) -> range:
        return range(first, min(first + SHARD, len(self._starts) - 1))

    def _offset(self, episode: int, first: int) -> int:
        return int(self._starts[episode] - self._starts[first]) * self.row.itemsize

    def _file(self, episode: int) -> Path:
        return self.folder / f"{episode // SHARD}.bin"
