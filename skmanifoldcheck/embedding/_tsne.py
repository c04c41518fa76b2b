"""The t-SNE estimator."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import (
    Floats,
    Seed,
    Table,
    all_or_nothing,
    centered,
    check_choice,
    check_number,
    check_table,
    child_seeds,
    make_rng,
    unit_scale,
    validate_table,
)
from skmanifoldcheck.distances import Metric, MetricTagsMixin, Neighbors, check_metric, metric_space
from skmanifoldcheck.embedding import _placement
from skmanifoldcheck.embedding._affinities import neighbor_count
from skmanifoldcheck.embedding._agreement import agreement, scored_sizes
from skmanifoldcheck.embedding._graph import DistinctRows, neighbor_graph, relative_squares
from skmanifoldcheck.embedding._initialization import principal_layout
from skmanifoldcheck.embedding._map import EXAGGERATION, N_ITER, fit_map, usable_perplexity

_DEFAULT_PERPLEXITY = 30


class CosineTSNE(MetricTagsMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """t-SNE under cosine distance or any other, which can place and score new rows.

    Rows at distance 0 from each other are mapped once, and share their position.

    Parameters
    ----------
    n_components : {1, 2, 3}, default=2
        The dimension of the map.
    perplexity : float, default=30
        The effective number of neighbours of each row; at least 1. It is lowered to a third of
        the other distinct rows if there are too few, with a warning unless it is the default.
    metric : str or callable, default="cosine"
        A name from `scipy.spatial.distance`, a function of two rows, ``"precomputed"``,
        ``"geodesic"``, ``"diffusion"`` or ``"resistance"``. Affinities are Gaussian in this
        distance. Cosine, correlation and squared Euclidean distances are squares already, and
        are not squared again.
    score_metric : str or callable, default="cosine"
        The distance by which `score` judges the map. Keep it fixed in a grid search. With
        ``metric="precomputed"`` the given distances are used instead.
    init : {"pca", "random"} or array-like of shape (n_samples, n_components), default="pca"
        The starting layout. Its scale does not matter. ``"pca"`` follows ``metric``: under
        cosine distance it takes the principal components of the unit rows.
    early_exaggeration : float, default=12
        The factor on the attraction at the first step. It fades to 1 over the first half of
        the steps, or the first 250 if that is fewer.
    max_iter : int, default=250
        The number of steps.
    random_state : int, RandomState, Generator or None, default=0
        Seeds a slight jitter of the starting layout.
    n_jobs : int, default=None
        The number of threads. The result does not depend on it.
    verbose : bool, default=False
        Show a progress bar on standard error.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map.
    kl_divergence_ : float
        The objective at the end. It falls as the perplexity rises whatever the data, so it
        cannot choose one; use `score`.
    perplexity_ : float
        The perplexity that was used.
    n_iter_ : int
        The number of steps taken.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)

    See Also
    --------
    skmanifoldcheck.inference.select_perplexity : Maps over a range of perplexities.

    References
    ----------
    L. van der Maaten and G. Hinton (2008), "Visualizing data using t-SNE".

    P. G. Poličar, M. Stražar and B. Zupan (2024), "openTSNE: a modular Python library for t-SNE
    dimensionality reduction and embedding".

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skmanifoldcheck import CosineTSNE
    >>> X = load_digits().data
    >>> tsne = CosineTSNE().fit(X[:500])
    >>> tsne.embedding_.shape, tsne.transform(X[500:600]).shape
    ((500, 2), (100, 2))
    >>> tsne.score(X[500:600]) > 0.5
    True
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = _DEFAULT_PERPLEXITY,
        metric: Metric = "cosine",
        score_metric: Metric = "cosine",
        init: str | Table = "pca",
        early_exaggeration: float = EXAGGERATION,
        max_iter: int = N_ITER,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.metric = metric
        self.score_metric = score_metric
        self.init = init
        self.early_exaggeration = early_exaggeration
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Map the rows of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            With ``metric="precomputed"``, a square matrix of distances.
        y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        X = validate_table(self, X, min_rows=2, accept_sparse=True, keep_float32=True)
        k = neighbor_count(self.perplexity, X.shape[0] - 1)
        rows, neighbors = neighbor_graph(X.astype(float, copy=False), self.metric, k, self.n_jobs)
        chosen = self.perplexity != _DEFAULT_PERPLEXITY
        perplexity = usable_perplexity(self.perplexity, rows.space.n_rows, warn=chosen)
        jitter_seed, layout_seed = child_seeds(self.random_state, 2)
        layout = self._layout(rows, neighbors, layout_seed)
        neighbors = relative_squares(neighbors, self.metric)
        points, self.kl_divergence_ = fit_map(
            neighbors,
            layout,
            perplexity,
            jitter_seed,
            exaggeration=self.early_exaggeration,
            n_iter=self.max_iter,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        self.embedding_ = points[rows.inverse]
        self.perplexity_ = perplexity
        self.n_iter_ = self.max_iter
        self._n_features_out = self.n_components
        self._rows = rows
        # Under another metric, `score` needs the rows themselves.
        same_metric = self.metric in ("precomputed", self.score_metric)
        self._scored_rows = None if same_metric else X[rows.firsts]
        return self

    def fit_transform(self, X: Table, y: object = None) -> Floats:
        """Map the rows of X, and return a copy of ``embedding_``."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Table) -> Floats:
        """Place rows on the map, which stays as it is.

        Each row is placed on its own. A row that was fitted gets its fitted position.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_new, n_features)
            With ``metric="precomputed"``, the distances to the fitted rows.

        Returns
        -------
        ndarray of shape (n_new, n_components)
        """
        return self._place(self._new_rows(X))

    def score(self, X: Table, y: object = None) -> float:
        """How well held-out rows land among their true neighbours; higher is better.

        This is the share of a row's nearest fitted rows under ``score_metric`` that are also
        its nearest on the map, rescaled so that chance gives 0 and a perfect map 1, and averaged
        over neighbourhoods of 4, 8, 16, 32 and 64 rows, up to a third of the fitted rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_new, n_features)
            Rows that were not fitted; a fitted row flatters the map by finding itself.
        y : ignored

        Returns
        -------
        float
        """
        X = self._new_rows(X)
        n_fitted = self._rows.space.n_rows
        k = scored_sizes(n_fitted)[-1]
        if self._scored_rows is None:
            in_data = self._rows.query(X, k, self.n_jobs)
        else:
            in_data = self._true_neighbors(self._scored_rows, X, k)
        fitted = metric_space(self.embedding_[self._rows.firsts])
        on_map = fitted.query(self._place(X), k, n_jobs=self.n_jobs)
        return agreement(in_data.indices, on_map.indices, n_fitted)

    def _true_neighbors(self, fitted: Table, X: Table, k: int) -> Neighbors:
        try:
            space = metric_space(fitted.astype(float, copy=False), self.score_metric)
            return space.query(X, k, approximate=True, n_jobs=self.n_jobs)
        except ValueError as error:
            raise ValueError(f"score_metric does not suit these rows. {error}") from error

    def _check_parameters(self) -> None:
        check_number(self.n_components, "n_components", integer=True, low=1, high=3)
        check_number(self.perplexity, "perplexity", low=1)
        check_number(self.early_exaggeration, "early_exaggeration", low=1, high=1000)
        check_number(self.max_iter, "max_iter", integer=True, low=1)
        if np.ndim(self.init) == 0:
            check_choice(self.init, "init", ("pca", "random"))
        check_metric(self.score_metric, "score_metric")
        if self.score_metric == "precomputed" and self.metric != "precomputed":
            raise ValueError("score_metric can be 'precomputed' only if metric is too.")

    def _layout(self, rows: DistinctRows, neighbors: Neighbors, seed: int) -> Floats:
        if not isinstance(self.init, str):
            layout = check_table(self.init, name="init")
            shape = len(rows.inverse), self.n_components
            if layout.shape != shape:
                raise ValueError(f"init must have shape {shape}; got {layout.shape}.")
            return centered(layout[rows.firsts] / unit_scale(layout))
        if self.init == "random":
            return make_rng(seed).normal(size=(rows.space.n_rows, self.n_components))
        return principal_layout(rows.space, neighbors, self.n_components)

    def _new_rows(self, X: Table) -> Table:
        check_is_fitted(self, "embedding_")
        return validate_table(self, X, reset=False, accept_sparse=get_tags(self).input_tags.sparse)

    def _place(self, X: Table) -> Floats:
        perplexity = min(self.perplexity_, _placement.PERPLEXITY)
        k = neighbor_count(perplexity, self._rows.space.n_rows)
        squares = self._rows.query(X, k, self.n_jobs)
        return _placement.place(
            self.embedding_[self._rows.firsts], squares, perplexity, self.n_jobs
        )
