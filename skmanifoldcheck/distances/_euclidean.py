"""Metrics that are Euclidean distance, or its square, after a change of coordinates."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._rows import Bulk, refuse_absurd_cell
from skmanifoldcheck._validation import Floats, Table, centered, dense_table, unit_scale
from skmanifoldcheck.distances._search import Neighbors, PointIndex, without_self
from skmanifoldcheck.distances._space import ALL, MetricSpace, Rows
from skmanifoldcheck.distances._squared import pairwise_distances, squared_distances

MAX_OFFSET = 1e290  # in typical ones; no unit holds the squares of both
_MAX_PLAIN_UNIT = 1e30
_MAX_COORDINATE = 2.0**500
_MIN_SPARSE_CELLS = 2**21


class EuclideanSpace(MetricSpace):
    """Euclidean distance. Subclasses change the coordinates, or what is made of a square."""

    _unit = 1.0

    def __init__(self, X: Table) -> None:
        self.n_rows = X.shape[0]
        X = _dense_if_small(X)
        self._learn(X)
        self.coordinates = self.embed(X)
        self._index = PointIndex(self.coordinates)

    def _learn(self, X: Table) -> None:
        self._unit = unit_scale(X)
        if self._unit > _MAX_PLAIN_UNIT:  # in units of an absurd cell, the other squares would be 0
            refuse_absurd_cell(X, limit=MAX_OFFSET)
            self._unit = max(Bulk(X).unit, self._unit / _MAX_COORDINATE)

    def embed(self, X: Table) -> Table:
        """The coordinates of new rows, as a new array."""
        with np.errstate(over="ignore"):
            return _divided(X, self._unit)

    def _placed(self, X: Table) -> Table:
        return self.embed(X if sparse.issparse(self.coordinates) else _dense_if_small(X))

    def _from_squares(self, squares: Floats) -> Floats:
        np.sqrt(squares, out=squares)
        squares *= self._unit
        return squares

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        points = self.coordinates
        return self._from_squares(squared_distances(points[rows], points[columns]))

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return self._from_squares(squared_distances(self._placed(X), self.coordinates[columns]))

    def pairwise(self, rows: Rows = ALL) -> Floats:
        return pairwise_distances(self.coordinates[rows], self._from_squares)

    def neighbors(
        self, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        return without_self(self._nearest(self.coordinates, k + 1, approximate, n_jobs))

    def query(
        self, X: Table, k: int, *, approximate: bool = False, n_jobs: int | None = None
    ) -> Neighbors:
        return self._nearest(self._placed(X), k, approximate, n_jobs)

    def _nearest(self, queries: Table, k: int, approximate: bool, n_jobs: int | None) -> Neighbors:
        found = self._index.nearest(queries, k, approximate=approximate, n_jobs=n_jobs)
        return Neighbors(found.indices, self._from_squares(found.distances))

    def _outermost_row(self) -> int:
        center = np.asarray(self.coordinates.mean(axis=0)).reshape(1, -1)
        return int(squared_distances(center, self.coordinates).argmax())


class SquaredEuclideanSpace(EuclideanSpace):
    def _from_squares(self, squares: Floats) -> Floats:
        return squares * self._unit * self._unit


class CosineSpace(EuclideanSpace):
    """1 - cos, as half the squared distance of unit rows: never negative, 0 on duplicates."""

    _no_direction = "is all zeros, so it has no cosine distance"

    def _learn(self, X: Table) -> None:
        pass

    def embed(self, X: Table) -> Table:
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            X = _divided(X, self._checked(abs(X).max(axis=1).toarray().ravel()))
            return _divided(X, np.sqrt((X * X).sum(axis=1)))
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
        X = dense_table(X, "correlation distance")
        X = np.ldexp(X, -np.frexp(np.abs(X).max(axis=1, keepdims=True))[1])  # exact, and in range
        return super().embed(np.ascontiguousarray(centered(X.T).T))


class StandardizedSpace(EuclideanSpace):
    """Euclidean distance in units of each column's deviation in the fitted table."""

    def _learn(self, X: Table) -> None:
        refuse_absurd_cell(X)
        self._origin = X[0].copy()
        spans = np.ptp(X, axis=0)
        self._varies = spans > 0
        spans = spans[self._varies]
        self._deviations = spans * ((X - X[0])[:, self._varies] / spans).std(axis=0, ddof=1)

    def embed(self, X: Table) -> Table:
        X = dense_table(X, "a standardised distance")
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


def _dense_if_small(X: Table) -> Table:
    """A small or well-filled sparse table is quicker as an array, and then rounds alike."""
    is_small = sparse.issparse(X) and X.shape[0] * X.shape[1] <= max(_MIN_SPARSE_CELLS, 4 * X.nnz)
    return X.toarray() if is_small else X


def _divided(X: Table, divisors: float | Floats) -> Table:
    """X over a number, or sparse rows over one each. SciPy's reciprocal could overflow."""
    if not sparse.issparse(X):
        return X / divisors
    by_cell = np.repeat(np.broadcast_to(divisors, X.shape[0]), np.diff(X.indptr))
    return sparse.csr_array((X.data / by_cell, X.indices.copy(), X.indptr.copy()), X.shape)
