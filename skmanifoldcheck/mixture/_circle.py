"""The paper's generative model: rows drawn uniformly from a circle about the origin."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.spatial.distance import squareform
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._rows import sample_rows
from skmanifoldcheck._validation import (
    Floats,
    Seed,
    Table,
    all_or_nothing,
    check_number,
    child_seeds,
    make_rng,
    validate_table,
)
from skmanifoldcheck.distances import metric_space
from skmanifoldcheck.mixture._estimator import BetaMixture

_MOST_ROWS = 1_000
_DECIMALS = 12  # so that rows with one direction, or opposite ones, are exactly 0 or 2 apart


class CircleModel(BaseEstimator):
    """Compare a table's cosine distances with those of points spread evenly round a circle.

    On a circle about the origin they follow the arcsine law on (0, 2). As in the paper, a
    two-component Beta mixture and a Gaussian one are also fitted to them. This describes and does
    not test: pairs are not independent, and any flat, centred blob follows the law too. X is taken
    as given, so centre or standardise it first.

    Parameters
    ----------
    max_pairs : int, default=5000
        More distances than this are summed up by as many evenly spaced quantiles.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the mixtures, :meth:`sample`, and the choice of 1,000 rows from a longer table.

    Attributes
    ----------
    distances_ : ndarray of shape (at most max_pairs,)
        The cosine distances, or their quantiles, in rising order.
    n_pairs_ : int
        The number of pairs of rows in X.
    ks_statistic_ : float
        The largest gap between the distances' distribution function and the arcsine law's.
    beta_mixture_ : BetaMixture or None
    gaussian_mixture_ : GaussianMixture or None
        Fitted to the ``distances_`` other than 0 and 2. None, like the attributes below, if those
        take fewer than three values.
    beta_aic_, beta_bic_, gaussian_aic_, gaussian_bic_, arcsine_aic_ : float or None
        All from densities on (0, 2). The arcsine law has no parameter, so its AIC is its BIC.
    preferred_ : {"beta", "gaussian"} or None
        The mixture with the lower AIC and BIC.
    plane_ : ndarray of shape (2, n_features)
        Orthonormal axes of the plane nearest to the rows' directions; one axis for one column.

    References
    ----------
    Marchetti, arXiv:2605.13520, equations 3 to 7.

    Examples
    --------
    >>> import numpy as np
    >>> from skmanifoldcheck import CircleModel
    >>> angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 88)
    >>> model = CircleModel().fit(np.c_[np.cos(angles), np.sin(angles)])
    >>> model.ks_statistic_ < 0.05, model.preferred_
    (True, 'beta')
    """

    def __init__(self, max_pairs: int = 5000, *, random_state: Seed = 0) -> None:
        self.max_pairs = max_pairs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @all_or_nothing
    def fit(self, X: Table, y: None = None) -> Self:
        """Describe the cosine distances of X, of shape (n_samples, n_features)."""
        check_number(self.max_pairs, "max_pairs", integer=True, low=10)
        X = validate_table(self, X, min_rows=2, accept_sparse=True)
        space = metric_space(X, "cosine")
        n, (seed,) = space.n_rows, child_seeds(self.random_state, 1)
        rows = sample_rows(n, _MOST_ROWS, make_rng(seed))
        distances = np.sort(squareform(space.pairwise(rows), checks=False))
        self.n_pairs_ = n * (n - 1) // 2
        self.distances_ = _quantiles(distances, self.max_pairs).round(_DECIMALS)
        self.ks_statistic_ = float(
            stats.ks_1samp(self.distances_, self.arcsine_cdf, method="asymp").statistic
        )
        self.plane_ = randomized_svd(space.coordinates[rows], 2, random_state=seed)[2]
        self._compare_mixtures(self.distances_[(self.distances_ > 0) & (self.distances_ < 2)], seed)
        return self

    def _compare_mixtures(self, distances: Floats, seed: int) -> None:
        from sklearn.mixture import GaussianMixture  # slow to import, and needed only here

        self.beta_mixture_ = self.gaussian_mixture_ = self.preferred_ = self.arcsine_aic_ = None
        self.beta_aic_ = self.beta_bic_ = self.gaussian_aic_ = self.gaussian_bic_ = None
        if len(np.unique(distances)) < 3:
            return
        column = distances[:, None]
        beta = BetaMixture(2, support=(0, 2), tol=1e-7, n_init=2, random_state=seed)
        gaussian = GaussianMixture(
            2, tol=1e-5, reg_covar=1e-6 * distances.var(), max_iter=1000, random_state=seed
        )
        self.beta_mixture_, self.gaussian_mixture_ = beta.fit(column), gaussian.fit(column)
        self.beta_aic_, self.beta_bic_ = beta.aic(column), beta.bic(column)
        self.gaussian_aic_ = float(gaussian.aic(column))
        self.gaussian_bic_ = float(gaussian.bic(column))
        self.arcsine_aic_ = float(-2 * np.log(self.arcsine_pdf(distances)).sum())
        self.preferred_ = "beta" if self.beta_aic_ < self.gaussian_aic_ else "gaussian"

    @staticmethod
    def arcsine_pdf(distances: ArrayLike) -> Floats:
        """The arcsine law's density, 1 / (pi sqrt(d (2 - d))) from 0 to 2."""
        return stats.arcsine.pdf(distances, scale=2)

    @staticmethod
    def arcsine_cdf(distances: ArrayLike) -> Floats:
        """The arcsine law's distribution function: the angle between two rows, over pi."""
        return stats.arcsine.cdf(distances, scale=2)

    def sample(self, n_samples: int = 1) -> Floats:
        """Draw rows, (n_samples, n_features), uniformly from the unit circle in ``plane_``."""
        check_is_fitted(self)
        check_number(n_samples, "n_samples", integer=True, low=1)
        if len(self.plane_) < 2:
            raise ValueError("A circle needs at least two columns; the model was fitted on one.")
        angles = make_rng(self.random_state).uniform(0, 2 * np.pi, n_samples)
        return np.column_stack([np.cos(angles), np.sin(angles)]) @ self.plane_


def _quantiles(ordered: Floats, most: int) -> Floats:
    count = min(len(ordered), most)
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(np.intp)]
