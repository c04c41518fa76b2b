"""Distances, neighbours and ranks in the data or in the map, with ties respected."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skmanifoldcheck._jit import inlined, kernel
from skmanifoldcheck._validation import Floats, Indices, Table, precision_of, unit_scale
from skmanifoldcheck.distances import Metric, metric_space
from skmanifoldcheck.metrics._counting import RankCounter, typical_distance

# Distances this close are equal but for the arithmetic that gave them.
_TIE = 1e-12
# Whatever the offset, distances this far apart, relative to a typical one, are no tie.
_MAX_SLACK = 1e-4
# Past this many neighbours a row, sorting its distances is quicker than searching for each.
_FEW_NEIGHBORS = 64
# The squares of larger coordinates, as of an absurd cell, overflow single precision.
_SINGLE_RANGE = 1e15


class Neighborhoods(NamedTuple):
    """Each row's k nearest as flat lists. Rows tied for the last places share their weight."""

    rows: Indices
    columns: Indices
    weights: Floats

    def mean(self, values: np.ndarray) -> Floats:
        """Each row's weighted mean of a value for each neighbour."""
        return np.bincount(self.rows, self.weights * values) / np.bincount(self.rows, self.weights)

    def share_alike(self, own_classes: Indices, classes: Indices) -> Floats:
        """The share of each row's neighbours that are of its own class."""
        return self.mean(classes[self.columns] == own_classes[self.rows])


class Ranks(NamedTuple):
    """The sorting order of each row, and for each entry the first and last rank of its tie."""

    order: Indices
    first: Indices
    last: Indices


class ScoredSpace:
    """A table under a metric, and the rows of it that are scored."""

    def __init__(self, X: Table, metric: Metric, rows: Indices) -> None:
        self.space, self.rows = metric_space(X, metric), rows
        self.extent = float(self.space.between([0]).max())
        self.unit = self.extent or 1.0
        self._typical = typical_distance(self.space.pairwise, self.space.n_rows)
        self.nearest = np.empty((len(rows), 0), dtype=np.intp)
        self.settled = np.zeros(len(rows), dtype=bool)
        self._X, points = X, self.space.coordinates
        self.has_points = isinstance(points, np.ndarray) and unit_scale(points) < _SINGLE_RANGE
        # Stored coordinates are rounded, the more so the farther they lie from the origin.
        self.precision = 2 * precision_of(X)
        self.slack = np.zeros(len(rows))
        if metric == "euclidean" and not sparse.issparse(X):
            magnitudes = np.maximum(X.max(axis=1), -X.min(axis=1))[rows]
            self.slack = np.minimum(self.precision * magnitudes, _MAX_SLACK * self._typical)

    @cached_property
    def _counter(self) -> RankCounter:
        return RankCounter(self.space.coordinates)

    def count_ranks(
        self, part: slice | Indices, neighbors: Neighborhoods, n_jobs: int | None
    ) -> Indices | None:
        """The ranks of a few neighbours with no distance matrix, where that can be done."""
        own, (rows, columns, _) = self.rows[part], neighbors
        if not self.has_points or len(rows) > _FEW_NEIGHBORS * len(own):
            return None
        shrink, slack = 1 - _TIE - self.precision, 1e-15 + self.slack[part] / self._typical
        return self._counter.ranks(own, rows, columns, shrink, slack, n_jobs)

    def search(self, k: int, n_jobs: int | None) -> None:
        """Find the k nearest ahead of a sweep, which then measures only rows with a tie."""
        if self.has_points and k < min(_FEW_NEIGHBORS, self.space.n_rows - 1):
            found = self.space.query(self._X[self.rows], k + 2, n_jobs=n_jobs)
            self.nearest = found.indices[:, :-1]
            self.settled = found.distances[:, -1] > found.distances[:, -2] * (1 + _TIE)


