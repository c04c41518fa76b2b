"""The distinct rows of a table and their neighbours: all that t-SNE needs to know of it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from skmanifoldcheck._rows import distinct_rows, merge_labels
from skmanifoldcheck._validation import Indices, Table, check_size, precision_of
from skmanifoldcheck.distances import Metric, MetricSpace, Neighbors, metric_space
from skmanifoldcheck.embedding._given import check_graph, stored_neighbors

MAX_PAIRS = 300_000_000
MAX_SCANNED_ROWS = 200_000

ANGULAR_METRICS = ("cosine", "correlation")
_FARTHEST = 1e100


@dataclass(frozen=True, eq=False)
class MappedRows:
    """A table's rows under a metric, with those at distance 0 from each other merged.

    Attributes
    ----------
    metric : str or callable
    space : MetricSpace or None
        The distinct rows; None if the caller gave only their neighbours.
    first : ndarray of shape (n_distinct,)
        The first row of the table that each of them stands for.
    inverse : ndarray of shape (n_samples,)
        The distinct row that stands for each row of the table.
    """

    metric: Metric
    space: MetricSpace | None
    first: Indices
    inverse: Indices

    def query(self, X: Table, k: int, n_jobs: int | None) -> Neighbors:
        """Up to k distinct rows that are nearest to each new row, with `relative_squares`."""
        if self.metric == "precomputed" and (self.space is None or sparse.issparse(X)):
            indices, distances = stored_neighbors(X if sparse.issparse(X) else _all_stored(X), k)
            found = Neighbors(self.inverse[indices], distances)
        else:
            assert self.space is not None
            X = X[:, self.first] if self.metric == "precomputed" else X
            found = self.space.query(X, k, approximate=True, n_jobs=n_jobs)
        return relative_squares(found, self.metric)


def search(X: Table, metric: Metric, k: int, n_jobs: int | None) -> tuple[MappedRows, Neighbors]:
    """The distinct rows, and up to k neighbours of each, in the metric's own distances."""
    n_rows = X.shape[0]
    way_out = "lower the perplexity, or fit on a sample and transform the rest"
    check_size(n_rows * min(k, n_rows), MAX_PAIRS, "t-SNE", way_out, unit="neighbour pairs")
    first = inverse = np.arange(n_rows)
    if metric == "precomputed" and sparse.issparse(X):
        graph = check_graph(X)
        if graph.nnz < n_rows * (n_rows - 1):
            return MappedRows(metric, None, first, inverse), stored_neighbors(graph, k)
        X = X.toarray()
    metric = "euclidean" if metric == "sqeuclidean" else metric  # the same map, and no overflow
    space = metric_space(X, metric)
    if not isinstance(space.coordinates, np.ndarray):
        way_out = "reduce it to dense rows under a Euclidean or cosine metric, or fit on a sample"
        check_size(n_rows, MAX_SCANNED_ROWS, "t-SNE that compares every pair", way_out)
    # Merging the plain copies first saves searching twice.
    merged = distinct_rows(X if space.coordinates is None else space.coordinates)
    # Rows on one ray differ in direction by the round-off of their numbers.
    zero = precision_of(X) ** 2 if metric in ANGULAR_METRICS else 0.0
    while True:
        first, inverse = first[merged.first], merged.inverse[inverse]
        if len(first) < 2:
            raise ValueError(_nothing_to_map(metric, X.shape[1]))
        if len(first) < space.n_rows:
            del space
            rows = np.ix_(first, first) if metric == "precomputed" else first
            space = metric_space(X[rows], metric)
        neighbors = space.neighbors(min(k, len(first) - 1), approximate=True, n_jobs=n_jobs)
        if neighbors.distances[:, 0].min() > zero:
            return MappedRows(metric, space, first, inverse), neighbors
        merged = merge_labels(_coincident_rows(neighbors, zero))


def relative_squares(neighbors: Neighbors, metric: Metric) -> Neighbors:
    """Turn distances, in place, into squares in each row's own unit. Angular ones are squares."""
    distances = neighbors.distances
    typical = distances[:, distances.shape[1] // 3]
    if np.isinf(typical).any():
        raise ValueError(f"Row {typical.argmax()} is so far out that its distances overflow.")
    units = np.where(typical > 0, typical, distances[:, -1])
    with np.errstate(over="ignore"):
        distances /= np.where(units > 0, units, 1.0)[:, None]
    np.minimum(distances, _FARTHEST, out=distances)
    if metric not in ANGULAR_METRICS:
        distances *= distances
    return neighbors


def _all_stored(distances: Table) -> sparse.csr_array:
    """A dense matrix as a graph that keeps its zeros."""
    graph = sparse.csr_array(np.ones(distances.shape))
    graph.data = distances.ravel()
    return graph


def _nothing_to_map(metric: Metric, n_columns: int) -> str:
    if metric in ANGULAR_METRICS:
        return (
            f"All rows lie on one ray (n_features={n_columns}), so they are identical under "
            f"{metric} distance; if their lengths differ, use metric='euclidean'."
        )
    return f"All rows are identical under metric={metric!r}, so there is nothing to map."


def _coincident_rows(neighbors: Neighbors, zero: float) -> Indices:
    """A label for each row, shared by neighbours at distance 0."""
    rows, ranks = np.nonzero(neighbors.distances <= zero)
    ends = rows, neighbors.indices[rows, ranks]
    links = sparse.coo_array((np.ones(len(rows)), ends), (len(neighbors.indices),) * 2)
    return connected_components(links, directed=False)[1]
