"""The distinct rows of a table under a metric: a repeated row says nothing of dimension."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Indices, Table
from skmanifoldcheck.distances import Metric, Neighbors, metric_space

# These grow with the square of a length, which would halve every dimension.
_SQUARED_METRICS = ("cosine", "correlation", "sqeuclidean")


def inner_point(X: Table) -> Floats:
    """Column medians of a few rows: a point within the data, exact on constant columns."""
    probe = X[:: -(-X.shape[0] // 64)]
    probe = probe.toarray() if sparse.issparse(probe) else probe
    return np.sort(probe, axis=0)[len(probe) // 2].astype(np.float64)


def fingerprints(X: Table, origin: Floats | None = None) -> Floats:
    """A number for each row: the same for equal rows, and all but surely not for others."""
    n_rows, n_columns = X.shape
    weights = np.cos(np.arange(1, n_columns + 1)) / n_columns
    # Unlike BLAS, both of these sum equal rows in the same order wherever they stand.
    if sparse.issparse(X):
        return X @ weights - (0.0 if origin is None else origin @ weights)
    origin = inner_point(X) if origin is None else origin
    blocks = row_blocks(n_rows, n_columns, budget=2**16)
    return np.concatenate([np.einsum("ij,j->i", X[rows] - origin, weights) for rows in blocks])


def first_of_each(keys: Floats) -> Indices:
    """The place of one of each fingerprint, in rising order; round-off makes no new one."""
    values, places = np.unique(keys, return_index=True)
    spread = values[3 * len(values) // 4] - values[len(values) // 4]
    return places[np.r_[True, np.diff(values) > 1e-12 * spread]]


def evenly_spaced(n: int, at_most: int) -> Indices:
    """Up to ``at_most`` of ``range(n)``, spread evenly."""
    size = min(n, at_most)
    return ((np.arange(size) + 0.5) * (n / size)).astype(np.intp)


class DistinctRows:
    """Up to ``at_most`` distinct rows, chosen whatever the table's own order."""

    def __init__(self, X: Table, metric: Metric, at_most: int | None = None) -> None:
        self._precomputed = metric == "precomputed"
        self._squared = metric in _SQUARED_METRICS
        if metric in ("cosine", "correlation"):
            keys = fingerprints(metric_space(X, metric).coordinates)
        else:
            keys = fingerprints(X)
        rows = first_of_each(keys)
        if self._precomputed:
            metric_space(X, metric)  # a faulty matrix is refused with its own row numbers
        if len(rows) < 3:
            raise ValueError(f"A dimension needs at least 3 distinct rows; X has {len(rows)}.")
        self._rows = np.sort(rows[evenly_spaced(len(rows), at_most or len(rows))])
        self._by_key = np.argsort(keys[self._rows])
        self.n_rows = len(self._rows)
        self.table = self.select(X[self._rows])
        self._space = metric_space(self.table, metric)

    def sample(self, at_most: int | None) -> Indices:
        """Places in `table` of some of its rows, again whatever their order."""
        return np.sort(self._by_key[evenly_spaced(self.n_rows, at_most or self.n_rows)])

    def select(self, X: Table) -> Table:
        """New rows in the form of `table`: precomputed distances lose the columns of repeats."""
        return X[:, self._rows] if self._precomputed else X

    def nearest(self, queries: Table, k: int, n_jobs: int | None) -> Neighbors:
        """The k nearest distinct rows, with distances that grow like a length."""
        indices, distances = self._space.query(queries, k, n_jobs=n_jobs)
        return Neighbors(indices, np.sqrt(distances) if self._squared else distances)

    def lengths(self, queries: Table, columns: Indices) -> Floats:
        """Distances to some of the distinct rows, that grow like a length."""
        distances = self._space.cross(queries, columns)
        return np.sqrt(distances) if self._squared else distances
