"""Estimators of the dimension at the scale of a row's nearest neighbours."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from skmanifoldcheck._validation import Floats, Indices, Table, all_or_nothing, check_number
from skmanifoldcheck.dimension._local import LocalDimension
from skmanifoldcheck.dimension._radii import (
    REGULARITY_NEIGHBORS,
    are_regular,
    inverse_growth,
    mean_log_ratio,
    two_nn_slope,
    without_self,
    without_twins,
)
from skmanifoldcheck.distances import Metric

# Enough for two whole shells of a cubic lattice in up to five dimensions.
_LATTICE_NEIGHBORS = 60
_PILOT_ROWS = 128


class NeighborRule(LocalDimension):
    """A rule for random samples, with the one fallback for rows that are evenly spaced."""

    n_neighbors: int
    max_samples: int | None
    n_jobs: int | None

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Estimate the dimension. Repeated rows count once, and wild ones not at all.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_number(self.n_neighbors, "n_neighbors", integer=True, low=2)
        if self.max_samples is not None:
            check_number(self.max_samples, "max_samples", integer=True, low=3)
        self._take_rows(X)
        n_rows = self._rows.n_rows
        rows = self._rows.sample(self.max_samples)
        pilot = self._radii(self._rows.sample(_PILOT_ROWS), REGULARITY_NEIGHBORS)
        self.regular_ = are_regular(without_twins(pilot))
        if self.regular_:
            slopes = self._inverse_growth(rows)
            # Rows that are all equally far apart are the corners of a simplex.
            self.dimension_ = float(1 / slopes[slopes > 0].mean() if slopes.any() else n_rows - 1)
        else:
            self.dimension_ = self._dimension(rows)
        return self

    def _local_dimensions(self, X: Table) -> Floats:
        inverses = self._pooled(X, self._inverse_growth) if self.regular_ else self._inverses(X)
        # Where all radii are equal there is nothing to read but the table's own dimension.
        return 1 / np.where(inverses > 1e-9, inverses, 1 / self.dimension_)

    def _radii(self, rows: Indices, k: int) -> Floats:
        return self._radii_around(self._rows.table[rows], k)

    def _radii_around(self, X: Table, k: int) -> Floats:
        k = min(k + 1, self._rows.n_rows)
        return without_self(self._rows.nearest(X, k, self.n_jobs).distances)

    def _inverse_growth(self, rows: Indices) -> Floats:
        k = min(_LATTICE_NEIGHBORS, max(20, self._rows.n_rows // 4))
        return inverse_growth(self._radii(rows, k))

    def _pooled(self, X: Table, statistic: Callable[[Indices], Floats]) -> Floats:
        """The mean of a statistic of the fitted rows, over those nearest to each row of X."""
        k = min(self.n_neighbors, self._rows.n_rows)
        nearest = self._rows.nearest(X, k, self.n_jobs).indices
        rows, places = np.unique(nearest.ravel(), return_inverse=True)
        return statistic(rows)[places].reshape(nearest.shape).mean(axis=1)

    @abstractmethod
    def _dimension(self, rows: Indices) -> float: ...

    @abstractmethod
    def _inverses(self, X: Table) -> Floats: ...


class TwoNNID(NeighborRule):
    """The dimension from the ratio of each row's second to its first neighbour distance [1]_.

    It looks at the finest scale there is, so noise raises it; see `MultiscaleID`.

    Parameters
    ----------
    metric : str or callable, default="euclidean"
        Cosine, correlation and squared distances are read through their square roots.
    discard_fraction : float, default=0.1
        The share of the largest ratios that the fit leaves out.
    n_neighbors : int, default=20
        A local dimension pools the ratios of this many rows.
    max_samples : int or None, default=10_000
        In a larger table this many rows are measured, each against all rows.
    n_jobs : int, optional
        Threads for the neighbour search.

    Attributes
    ----------
    dimension_ : float
    regular_ : bool
        Whether the rows lie on a lattice or at even steps. The ratios of their nearest
        distances then say nothing, and the dimension is the rate at which balls fill up.

    References
    ----------
    .. [1] Facco, d'Errico, Rodriguez and Laio, "Estimating the intrinsic dimension of datasets
       by a minimal neighborhood information", doi:10.1038/s41598-017-11873-y.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> round(TwoNNID().fit(make_shape("sphere", noise=0, random_state=0).X).dimension_)
    2
    """

    def __init__(
        self,
        metric: Metric = "euclidean",
        *,
        discard_fraction: float = 0.1,
        n_neighbors: int = 20,
        max_samples: int | None = 10_000,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.discard_fraction = discard_fraction
        self.n_neighbors = n_neighbors
        self.max_samples = max_samples
        self.n_jobs = n_jobs

    def _dimension(self, rows: Indices) -> float:
        check_number(self.discard_fraction, "discard_fraction", low=0, high=0.5)
        return two_nn_slope(without_twins(self._radii(rows, 2)), self.discard_fraction)

    def _inverses(self, X: Table) -> Floats:
        return self._pooled(X, lambda rows: mean_log_ratio(self._radii(rows, 2)))


class LevinaBickelID(NeighborRule):
    """The likeliest dimension, given the distances to each row's nearest neighbours.

    Local estimates are pooled by their harmonic mean. Noise raises them; see `MultiscaleID`.

    Parameters
    ----------
    n_neighbors : int, default=20
        At most one less than the number of distinct rows are used.
    metric : str or callable, default="euclidean"
        Cosine, correlation and squared distances are read through their square roots.
    max_samples : int or None, default=10_000
        In a larger table this many rows are measured, each against all rows.
    n_jobs : int, optional
        Threads for the neighbour search.

    Attributes
    ----------
    dimension_ : float
    regular_ : bool
        Whether the rows lie on a lattice or at even steps. The ratios of their nearest
        distances then say nothing, and the dimension is the rate at which balls fill up.

    References
    ----------
    .. [1] Levina and Bickel, "Maximum likelihood estimation of intrinsic dimension", Advances
       in Neural Information Processing Systems 17, 2004.

    Examples
    --------
    >>> grid = np.indices((12, 12)).reshape(2, -1).T
    >>> round(LevinaBickelID().fit(grid).dimension_)
    2
    """

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        metric: Metric = "euclidean",
        max_samples: int | None = 10_000,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.max_samples = max_samples
        self.n_jobs = n_jobs

    def _dimension(self, rows: Indices) -> float:
        radii = without_twins(self._radii(rows, self.n_neighbors))
        return float(1 / mean_log_ratio(radii).mean())

    def _inverses(self, X: Table) -> Floats:
        return mean_log_ratio(self._radii_around(X, self.n_neighbors))
