"""A few Euclidean coordinates for the rows of any metric, in which to do local PCA."""

import numpy as np
from scipy import sparse

from skmanifoldcheck._parallel import row_blocks
from skmanifoldcheck._validation import Floats, Table
from skmanifoldcheck.dimension._distinct import DistinctRows
from skmanifoldcheck.dimension._rank import ends_like_noise, gavish_donoho_rank
from skmanifoldcheck.dimension._spectrum import Spectrum, centered_product, decompose
from skmanifoldcheck.distances import ClassicalScaling, Metric

MAX_AXES = 64
_NOISE_AXES = 4
_MAX_DIRECT_COLUMNS = 1_000
_N_LANDMARKS = 400


class LandmarkScaling:
    """Coordinates for any row, from its lengths to some of the fitted ones."""

    def __init__(self, rows: DistinctRows) -> None:
        self._rows, self._landmarks = rows, rows.sample(_N_LANDMARKS)
        self._scaling = ClassicalScaling(rows.lengths(rows.table[self._landmarks], self._landmarks))

    def place(self, X: Table) -> Floats:
        blocks = row_blocks(X.shape[0], len(self._landmarks))
        lengths = (self._rows.lengths(X[block], self._landmarks) for block in blocks)
        return np.concatenate([self._scaling.place(part) for part in lengths])


class Chart:
    """Leading principal components, with the fitted rows' own in `points`."""

    def __init__(self, rows: DistinctRows, metric: Metric) -> None:
        X = rows.table
        direct = (
            metric == "euclidean" and not sparse.issparse(X) and X.shape[1] <= _MAX_DIRECT_COLUMNS
        )
        self._scaling = None if direct else LandmarkScaling(rows)
        self._table = self._coordinates(X)
        self._mean, self._all_axes, n_axes = _leading_axes(self._table)
        self._use(self._all_axes[:, :n_axes])

    def widen(self) -> bool:
        """Take in the axes that were left out as noise, and say whether there were any."""
        trimmed = self._axes.shape != self._all_axes.shape
        if trimmed:
            self._use(self._all_axes)
        return trimmed

    def place(self, X: Table) -> Floats:
        return centered_product(self._coordinates(X), self._mean, self._axes)

    def _use(self, axes: Floats) -> None:
        self._axes: Floats = axes
        self.points = centered_product(self._table, self._mean, axes)

    def _coordinates(self, X: Table) -> Floats:
        return X if self._scaling is None else self._scaling.place(X)


def _leading_axes(X: Floats) -> tuple[Floats, Floats, int]:
    """The mean, the matrix that takes centred rows to unit size, and how many axes to use."""
    spectrum = decompose(X)
    mean, weights = spectrum.mean, np.ones(X.shape[1])
    rank = _rank_above_plain_noise(spectrum)
    # Columns with less noise than the rest would make gaps of their own.
    evening = gavish_donoho_rank(spectrum).column_weights
    if evening is not None:
        evened = decompose((X - mean) * evening)
        if evened_rank := _rank_above_plain_noise(evened):
            spectrum, rank, weights = evened, evened_rank, evening
    n_axes = min(spectrum.numerical_rank, MAX_AXES)
    axes = (spectrum.components[:n_axes] * weights).T / spectrum.singular_values[0]
    # A few axes show the floor of plain noise; more would only blur who neighbours whom.
    return mean, axes, min(n_axes, rank + _NOISE_AXES) if rank else n_axes


def _rank_above_plain_noise(spectrum: Spectrum) -> int:
    """The textbook rank if what lies below it looks like white noise, and else 0."""
    signal = gavish_donoho_rank(spectrum, noise="white")
    values = spectrum.singular_values[: spectrum.numerical_rank]
    return signal.rank if ends_like_noise(values, signal.beta) else 0
