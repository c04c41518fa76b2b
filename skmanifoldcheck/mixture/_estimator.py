"""The BetaMixture estimator."""

import warnings
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, entr
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    DensityMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._parallel import job_map, row_blocks
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    all_or_nothing,
    check_choice,
    check_number,
    check_size,
    child_seeds,
    make_rng,
    validate_table,
)
from skmanifoldcheck.mixture._beta import Components
from skmanifoldcheck.mixture._em import Climb, climb
from skmanifoldcheck.mixture._likelihood import posterior
from skmanifoldcheck.mixture._observations import Rows, check_weights
from skmanifoldcheck.mixture._p_values import Null, local_rates
from skmanifoldcheck.mixture._start import METHODS, Given, draw_starts
from skmanifoldcheck.mixture._support import Support
from skmanifoldcheck.mixture._training import TrainingSet

MAX_COMPONENTS = 1_000


class BetaMixture(ClassNamePrefixFeaturesOutMixin, TransformerMixin, DensityMixin, BaseEstimator):
    """A mixture of Beta distributions, fitted by maximum likelihood.

    Columns are independent within a component, and a rounded value stands for its interval.
    Densities and criteria are in the data's own units, so they compare with those of
    :class:`~sklearn.mixture.GaussianMixture`.

    Parameters
    ----------
    n_components : int, default=2
    support : (low, high) or "data", default=(0, 1)
        The range that values can take; each end is a number or one number a column. "data" learns
        it. New values beyond a support that the training values span count as lying on its edge.
    boundary : {"mass", "clip"}, default="mass"
        Values on an edge, or nudged just off it, are a point mass, or else are replaced by the
        nearest training value inside the support.
    uniform : bool, default=False
        For p-values: the first component is fixed at Beta(1, 1), and the others fall from 0 to 1.
        See ``null_share_`` and :meth:`local_fdr`.
    tol : float, default=1e-10
        EM stops when its next step promises less than this in mean log-likelihood, or it stalls.
    reg_covar : float, default=1e-6
        A component's least variance, as a share of its column's, both on the logit scale.
    max_iter : int, default=1000
    n_init : int, default=4
        The number of starts, of which the best is kept. Starts that coincide are run once.
    init_params : {"kmeans", "k-means++", "random", "random_from_data"}, default="kmeans"
    weights_init : array of shape (n_components,), optional
    means_init, precisions_init : arrays of shape (n_components, n_features), optional
        Starting means and inverse variances, in the data's units.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the starts and :meth:`sample`.
    warm_start : bool, default=False
        Start from the last fit.
    n_jobs : int, optional
        Starts to run at once. The result does not depend on it.
    verbose : int, default=0
        1 prints each start's outcome; 2 also prints every ``verbose_interval``-th iteration's.
    verbose_interval : int, default=10

    Attributes
    ----------
    weights_ : ndarray of shape (n_components,)
    a_, b_ : ndarray of shape (n_components, n_features)
    means_ : ndarray of shape (n_components, n_features)
        Of the Betas, in rising order after any uniform; with several columns, of the mean
        position within the supports.
    covariances_, precisions_, precisions_cholesky_ : ndarray of shape (n_components, n_features)
        Variances, their inverses and the roots of those, as for a diagonal Gaussian mixture.
    support_, boundary_mass_ : ndarray of shape (n_features, 2)
        Each column's lower and upper edge, and the share of its values that lie on them.
    component_mass_ : ndarray of shape (n_components, n_features, 2)
        Each component's point mass on those edges. With one column, all have the same.
    null_share_ : float
        With ``uniform=True``, the share of true null hypotheses.
    converged_ : bool
    n_iter_ : int
        Iterations on all rows. On a large table they follow as many as it takes on a summary.
    lower_bound_ : float
        The mean log-likelihood of the training rows; ``lower_bounds_`` has it for each iteration.

    References
    ----------
    Marchetti, arXiv:2605.13520, fits such a mixture to pairwise cosine distances.

    Examples
    --------
    >>> import numpy as np
    >>> from skmanifoldcheck import BetaMixture
    >>> rng = np.random.default_rng(0)
    >>> values = np.r_[rng.beta(2, 18, 600), rng.beta(16, 4, 300), np.zeros(100)]
    >>> mixture = BetaMixture(2).fit(values[:, None])
    >>> mixture.means_.round(1).tolist(), mixture.boundary_mass_.tolist()
    ([[0.1], [0.8]], [[0.1, 0.0]])
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        support: Any = (0, 1),
        boundary: str = "mass",
        uniform: bool = False,
        tol: float = 1e-10,
        reg_covar: float = 1e-6,
        max_iter: int = 1000,
        n_init: int = 4,
        init_params: str = "kmeans",
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: Seed = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.support = support
        self.boundary = boundary
        self.uniform = uniform
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    @all_or_nothing
    def fit(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to X of shape (n_samples, n_features); a row of weight w counts as w rows."""
        self._check_parameters()
        X = validate_table(self, X, min_rows=2)
        weights = check_weights(sample_weight, len(X))
        if (n_rows := np.maximum(weights, weights > 0).sum()) < self.n_components:
            raise ValueError(f"n_components={self.n_components} is more than the {n_rows:g} rows.")
        support, unit = Support.of(X, weights, self.support)
        options = {"keep_mass": self.boundary == "mass", "uniform": self.uniform}
        training = TrainingSet.of(unit, weights, self.reg_covar, learned=support.learned, **options)
        best = self._best_climb(training, support)
        if not best.converged and self.max_iter > 0:
            message = f"EM did not converge in {self.max_iter} iterations; raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self._store(best, support, training.rows)
        return self

    def _check_parameters(self) -> None:
        for name in ("n_components", "n_init", "verbose_interval"):
            check_number(getattr(self, name), name, integer=True, low=1)
        check_size(
            self.n_components,
            MAX_COMPONENTS,
            "BetaMixture",
            "lower n_components",
            unit="components",
        )
        check_number(self.max_iter, "max_iter", integer=True, low=0)
        check_number(self.tol, "tol", low=0)
        check_number(self.reg_covar, "reg_covar", low=0)
        check_choice(self.boundary, "boundary", ("mass", "clip"))
        check_choice(self.init_params, "init_params", METHODS)
        if not isinstance(self.uniform, bool | np.bool_):
            raise ValueError(f"uniform must be True or False; got {self.uniform!r}.")

    def _best_climb(self, training: TrainingSet, support: Support) -> Climb:
        """Climb from every start on a summary of the rows, then from the best one on them all."""
        run = partial(climb, model=training.model, tol=self.tol, max_iter=self.max_iter)
        starts = self._starts(training, support)
        climbs = job_map(partial(run, rows=training.summary), starts, self.n_jobs)
        best = max(climbs, key=lambda outcome: outcome.log_likelihood)
        if training.summary is not training.rows:
            best = run(best.components, training.rows)
        if self.verbose:
            self._print(climbs)
        return best

    def _starts(self, training: TrainingSet, support: Support) -> list[Components]:
        k, rows, model = self.n_components, training.summary, training.model
        if self.warm_start and hasattr(self, "a_"):
            if self.a_.shape != (k, self.n_features_in_):
                raise ValueError("warm_start needs the n_components and columns of the last fit.")
            if np.array_equal(self._resolution.mass, model.resolution.mass):
                return [self._components]
            return [self._components._replace(mass=np.array([model.resolution.shares] * k))]
        given = Given.of(self.weights_init, self.means_init, self.precisions_init, k, support)
        seeds = child_seeds(self.random_state, self.n_init)
        return draw_starts(rows, model, k, self.init_params, given, seeds)

    def _print(self, climbs: list[Climb]) -> None:
        for number, (_, reached, history, converged) in enumerate(climbs):
            outcome = "converged" if converged else "did not converge"
            print(f"Start {number} {outcome} in {len(history)} iterations.")
            if self.verbose > 1:
                for i in range(self.verbose_interval, len(history) + 1, self.verbose_interval):
                    print(f"  Iteration {i}: {reached - history[i - 1]:.3g} left to gain")

    def _store(self, best: Climb, support: Support, rows: Rows) -> None:
        positions = best.components.means.mean(axis=1)
        positions[0] -= self.uniform
        order = np.argsort(positions, kind="stable")
        self.weights_, self.a_, self.b_, self._mass = (part[order] for part in best.components)
        self._support, self._resolution = support, rows.intervals.resolution
        self.support_, self.boundary_mass_ = support.edges.T.copy(), self._resolution.mass.T.copy()
        self.component_mass_ = (self._mass[:, :2] * (self._resolution.mass > 0)).swapaxes(1, 2)
        self.means_ = support.from_unit(self._components.means)
        deviations = self._components.deviations * support.width
        with np.errstate(over="ignore"):
            self.covariances_, self.precisions_ = deviations**2, deviations**-2
        self.precisions_cholesky_ = 1 / deviations
        self.converged_, self.n_iter_ = bool(best.converged), len(best.history)
        offset = -self._resolution.shares[2] @ np.log(support.width)
        self.lower_bound_ = float(best.log_likelihood + offset)
        self.lower_bounds_ = [float(value + offset) for value in best.history]
        self._n_features_out = len(order)
        if self.uniform:
            self.null_share_, self._null_density = Null.of(self._components, rows)

    @property
    def _components(self) -> Components:
        return Components(self.weights_, self.a_, self.b_, self._mass)

    def _to_unit(self, X: Table) -> Floats:
        check_is_fitted(self, "a_")
        return self._support.to_unit(validate_table(self, X, reset=False))

    def _posterior(self, unit: Floats) -> tuple[Floats, Floats]:
        blocks = row_blocks(len(unit), 3 * unit.shape[1] + len(self.weights_))
        parts = (Rows.of(unit[b], np.ones(b.stop - b.start), self._resolution) for b in blocks)
        logs, shares = zip(*(posterior(self._components, rows) for rows in parts), strict=True)
        return np.concatenate(logs), np.hstack(shares).T

    def score_samples(self, X: Table) -> Floats:
        """Each row's log density in the data's units; boundary mass counts as a probability."""
        unit = self._to_unit(X)
        unit = self._resolution.for_density(unit)
        low, high = self._resolution.mass > 0
        is_density = ~(low & (unit == 0) | high & (unit == 1))
        return self._posterior(unit)[0] - is_density @ np.log(self._support.width)

    @available_if(lambda self: self.uniform)
    def local_fdr(self, X: Table) -> Floats:
        """With ``uniform=True``, each row's probability of being null, given its p-values.

        The mean over any chosen rows is their expected share of false discoveries.
        """
        unit = self._to_unit(X)
        log_density = self._posterior(self._resolution.for_membership(unit))[0]
        return local_rates(log_density, self._null_density)

    def score(self, X: Table, y: None = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of the rows."""
        scores = self.score_samples(X)
        return float(np.average(scores, weights=check_weights(sample_weight, len(scores))))

    def predict_proba(self, X: Table) -> Floats:
        """Responsibilities, of shape (n_samples, n_components)."""
        unit = self._to_unit(X)
        return self._posterior(self._resolution.for_membership(unit))[1]

    def transform(self, X: Table) -> Floats:
        """The responsibilities, as features."""
        return self.predict_proba(X)

    def predict(self, X: Table) -> Indices:
        """Each row's likeliest component."""
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(
        self, X: Table, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Indices:
        """Fit, and give each row's likeliest component."""
        return self.fit(X, sample_weight=sample_weight).predict(X)

    def cdf(self, X: Table) -> Floats:
        """For each row, the probability of a draw that exceeds it in no column."""
        unit = self._to_unit(X)
        within = [
            np.where(unit == 1, 1, low + inner * betainc(a, b, unit)).prod(axis=1)
            for a, b, (low, _, inner) in zip(self.a_, self.b_, self._mass, strict=True)
        ]
        return np.average(within, axis=0, weights=self.weights_).clip(0, 1)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Draw rows, boundary mass included, and give the component that each came from."""
        check_is_fitted(self, "a_")
        check_number(n_samples, "n_samples", integer=True, low=1)
        rng = make_rng(self.random_state)
        labels = rng.choice(len(self.weights_), n_samples, p=self.weights_)
        unit = rng.beta(self.a_[labels], self.b_[labels])
        lots, (low, high) = rng.random(unit.shape), self._mass[labels, :2].swapaxes(0, 1)
        unit[lots < low] = 0
        unit[1 - lots <= high] = 1
        return self._support.from_unit(unit), labels

    def aic(self, X: Table, sample_weight: ArrayLike | None = None) -> float:
        """Akaike's information criterion; lower is better."""
        return self._deviance(X, sample_weight)[0] + 2 * self._n_parameters()

    def bic(self, X: Table, sample_weight: ArrayLike | None = None) -> float:
        """The Bayesian information criterion; lower is better."""
        deviance, n_rows = self._deviance(X, sample_weight)
        return float(deviance + self._n_parameters() * np.log(n_rows))

    def icl(self, X: Table, sample_weight: ArrayLike | None = None) -> float:
        """BIC plus twice the responsibilities' entropy, which favours well-parted components."""
        entropy = entr(self.predict_proba(X)).sum(axis=1)
        weights = check_weights(sample_weight, len(entropy))
        return self.bic(X, sample_weight) + float(2 * weights @ entropy)

    def _deviance(self, X: Table, sample_weight: ArrayLike | None) -> tuple[float, float]:
        scores = self.score_samples(X)
        weights = check_weights(sample_weight, len(scores))
        return float(-2 * weights @ scores), weights.sum()

    def _n_parameters(self) -> int:
        k, n_columns = self.a_.shape
        shapes = 2 * n_columns * (k - self.uniform + self._support.learned)
        return k - 1 + shapes + self._resolution.count_masses(k)
