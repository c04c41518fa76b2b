"""What every metric offers: distances, neighbours and landmarks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices, Table
from skmanifoldcheck.distances._search import Neighbors, nearest_by_blocks, without_self

Metric: TypeAlias = str | Callable[[Floats, Floats], float]
Rows: TypeAlias = Indices | slice | list[int]

ALL = slice(None)
_BAND = 64


class Landmarks(NamedTuple):
    """Rows that cover the table: every row lies within ``radius`` of one of them."""

    indices: Indices
    radius: float


def farthest_points(distances_from: Callable[[int], Floats], first: int, count: int) -> Landmarks:
    """Greedy landmarks, each the row that is farthest from those before it."""
    chosen, gaps = [first], distances_from(first).copy()
    while len(chosen) < count and gaps[farthest := int(gaps.argmax())] > 0:
        chosen.append(farthest)
        np.minimum(gaps, distances_from(farthest), out=gaps)
    return Landmarks(np.array(chosen), float(gaps.max()))


class MetricSpace(ABC):
    """The rows of a table under a metric. Distances are in the metric's own units.

    Attributes
    ----------
    n_rows : int
    coordinates : ndarray, CSR matrix or None
        Points whose Euclidean distances rise with the metric's, where there are such points.
        They are neither centred nor in any set unit, and must not be written to.
    """

    n_rows: int
    coordinates: Table = None

    @abstractmethod
    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        """Distances between two sets of the table's own rows."""

    @abstractmethod
    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        """Distances from new, validated rows to the table's rows."""

    def pairwise(self, rows: Rows = ALL) -> Floats:
        """The symmetric matrix of distances among some rows, with a zero diagonal."""
        rows = np.arange(self.n_rows)[rows]
        lower = np.zeros((len(rows), len(rows)))
        for band in row_blocks(len(rows), 1, budget=_BAND):  # between bands, Ctrl-C is heard
            part = self.between(rows[band], rows[: band.stop])
            lower[band, : band.stop] = np.tril(part, band.start - 1)
        return lower + lower.T

    def neighbors(
        self, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        """Each row's k nearest other rows; ``approximate`` allows a few misses at scale."""
        shape = (self.n_rows, self.n_rows)
        return without_self(nearest_by_blocks(self.between, shape, k + 1, n_jobs))

    def query(
        self, X: Table, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        """The k rows of the table that are nearest to each new row."""
        shape = (X.shape[0], self.n_rows)
        return nearest_by_blocks(lambda block: self.cross(X[block]), shape, k, n_jobs)

    def landmarks(self, n_landmarks: int) -> Landmarks:
        """Farthest-point landmarks; fewer than asked for if they already cover every row."""
        return farthest_points(
            lambda row: self.between([row])[0], self._outermost_row(), n_landmarks
        )

    def _outermost_row(self) -> int:
        return int(self.between([0]).argmax())
