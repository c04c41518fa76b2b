"""The rows that a dimension is read from: a copy or a wild row says nothing of it."""

import numpy as np

from skmanifoldcheck._rows import distinct_rows, wild_rows
from skmanifoldcheck._validation import Indices, Table
from skmanifoldcheck.distances import Metric, Neighbors, metric_space

# These grow with the square of a length, which would halve every dimension.
_SQUARED_METRICS = ("cosine", "correlation", "sqeuclidean")


class FittedRows:
    """Up to ``at_most`` distinct rows in a random order, whatever the table's own."""

    def __init__(self, X: Table, metric: Metric, at_most: int | None = None) -> None:
        self._precomputed = metric == "precomputed"
        self._squared = metric in _SQUARED_METRICS
        if self._precomputed:
            metric_space(X, metric)  # a faulty matrix is refused with its own row numbers
        points = metric_space(X, metric).coordinates if metric in ("cosine", "correlation") else X
        rows = distinct_rows(points, shuffle=True).first[:at_most]
        if len(rows) < 3:
            raise ValueError(f"A dimension needs at least 3 distinct rows; X has {len(rows)}.")
        tame = rows[~wild_rows(points[rows])]
        self._rows: Indices = tame if len(tame) >= 3 else rows
        self.n_rows = len(self._rows)
        self.table = self.select(X[self._rows])
        self._space = metric_space(self.table, metric)

    def sample(self, at_most: int | None) -> Indices:
        """Places in `table` of some of its rows."""
        return np.arange(self.n_rows)[:at_most]

    def select(self, X: Table) -> Table:
        """New rows in the form of `table`: precomputed distances keep the fitted rows' columns."""
        return X[:, self._rows] if self._precomputed else X

    def nearest(self, queries: Table, k: int, n_jobs: int | None) -> Neighbors:
        """The k nearest fitted rows, with distances that grow like a length."""
        indices, distances = self._space.query(queries, k, n_jobs=n_jobs)
        return Neighbors(indices, np.sqrt(distances) if self._squared else distances)
