"""The distinct rows of a table and their neighbours: all that t-SNE needs to know of it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices, Table, check_size, precision_of
from skmanifoldcheck.distances import Metric, MetricSpace, Neighbors, metric_space

MAX_PAIRS = 300_000_000
MAX_SCANNED_ROWS = 200_000

_ANGULAR_METRICS = ("cosine", "correlation")


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """A table's rows under a metric, with those at distance 0 from each other merged.

    Attributes
    ----------
    metric : str or callable
    space : MetricSpace
        The distinct rows.
    firsts : ndarray of shape (n_distinct,)
        The first row of the table that each of them stands for.
    inverse : ndarray of shape (n_samples,)
        The distinct row that stands for each row of the table.
    """

    metric: Metric
    space: MetricSpace
    firsts: Indices
    inverse: Indices

    def query(self, X: Table, k: int, n_jobs: int | None) -> Neighbors:
        """The distinct rows that are nearest to new rows, with `relative_squares`."""
        if self.metric == "precomputed":
            X = X[:, self.firsts]
        found = self.space.query(X, k, approximate=True, n_jobs=n_jobs)
        return relative_squares(found, self.metric)


def neighbor_graph(
    X: Table, metric: Metric, k: int, n_jobs: int | None
) -> tuple[DistinctRows, Neighbors]:
    """The distinct rows, and up to k neighbours of each, in the metric's own distances."""
    n_rows = X.shape[0]
    way_out = "lower the perplexity, or fit on a sample and transform the rest"
    check_size(n_rows * min(k, n_rows), MAX_PAIRS, "t-SNE", way_out, unit="neighbour pairs")
    metric = "euclidean" if metric == "sqeuclidean" else metric  # the same map, and no overflow
    space = metric_space(X, metric)
    firsts = inverse = np.arange(n_rows)
    if isinstance(space.coordinates, np.ndarray):
        labels = _equal_rows(space.coordinates)  # saves searching twice
    else:
        way_out = "reduce it to dense rows under a Euclidean or cosine metric, or fit on a sample"
        check_size(n_rows, MAX_SCANNED_ROWS, "t-SNE that compares every pair", way_out)
        labels = firsts
    # Rows on one ray differ in direction by the round-off of their numbers.
    zero = precision_of(X) ** 2 if metric in _ANGULAR_METRICS else 0.0
    while True:
        kept, merged = _first_of_each(labels)
        firsts, inverse = firsts[kept], merged[inverse]
        if len(firsts) < 2:
            raise ValueError(_nothing_to_map(metric, X.shape[1]))
        if len(firsts) < space.n_rows:
            del space
            rows = np.ix_(firsts, firsts) if metric == "precomputed" else firsts
            space = metric_space(X[rows], metric)
        neighbors = space.neighbors(min(k, len(firsts) - 1), approximate=True, n_jobs=n_jobs)
        if neighbors.distances[:, 0].min() > zero:
            return DistinctRows(metric, space, firsts, inverse), neighbors
        labels = _coincident_rows(neighbors, zero)


def relative_squares(neighbors: Neighbors, metric: Metric) -> Neighbors:
    """Squared distances as shares of each row's largest. Angular distances are squares."""
    farthest = neighbors.distances[:, -1:]
    if np.isinf(farthest).any():
        raise ValueError(f"Row {farthest.argmax()} is so far out that its distances overflow.")
    shares = neighbors.distances / np.where(farthest > 0, farthest, 1.0)
    if metric not in _ANGULAR_METRICS:
        shares *= shares
    return Neighbors(neighbors.indices, shares)


def _nothing_to_map(metric: Metric, n_columns: int) -> str:
    if metric in _ANGULAR_METRICS:
        return (
            f"All rows lie on one ray (n_features={n_columns}), so they are identical under "
            f"{metric} distance; if their lengths differ, use metric='euclidean'."
        )
    return f"All rows are identical under metric={metric!r}, so there is nothing to map."


def _equal_rows(points: Floats) -> Indices:
    """A label for each row, shared by equal rows. The table is not copied."""
    if not points.size:  # the metric has dropped every column as constant
        return np.zeros(len(points), np.intp)
    rows = np.ascontiguousarray(points).view((np.void, points[0].nbytes)).ravel()
    order = rows.argsort()
    changes = [
        rows[order[1:][block]] != rows[order[:-1][block]]
        for block in row_blocks(len(rows) - 1, points.shape[1])
    ]
    labels = np.zeros_like(order)
    labels[order[1:]] = np.concatenate(changes).cumsum()
    return labels


def _coincident_rows(neighbors: Neighbors, zero: float) -> Indices:
    """A label for each row, shared by neighbours at distance 0."""
    rows, ranks = np.nonzero(neighbors.distances <= zero)
    ends = rows, neighbors.indices[rows, ranks]
    links = sparse.coo_array((np.ones(len(rows)), ends), (len(neighbors.indices),) * 2)
    return connected_components(links, directed=False)[1]


def _first_of_each(labels: Indices) -> tuple[Indices, Indices]:
    """The first position of each label, rising, and each position's place among those."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.unique(firsts[inverse], return_inverse=True)
