"""Estimators that read a dimension from the spectrum, and project on that many components."""

import warnings
from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from skmanifoldcheck._validation import Seed, Table, all_or_nothing, check_number
from skmanifoldcheck.dimension._parallel_analysis import parallel_eigenvalues
from skmanifoldcheck.dimension._projection import Projection
from skmanifoldcheck.dimension._rules import (
    elbow_dimension,
    kaiser_dimension,
    participation_ratio,
    reconstruction_error,
)
from skmanifoldcheck.dimension._spectrum import Spectrum

_ROUND_OFF = 1 + 1e-5  # shuffled tables are held in single precision


class SpectrumRule(Projection, ABC):
    """A rule for the number of principal components."""

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Estimate the dimension.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        X = self._validate(X, reset=True)
        spectrum = self._decompose(X)
        self.dimension_ = self._dimension(X, spectrum)
        if self.dimension_ == 0:
            warnings.warn("No component passes the rule; transform keeps the first.", stacklevel=3)
        self._keep(spectrum, slice(max(1, round(self.dimension_))))
        return self

    @abstractmethod
    def _dimension(self, X: Table, spectrum: Spectrum) -> float: ...


class ParticipationRatioID(SpectrumRule):
    """The number of equal components that would spread the variance as evenly as the data does.

    Attributes
    ----------
    dimension_ : float
        The squared sum of the eigenvalues over the sum of their squares.
    n_components_ : int
        The number of components that `transform` keeps: ``dimension_``, rounded.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    components_, singular_values_, explained_variance_, explained_variance_ratio_, mean_ : ndarray
        As in `sklearn.decomposition.PCA`.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_paper_spectrum
    >>> round(ParticipationRatioID().fit(make_paper_spectrum()).dimension_, 2)
    1.67
    """

    def _dimension(self, X: Table, spectrum: Spectrum) -> float:
        return participation_ratio(spectrum)


class KaiserID(SpectrumRule):
    """The number of eigenvalues that reach a share of the mean variance of a column.

    Parameters
    ----------
    threshold : float, default=0.7
        That share. The default is Jolliffe's; Kaiser's own is 1.

    Attributes
    ----------
    dimension_ : int
    n_components_ : int
        The number of components that `transform` keeps: ``dimension_``, but at least 1.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    components_, singular_values_, explained_variance_, explained_variance_ratio_, mean_ : ndarray
        As in `sklearn.decomposition.PCA`.

    References
    ----------
    .. [1] Jolliffe, *Principal Component Analysis*, Springer, 2002.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_paper_spectrum
    >>> KaiserID().fit(make_paper_spectrum()).dimension_
    2
    """

    def __init__(self, threshold: float = 0.7) -> None:
        self.threshold = threshold

    def _dimension(self, X: Table, spectrum: Spectrum) -> int:
        return kaiser_dimension(spectrum, threshold=self.threshold)


class ElbowID(SpectrumRule):
    """The point of the reconstruction error curve that lies farthest below its chord.

    Attributes
    ----------
    dimension_ : int
    reconstruction_error_ : ndarray of shape (min(n_samples, n_features) + 1,)
        The mean squared error of a row with 0, 1, 2, ... components.
    n_components_ : int
        The number of components that `transform` keeps: ``dimension_``, but at least 1.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    components_, singular_values_, explained_variance_, explained_variance_ratio_, mean_ : ndarray
        As in `sklearn.decomposition.PCA`.

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_paper_spectrum
    >>> ElbowID().fit(make_paper_spectrum()).dimension_
    2
    """

    def _dimension(self, X: Table, spectrum: Spectrum) -> int:
        self.reconstruction_error_ = reconstruction_error(spectrum)
        return elbow_dimension(spectrum)


class ParallelAnalysisID(SpectrumRule):
    """The number of leading eigenvalues that exceed those of tables with shuffled columns.

    The eigenvalues are those of the correlation matrix, so the columns' units do not matter.

    Parameters
    ----------
    n_permutations : int, default=100
    quantile : float, default=0.95
        The quantile of the shuffled tables' eigenvalues that the table's must exceed.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional

    Attributes
    ----------
    dimension_ : int
    eigenvalues_, thresholds_ : ndarray
        The correlation matrix's eigenvalues, and what each had to exceed.
    n_components_ : int
        The number of components that `transform` keeps: ``dimension_``, but at least 1.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    components_, singular_values_, explained_variance_, explained_variance_ratio_, mean_ : ndarray
        As in `sklearn.decomposition.PCA`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> ParallelAnalysisID().fit(load_wine().data).dimension_
    3
    """

    def __init__(
        self,
        n_permutations: int = 100,
        *,
        quantile: float = 0.95,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_permutations = n_permutations
        self.quantile = quantile
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _dimension(self, X: Table, spectrum: Spectrum) -> int:
        check_number(self.n_permutations, "n_permutations", integer=True, low=1)
        check_number(self.quantile, "quantile", low=0, high=1)
        self.eigenvalues_, null = parallel_eigenvalues(
            X, spectrum, self.n_permutations, self.random_state, self.n_jobs
        )
        self.thresholds_ = np.quantile(null, self.quantile, axis=0)
        return int(np.cumprod(self.eigenvalues_ > self.thresholds_ * _ROUND_OFF + 1e-9).sum())
