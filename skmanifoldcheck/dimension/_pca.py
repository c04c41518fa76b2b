"""PCA that chooses its own number of components."""

import warnings
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import Floats, Table, all_or_nothing, check_number, check_table
from skmanifoldcheck.dimension._projection import Projection
from skmanifoldcheck.dimension._rank import gavish_donoho_rank, signal_filter
from skmanifoldcheck.dimension._spectrum import Spectrum, centered_product, decompose


class GavishDonohoPCA(Projection):
    """PCA that keeps the components above the Gavish-Donoho threshold [1]_.

    Parameters
    ----------
    noise : {"auto", "white"} or float, default="auto"
        ``"white"`` is the textbook rule for one unknown noise level. ``"auto"`` is also right
        when the columns' noise is uneven, as it is after standardising. A number is the known
        standard deviation of the noise.
    whiten : bool, default=False
        Give each output column unit variance.
    min_components : int, default=2
        Keep at least this many, as far as the table has them, and warn if the rank is lower.
        The rule cannot see a signal that fills half of the columns or more.
    skip_components : int, default=0
        Leave out this many leading components, such as a first that only measures size.

    Attributes
    ----------
    rank_ : int
        The number of components above the noise, skipped ones included. It may be 0.
    threshold_ : float
        Exactly ``rank_`` values of ``spectrum_`` exceed it.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    beta_ : float
        The aspect ratio that set the threshold.
    n_components_ : int
        The number kept.
    components_ : ndarray of shape (n_components_, n_features)
    singular_values_, explained_variance_, explained_variance_ratio_ : ndarray
        Each of shape (n_components_,), as in `sklearn.decomposition.PCA`.
    noise_variance_ : float
        The mean variance along the components after the last kept one.
    mean_ : ndarray of shape (n_features,)
    n_samples_, n_samples_seen_ : int

    References
    ----------
    .. [1] Gavish and Donoho, "The optimal hard threshold for singular values is 4/sqrt(3)",
       IEEE Transactions on Information Theory 60, 2014.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 3)) @ rng.normal(size=(3, 20)) + rng.normal(size=(200, 20)) / 4
    >>> GavishDonohoPCA().fit_transform(X).shape
    (200, 3)
    """

    def __init__(
        self,
        noise: str | float = "auto",
        *,
        whiten: bool = False,
        min_components: int = 2,
        skip_components: int = 0,
    ) -> None:
        self.noise = noise
        self.whiten = whiten
        self.min_components = min_components
        self.skip_components = skip_components

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Find the rank and the components.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        return self._read(decompose(self._validate(X, reset=True)))

    @all_or_nothing
    def partial_fit(self, X: Table, y: object = None) -> Self:
        """Add rows. The result is that of `fit` on all rows so far, to round-off.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            The first batch needs two different rows; later ones may be of any size.
        y : ignored

        Returns
        -------
        self
        """
        if not hasattr(self, "rank_"):
            return self.fit(X)
        X = self._validate(X, reset=False)
        return self._read(decompose(X, earlier=self._spectrum))

    def inverse_transform(self, X: Table) -> Floats:
        """The rows that have the given scores, and none on any other component.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components_)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        scores = check_table(X)
        if scores.shape[1] != self.n_components_:
            raise ValueError(f"X must have {self.n_components_} columns, one for each component.")
        rows = (scores * self._score_units()) @ self.components_
        rows += self.mean_
        return rows

    def denoise(self, X: Table) -> Floats:
        """Reduce rows to their ``rank_`` signal components, in the table's own columns.

        Where the noise is uneven, noisy columns have less say. ``min_components`` and
        ``skip_components`` play no part.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_features)
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        rows = centered_product(X, self.mean_, self._to_signal) @ self._from_signal
        rows += self.mean_
        return rows

    def _read(self, spectrum: Spectrum) -> Self:
        if not isinstance(self.whiten, bool | np.bool_):
            raise ValueError(f"whiten must be True or False; got {self.whiten!r}.")
        available, skip = len(spectrum.singular_values), self.skip_components
        check_number(self.min_components, "min_components", integer=True, low=0)
        check_number(skip, "skip_components", integer=True, low=0, high=available - 1)
        signal = gavish_donoho_rank(spectrum, noise=self.noise)
        stop = min(max(signal.rank, skip + self.min_components), available)

        self._spectrum, self._kept = spectrum, slice(skip, stop)
        self._to_signal, self._from_signal = signal_filter(spectrum, signal)
        self._keep(spectrum, self._kept)
        self.rank_, self.threshold_, self.beta_ = signal.rank, signal.threshold, signal.beta
        self.noise_variance_ = float(spectrum.explained_variance[stop:].sum()) / max(
            available - stop, 1
        )
        self.n_samples_seen_ = spectrum.n_samples
        self._warn_of_lost_signal()
        return self

    def _warn_of_lost_signal(self) -> None:
        signal = self._from_signal / np.abs(self._from_signal).max(initial=0)
        covered = signal @ self._spectrum.components[: self._kept.stop].T
        if self.rank_ < self.skip_components + self.min_components:
            message = (
                f"The rank above the noise is {self.rank_}, which leaves fewer than "
                f"min_components={self.min_components}; keeping {self.n_components_}. The rule "
                "cannot see a signal that fills half of the columns or more."
            )
        elif np.sum(covered**2) < 0.75 * np.sum(signal**2):
            message = (
                "Some columns are so noisy that the leading components miss part of the signal; "
                "standardise the columns, or use denoise, which allows for this."
            )
        else:
            return
        warnings.warn(message, UserWarning, stacklevel=5)

    def _score_units(self) -> Floats:
        if not self.whiten:
            return super()._score_units()
        units = self._spectrum.singular_values / np.sqrt(self.n_samples_ - 1)
        units[self._spectrum.numerical_rank :] = units[0]  # round-off is not blown up
        return units[self._kept]
