"""The table, prepared once for every test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skmanifoldcheck._rows import distinct_rows, wild_rows
from skmanifoldcheck._validation import Floats, Indices, Table, check_table
from skmanifoldcheck.dimension import Spectrum, compute_spectrum, gavish_donoho_rank
from skmanifoldcheck.distances import Metric, Neighbors, euclidean_coordinates
from skmanifoldcheck.inference._neighbors import neighbors_of
from skmanifoldcheck.inference._rounding import unround

MAX_GRAPH_ROWS = 6000  # rows whose neighbours are found; more cost time and propose little more
MIN_NOISY_WIDTH = 7  # with fewer columns, the median singular value may be signal


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of a table as independent draws from a density.

    Attributes
    ----------
    coordinates : ndarray of shape (n_samples, n_columns)
        Every row in at most 100 Euclidean columns. It may be the table itself.
    rows : ndarray of shape (n_tested,)
        The rows that are tested: all but wild ones and copies. Their order is random, but does not
        depend on the table's, so any prefix is a sample.
    points : ndarray of shape (n_tested, n_columns)
        Their coordinates, with rounding undone.
    stand_ins : ndarray of shape (n_samples,)
        For each row, the place in ``rows`` of itself or of a copy; -1 for a wild row.
    n_jobs : int or None
    """

    coordinates: Floats
    rows: Indices
    points: Floats
    stand_ins: Indices
    n_jobs: int | None = None

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the first `MAX_GRAPH_ROWS` points, of which there must be two."""
        return compute_spectrum(self.points[:MAX_GRAPH_ROWS])

    @cached_property
    def neighbors(self) -> Neighbors:
        """Among the first `MAX_GRAPH_ROWS` points."""
        return neighbors_of(self.points[:MAX_GRAPH_ROWS], self.n_jobs)


def prepare(
    X: Table, metric: Metric = "euclidean", *, n_jobs: int | None = None, seed: int = 0
) -> Sample:
    """Give a table coordinates, set wild rows aside, merge copies and undo rounding.

    The tests leave ``seed`` alone, so that a table has one answer. Another seed gives another
    order and other undone roundings, and shows how much that answer owes to them.
    """
    coordinates = euclidean_coordinates(check_table(X, min_rows=2, accept_sparse=True), metric)
    varying = coordinates.max(axis=0) > coordinates.min(axis=0)
    if varying.any() and not varying.all():
        coordinates = np.ascontiguousarray(coordinates[:, varying])
    rng = np.random.default_rng(seed)
    first, inverse, counts = distinct_rows(coordinates, shuffle=True)
    kept = rng.permutation(np.flatnonzero(~wild_rows(coordinates)[first]))
    points, drawn = unround(coordinates[first[kept]], counts[kept], rng)
    places = np.full(len(first), -1)
    places[kept[drawn[::-1]]] = np.arange(len(drawn))[::-1]
    return Sample(coordinates, first[kept[drawn]], points, places[inverse], n_jobs)


def signal_rank(spectrum: Spectrum) -> int:
    """How many components stand above the noise; all, if there is no noise to be told apart."""
    # Lost signal can join what is apart, and kept noise does little harm: take the larger rank.
    rank = max(gavish_donoho_rank(spectrum, noise=noise).rank for noise in ("auto", "white"))
    width = spectrum.numerical_rank
    return rank if rank >= 2 and width >= MIN_NOISY_WIDTH else width


def stratified(labels: Indices, limit: int) -> Indices:
    """The first rows of each group, about ``limit`` in all: small groups whole, large ones cut."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(labels)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.flatnonzero(ranks < max(1, int(np.sum(np.bincount(ranks).cumsum() <= limit))))
