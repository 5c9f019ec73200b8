"""Grids that are laid on the ground."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Raster(NamedTuple):
    """Rows go north and columns east, from the south-west corner at (x, y)."""

    values: NDArray[Any]
    x: float
    y: float
    cell: float

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """The row and column of the cell that is nearest to a point."""
        rows, columns = self.values.shape[:2]
        row, column = math.floor((y - self.y) / self.cell), math.floor((x - self.x) / self.cell)
        return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)

    def points(self, cells: Any) -> NDArray[np.float64]:
        """The x and y of the middles of cells, given as … × (row, column)."""
        return (np.asarray(cells)[..., ::-1] + 0.5) * self.cell + (self.x, self.y)

    def covers(self, x: float, y: float) -> bool:
        rows, columns = self.values.shape[:2]
        return 0 <= x - self.x < columns * self.cell and 0 <= y - self.y < rows * self.cell
