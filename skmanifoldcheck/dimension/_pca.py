"""PCA that chooses its own number of components."""

import warnings
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import Floats, Table, all_or_nothing, check_number, check_table
from skmanifoldcheck.dimension._evening import Evening
from skmanifoldcheck.dimension._projection import Projection
from skmanifoldcheck.dimension._rank import (
    SignalRank,
    find_rank,
    is_decorrelated,
    signal_filter,
)
from skmanifoldcheck.dimension._remainder import (
    count_to_noise_floor,
    leads_with_signal,
    leaves_uneven_noise,
    leaves_white_noise,
)
from skmanifoldcheck.dimension._spectrum import Spectrum
from skmanifoldcheck.dimension._svd import centered_product


class GavishDonohoPCA(Projection):
    """PCA that keeps the components above the Gavish-Donoho threshold [1]_, and loses no signal.

    The threshold takes the median singular value for noise. Where it is not, as in most narrow
    tables, more components are kept, until what is left can be noise.

    Parameters
    ----------
    noise : {"auto", "white"} or float, default="auto"
        ``"auto"`` allows for noise that differs between columns, as it does after standardising,
        and checks what it drops. ``"white"`` is the textbook rule for one unknown noise level,
        and a number is the known standard deviation of the noise: both keep just ``rank_``.
    whiten : bool, default=False
        Give each output column unit variance.
    min_components : int, default=2
        Keep at least this many, as far as the table has them, and warn if fewer are signal.
    skip_components : int, default=0
        Leave out this many leading components, such as a first that only measures size.

    Attributes
    ----------
    rank_ : int
        The rule's answer: the components above the threshold, skipped ones included. It may be 0.
    threshold_ : float
        Exactly ``rank_`` values of ``spectrum_`` exceed it.
    spectrum_ : ndarray of shape (min(n_samples, n_features),)
        All singular values of the centred table.
    beta_ : float
        The aspect ratio that set the threshold.
    n_components_ : int
        The number kept, which may exceed ``rank_``.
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
        return self._read(self._decompose(self._validate(X, reset=True)))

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
        return self._read(self._decompose(X, earlier=self._spectrum))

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
        """Reduce rows to their signal components, in the table's own columns.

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

    def score_samples(self, X: Table) -> Floats:
        """Each row's log density under probabilistic PCA, as in `sklearn.decomposition.PCA`.

        Skipped components stay in the model, so scores compare across all settings.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        return self._spectrum.log_density(X, self._kept.stop)

    def score(self, X: Table, y: object = None) -> float:
        """The mean of `score_samples`; higher is better.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        float
        """
        return float(self.score_samples(X).mean())

    def _read(self, spectrum: Spectrum) -> Self:
        if not isinstance(self.whiten, bool | np.bool_):
            raise ValueError(f"whiten must be True or False; got {self.whiten!r}.")
        available, skip = len(spectrum.singular_values), self.skip_components
        check_number(self.min_components, "min_components", integer=True, low=0)
        check_number(skip, "skip_components", integer=True, low=0, high=available - 1)
        rule, (self._to_signal, self._from_signal), count = self._find_signal(spectrum)
        stop = min(max(count, skip + self.min_components), available)

        self._spectrum, self._kept = spectrum, slice(skip, stop)
        self._keep(spectrum, self._kept)
        self.rank_, self.threshold_, self.beta_ = rule.rank, rule.threshold, rule.beta
        dropped = spectrum.explained_variance[stop:]
        self.noise_variance_ = float(dropped.sum()) / max(len(dropped), 1)
        self.n_samples_seen_ = spectrum.n_samples
        if count < stop:
            warnings.warn(
                f"The rank above the noise is {count}, which leaves fewer than "
                f"min_components={self.min_components}; keeping {self.n_components_}.",
                stacklevel=4,
            )
        return self

    def _find_signal(self, spectrum: Spectrum) -> tuple[SignalRank, tuple[Floats, Floats], int]:
        """The rule's answer, the filter that denoises, and how many components hold the signal."""
        evening = Evening(spectrum)
        rule = find_rank(spectrum, self.noise, evening)
        if self.noise != "auto" or leaves_white_noise(spectrum, rule.rank):
            return rule, signal_filter(spectrum, rule, evening), rule.rank
        if not is_decorrelated(spectrum) and leaves_uneven_noise(spectrum, rule.rank, evening):
            to_signal, loadings = signal_filter(spectrum, rule, evening)
            leads = leads_with_signal(spectrum, loadings)
            count = rule.rank if leads else count_to_noise_floor(spectrum, rule.rank)
            return rule, (to_signal, loadings), count
        count = count_to_noise_floor(spectrum, rule.rank)
        plain = rule._replace(rank=count, column_weights=None)
        return rule, signal_filter(spectrum, plain, evening), count

    def _score_units(self) -> Floats:
        if not self.whiten:
            return super()._score_units()
        units = self._spectrum.singular_values / np.sqrt(self.n_samples_ - 1)
        units[self._spectrum.numerical_rank :] = units[0]  # round-off is not blown up
        return units[self._kept]
