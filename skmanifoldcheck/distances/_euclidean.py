"""Metrics that are Euclidean distance, or its square, after a change of coordinates."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._validation import Floats, Table, centered, unit_scale
from skmanifoldcheck.distances._search import Neighbors, PointIndex, without_self
from skmanifoldcheck.distances._space import ALL, MetricSpace, Rows
from skmanifoldcheck.distances._squared import pairwise_distances, squared_distances


class EuclideanSpace(MetricSpace):
    """Euclidean distance. Subclasses change the coordinates, or what is made of a square."""

    _unit = 1.0

    def __init__(self, X: Table) -> None:
        self.n_rows = X.shape[0]
        self._learn(X)
        self.coordinates = self.embed(X)
        self._index = PointIndex(self.coordinates)

    def _learn(self, X: Table) -> None:
        self._unit = unit_scale(X)

    def embed(self, X: Table) -> Table:
        """The coordinates of new rows, as a new array."""
        return X / self._unit

    def _from_squares(self, squares: Floats) -> Floats:
        np.sqrt(squares, out=squares)
        squares *= self._unit
        return squares

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        points = self.coordinates
        return self._from_squares(squared_distances(points[rows], points[columns]))

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return self._from_squares(squared_distances(self.embed(X), self.coordinates[columns]))

    def pairwise(self, rows: Rows = ALL) -> Floats:
        return pairwise_distances(self.coordinates[rows], self._from_squares)

    def neighbors(
        self, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        return without_self(self._nearest(self.coordinates, k + 1, approximate, n_jobs))

    def query(
        self, X: Table, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        return self._nearest(self.embed(X), k, approximate, n_jobs)

    def _nearest(self, queries: Table, k: int, approximate: bool, n_jobs: int | None) -> Neighbors:
        found = self._index.nearest(queries, k, approximate=approximate, n_jobs=n_jobs)
        return Neighbors(found.indices, self._from_squares(found.distances))

    def _outermost_row(self) -> int:
        centre = np.asarray(self.coordinates.mean(axis=0)).reshape(1, -1)
        return int(squared_distances(centre, self.coordinates).argmax())


class SquaredEuclideanSpace(EuclideanSpace):
    def _from_squares(self, squares: Floats) -> Floats:
        return squares * self._unit * self._unit


class CosineSpace(EuclideanSpace):
    """1 - cos, as half the squared distance of unit rows: never negative, 0 on duplicates."""

    _no_direction = "is all zeros, so it has no cosine distance"

    def embed(self, X: Table) -> Table:
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            X = sparse.diags_array(1 / self._checked(abs(X).max(axis=1).toarray().ravel())) @ X
            return (sparse.diags_array((X * X).sum(axis=1) ** -0.5) @ X).sorted_indices()
        # Dividing by the largest entry first keeps the squares in range.
        X = X / self._checked(np.maximum(X.max(axis=1), -X.min(axis=1)))[:, None]
        X /= np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
        return X

    def _checked(self, magnitudes: Floats) -> Floats:
        if not magnitudes.all():
            raise ValueError(
                f"Row {magnitudes.argmin()} {self._no_direction}; drop it or use "
                "metric='euclidean'."
            )
        return magnitudes

    def _from_squares(self, squares: Floats) -> Floats:
        squares *= 0.5
        squares[squares < 1e-29] = 0.0  # one direction, but for the rounding of unit rows
        return np.minimum(squares, 2.0, out=squares)


class CorrelationSpace(CosineSpace):
    _no_direction = "is constant, so it has no correlation distance"

    def embed(self, X: Table) -> Table:
        return super().embed(np.ascontiguousarray(centered(X.T).T))


class StandardizedSpace(EuclideanSpace):
    """Euclidean distance in units of each column's deviation in the fitted table."""

    def _learn(self, X: Table) -> None:
        self._origin = X[0].copy()
        spans = np.ptp(X, axis=0)
        self._varies = spans > 0
        spans = spans[self._varies]
        self._deviations = spans * (centered(X)[:, self._varies] / spans).std(axis=0, ddof=1)

    def embed(self, X: Table) -> Table:
        return np.ascontiguousarray((X - self._origin)[:, self._varies] / self._deviations)


class MahalanobisSpace(StandardizedSpace):
    """Euclidean distance after whitening by the covariance of the fitted table."""

    def _learn(self, X: Table) -> None:
        super()._learn(X)
        _, spreads, axes = np.linalg.svd(centered(super().embed(X)), full_matrices=False)
        kept = spreads > 1e-8 * spreads.max(initial=0)
        self._whitening = axes[kept].T / spreads[kept] * np.sqrt(len(X) - 1)

    def embed(self, X: Table) -> Table:
        return super().embed(X) @ self._whitening
