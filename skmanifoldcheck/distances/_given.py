"""Distances that come from elsewhere: from scipy, a callable or a precomputed matrix."""

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._validation import Floats, Table
from skmanifoldcheck.distances._space import ALL, Metric, MetricSpace, Rows

_ROUND_OFF = 1e-6  # relative to the largest distance; allows for float32


class ScipySpace(MetricSpace):
    """Any metric of `scipy.spatial.distance.cdist`, callables included."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.n_rows = len(X)
        self._X = X.copy()
        self._metric = metric

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        return self._measure(self._X[rows], np.arange(self.n_rows)[rows], columns)

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return self._measure(X, np.arange(len(X)), columns)

    def _measure(self, X: Floats, row_numbers: Table, columns: Rows) -> Floats:
        distances = cdist(X, self._X[columns], self._metric)
        invalid = ~(np.isfinite(distances) & (distances > -1e-12))
        if invalid.any():
            row, column = np.argwhere(invalid)[0]
            raise ValueError(
                f"The metric gives {distances[row, column]} from row {row_numbers[row]} to row "
                f"{np.arange(self.n_rows)[columns][column]}; a distance must be finite and not "
                "negative."
            )
        return np.maximum(distances, 0.0, out=distances)


class PrecomputedSpace(MetricSpace):
    """A square distance matrix. New rows come as their distances to the fitted rows."""

    def __init__(self, distances: Floats) -> None:
        if distances.shape[0] != distances.shape[1]:
            raise ValueError(
                f"A precomputed distance matrix must be square; got shape {distances.shape}."
            )
        distances = _non_negative(distances)
        tolerance = _ROUND_OFF * distances.max()
        if distances.diagonal().max() > tolerance:
            raise ValueError(
                f"Row {distances.diagonal().argmax()} of the precomputed matrix is not at "
                "distance 0 from itself; if it holds similarities, convert them to distances."
            )
        asymmetry = distances - distances.T
        if asymmetry.max() > tolerance:
            row, column = np.unravel_index(asymmetry.argmax(), asymmetry.shape)
            raise ValueError(
                f"The precomputed matrix is not symmetric at row {row}, column {column}; "
                "fill both triangles with the same distances."
            )
        self.n_rows = len(distances)
        self._distances = np.maximum(distances, distances.T, out=asymmetry)
        np.fill_diagonal(self._distances, 0.0)

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        return np.array(self._distances[rows][:, columns], order="C")

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return _non_negative(X)[:, columns]


def _non_negative(distances: Floats) -> Floats:
    if distances.min() < -_ROUND_OFF * distances.max():
        raise ValueError(
            "Negative values in data are no distances: see row "
            f"{distances.min(axis=1).argmin()} of the precomputed matrix."
        )
    return np.maximum(distances, 0.0)
