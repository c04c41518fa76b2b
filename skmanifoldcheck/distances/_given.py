"""Distances that come from elsewhere: from scipy, a callable or a precomputed matrix."""

import numpy as np
from scipy.spatial.distance import cdist

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import Floats, Table, dense_table
from skmanifoldcheck.distances._space import ALL, Metric, MetricSpace, Rows

_ROUND_OFF = 1e-5  # relative to a distance, or to a typical one; allows for float32
_ROOT_ROUND_OFF = 1e-3  # as after a square root or an arc cosine near 0
_N_PROBES = 12


class ScipySpace(MetricSpace):
    """Any metric of `scipy.spatial.distance.cdist`, callables included."""

    def __init__(self, X: Floats, metric: Metric) -> None:
        self.n_rows = len(X)
        self._X = X.copy()
        self._metric = metric
        if callable(metric):
            rows = sample_rows(len(X), _N_PROBES)
            _check_distances(self.between(rows, rows), rows, _ROOT_ROUND_OFF, "The metric")

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        return self._measure(self._X[rows], np.arange(self.n_rows)[rows], columns)

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return self._measure(dense_table(X, "this metric"), np.arange(X.shape[0]), columns)

    def _measure(self, X: Floats, row_numbers: Table, columns: Rows) -> Floats:
        others = self._X[columns]
        distances = np.empty((len(X), len(others)))
        for block in row_blocks(len(X), others.size, budget=2**25):  # so that Ctrl-C is heard
            cdist(X[block], others, self._metric, out=distances[block])
        invalid = ~(np.isfinite(distances) & (distances > -1e-12))
        if invalid.any():
            row, column = np.argwhere(invalid)[0]
            value = distances[row, column]
            raise ValueError(
                f"The metric gives {value} from row {row_numbers[row]} to row "
                f"{np.arange(self.n_rows)[columns][column]}; a distance must be finite and not "
                f"negative.{' If it overflows, rescale the table.' if np.isinf(value) else ''}"
            )
        return np.maximum(distances, 0.0, out=distances)


class PrecomputedSpace(MetricSpace):
    """A square distance matrix. New rows come as their distances to the fitted rows."""

    def __init__(self, distances: Floats) -> None:
        if distances.shape[0] != distances.shape[1]:
            raise ValueError(
                f"A precomputed distance matrix must be square; got shape {distances.shape}."
            )
        self._noise = _ROUND_OFF * _typical(distances)
        distances = self._non_negative(distances)
        self.n_rows = len(distances)
        _check_distances(distances, np.arange(self.n_rows), _ROUND_OFF, "The precomputed matrix")
        self._distances = np.maximum(distances, distances.T)
        np.fill_diagonal(self._distances, 0.0)

    def between(self, rows: Rows, columns: Rows = ALL) -> Floats:
        return np.array(self._distances[rows][:, columns], order="C")

    def cross(self, X: Table, columns: Rows = ALL) -> Floats:
        return self._non_negative(X)[:, columns]

    def _non_negative(self, distances: Floats) -> Floats:
        if distances.min() < -self._noise:
            raise ValueError(
                "Negative values in data are no distances: see row "
                f"{distances.min(axis=1).argmin()} of the precomputed matrix."
            )
        return np.maximum(distances, 0.0)


def _typical(distances: Floats) -> float:
    """A distance that no absurd entry or wild row can move."""
    sizes = np.abs(distances[sample_rows(len(distances), 64)])
    sizes = sizes[sizes > 0]
    return float(np.quantile(sizes, 0.6, method="lower")) if sizes.size else 0.0


def _check_distances(distances: Floats, rows: Table, round_off: float, subject: str) -> None:
    """Require zeros on the diagonal and symmetry, but for round-off."""
    noise = round_off * _typical(distances)
    if distances.diagonal().max() > noise:
        raise ValueError(
            f"{subject} does not put row {rows[distances.diagonal().argmax()]} at distance 0 from "
            "itself; if it gives similarities, convert them to distances."
        )
    for band in row_blocks(len(distances), len(distances)):
        uneven = distances[band] * (1 - round_off) - distances[:, band].T > noise
        if uneven.any():
            row, column = np.argwhere(uneven)[0]
            raise ValueError(
                f"{subject} is not symmetric between rows {rows[band][row]} and {rows[column]}; a "
                "distance must be the same both ways."
            )