class Distances:
    """From some of the scored rows to all rows. Each view is computed on first use."""

    def __init__(self, scored: ScoredSpace, part: slice | Indices) -> None:
        self._scored, self._part = scored, part
        self._rows, self.unit = scored.rows[part], scored.unit
        self._own = np.arange(len(self._rows)), self._rows
        # Not cached_property, whose lock in Python 3.11 would let one thread work at a time.
        self._values: Floats | None = None
        self._ranks: Ranks | None = None

    @property
    def values(self) -> Floats:
        """The distances, with minus infinity from a row to itself so that it has rank 0."""
        if self._values is None:
            self._values = self._scored.space.between(self._rows)
            self._values[self._own] = -np.inf
        return self._values

    @property
    def ranks(self) -> Ranks:
        if self._ranks is None:
            self._ranks = rank_rows(self.sorted())
        return self._ranks

    def sorted(self) -> "Sorted":
        return sort_rows(self.values, self._scored.precision, self._scored.slack[self._part])

    def nearest(self, k: int) -> Neighborhoods:
        if self._scored.settled[self._part].all():
            nearest = self._scored.nearest[self._part]
            rows, places = np.nonzero(nearest != self._rows[:, None])
            return Neighborhoods(rows, nearest[rows, places], np.ones(len(rows)))
        radii = np.partition(self.values, k, axis=1)[:, k]
        within = self.values <= radii[:, None] * (1 + _TIE)
        within[self._own] = False
        rows, columns = np.divmod(np.flatnonzero(within), within.shape[1])
        on_edge = self.values[rows, columns] >= radii[rows] * (1 - _TIE)
        places = k - np.bincount(rows, ~on_edge)
        shares = places / np.bincount(rows, on_edge)
        return Neighborhoods(rows, columns, np.where(on_edge, shares[rows], 1.0))

    def ranks_of(self, neighbors: Neighborhoods, n_jobs: int | None = None) -> Indices:
        """The best rank that a tie allows each neighbour that was found in the other space."""
        counted = self._scored.count_ranks(self._part, neighbors, n_jobs)
        return self.ranks.first[neighbors.rows, neighbors.columns] if counted is None else counted


class Sorted(NamedTuple):
    """Each row's values, rising, with their columns and what counts as a tie among them."""

    values: Floats
    order: Indices
    shrink: float
    slack: Floats


def sort_rows(values: Floats, precision: float, slack: Floats) -> Sorted:
    """Values within a relative precision plus the row's slack are tied."""
    # Distances sort as their bits do. With its column in its last bits, each needs only a plain
    # sort, which is several times quicker than an argsort.
    n_columns = values.shape[1]
    last_bits = 2 ** (n_columns - 1).bit_length() - 1
    keys = np.add(values, 0.0, order="C").view(np.int64)  # the sum turns -0.0 into 0.0
    keys &= ~last_bits
    keys |= np.arange(n_columns)
    keys.sort(axis=1)
    order = keys & last_bits
    keys ^= order
    shrink = 1 - _TIE - precision - last_bits * np.finfo(np.float64).eps
    return Sorted(keys.view(np.float64), order, shrink, slack)


def rank_rows(rows: Sorted) -> Ranks:
    """Rank each row from 0."""
    ranks = Ranks(rows.order, np.empty_like(rows.order), np.empty_like(rows.order))
    _mark_ties(rows, ranks.first, ranks.last)
    return ranks


@inlined
def is_tied(rows: Sorted, row: int, start: int, place: int) -> bool:
    """Whether a sorted value is within the tie that begins at ``start``."""
    return not rows.values[row, place] * rows.shrink - rows.slack[row] > rows.values[row, start]


@kernel
def _mark_ties(rows: Sorted, first: Indices, last: Indices) -> None:
    order, n = rows.order, rows.order.shape[1]
    for row in range(len(order)):
        start = 0
        for place in range(n):
            if not is_tied(rows, row, start, place):
                start = place
            first[row, np.uint64(order[row, place])] = start
        stop, following = n - 1, start
        for place in range(n - 1, -1, -1):
            column = np.uint64(order[row, place])
            if first[row, column] != following:
                stop, following = place, first[row, column]
            last[row, column] = stop
