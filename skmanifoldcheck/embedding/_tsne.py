"""The t-SNE estimator."""

import warnings
from functools import partial
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import (
    Floats,
    Seed,
    Table,
    all_or_nothing,
    check_choice,
    check_number,
    validate_table,
)
from skmanifoldcheck.distances import Metric, MetricTagsMixin, Neighbors, check_metric, metric_space
from skmanifoldcheck.embedding._agreement import agreement, scored_sizes
from skmanifoldcheck.embedding._graph import TSNEGraph
from skmanifoldcheck.embedding._map import EXAGGERATION, N_ITER, solve
from skmanifoldcheck.embedding._metric import Directions, chosen_metric
from skmanifoldcheck.embedding._placement import place
from skmanifoldcheck.metrics import rank_prediction

_DEFAULT_PERPLEXITY = 30
_N_PREDICTING_NEIGHBORS = 10


class CosineTSNE(MetricTagsMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """t-SNE under cosine distance where that is safe, which can place and score new rows.

    Rows at distance 0 from each other are mapped once, and share their position.

    Parameters
    ----------
    n_components : {1, 2, 3}, default=2
        The dimension of the map.
    perplexity : float, default=30
        The effective number of neighbours of each row; at least 1. It is lowered to a third of
        the other distinct rows if there are too few, or to three quarters of the neighbours in a
        given graph, with a warning unless it is the default.
    metric : str or callable, default="auto"
        ``"auto"`` is cosine distance, unless that would invent a shape, and then Euclidean:
        cosine distance ignores how far a row is from the origin, so it draws a flat, centred
        table as a circle. Otherwise a name from `scipy.spatial.distance`, a function of two rows,
        ``"precomputed"``, ``"geodesic"``, ``"diffusion"`` or ``"resistance"``. Affinities are
        Gaussian in this distance. Cosine, correlation and squared Euclidean distances are squares
        already, and are not squared again.
    score_metric : str, callable or None, default=None
        The distance by which `score` judges the map. None uses no distance, so that a grid
        search can choose ``metric``. With ``metric="precomputed"`` the given distances judge.
    init : {"pca", "random"} or array-like of shape (n_samples, n_components), default="pca"
        The starting layout. Its scale does not matter. ``"pca"`` follows ``metric``: under
        cosine distance it takes the principal components of the unit rows.
    early_exaggeration : float, default=12
        The factor on the attraction at the first step. It fades to 1 over the first half of
        the steps, or the first 250 if that is fewer.
    max_iter : int, default=250
        The number of steps, before any mending.
    mend : bool, default=True
        Close the gaps that the map opens within one piece of the data, by doubling the
        affinities across them. This needs a perplexity of 15 or more, and is done on up to
        10,000 distinct rows. False gives plain t-SNE.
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
        The objective at the end, for the neighbours that were kept. It falls as the perplexity
        rises whatever the data, so it cannot choose one; use `score`.
    metric_ : str or callable
        The metric that was used.
    perplexity_ : float
        The perplexity that was used.
    n_iter_ : int
        The number of steps taken, before any mending.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)

    See Also
    --------
    skmanifoldcheck.inference.select_perplexity : Maps over a range of perplexities.

    References
    ----------
    L. van der Maaten and G. Hinton (2008), "Visualizing data using t-SNE".

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from skmanifoldcheck import CosineTSNE
    >>> X = load_digits().data
    >>> tsne = CosineTSNE().fit(X[:500])
    >>> tsne.embedding_.shape, tsne.transform(X[500:600]).shape
    ((500, 2), (100, 2))
    >>> tsne.score(X[500:600]) > 0.4
    True
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = _DEFAULT_PERPLEXITY,
        metric: Metric = "auto",
        score_metric: Metric | None = None,
        init: str | Table = "pca",
        early_exaggeration: float = EXAGGERATION,
        max_iter: int = N_ITER,
        mend: bool = True,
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
        self.mend = mend
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Table, y: object = None) -> Self:
        """Map the rows of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            With ``metric="precomputed"``, a square matrix of distances, or a sparse one that
            holds each row's distances to its neighbours, as `KNeighborsTransformer` and scanpy's
            ``obsp["distances"]`` do.
        y : ignored

        Returns
        -------
        self
        """
        self._check_parameters()
        X = validate_table(self, X, min_rows=2, accept_sparse=True, keep_float32=True)
        self.metric_ = chosen_metric(X, self.metric)
        graph = TSNEGraph(
            X.astype(float, copy=False),
            metric=self.metric_,
            max_perplexity=self.perplexity,
            n_jobs=self.n_jobs,
        )
        chosen = self.perplexity != _DEFAULT_PERPLEXITY
        self.perplexity_ = graph.usable_perplexity(self.perplexity, warn=chosen)
        problem = graph.pose(
            self.perplexity_,
            self.n_components,
            self.init,
            self.random_state,
            self.n_jobs,
            self.mend,
        )
        self._rows = graph.rows
        self._hollowness = self._weigh_directions(X)
        del graph  # the largest thing in memory
        self.embedding_, self.kl_divergence_ = solve(
            problem,
            exaggeration=self.early_exaggeration,
            n_iter=self.max_iter,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )
        self.n_iter_ = self.max_iter
        self._n_features_out = self.n_components
        # Under another metric, or none, `score` needs the rows themselves.
        same_metric = self.metric_ in ("precomputed", self.score_metric)
        self._scored_rows = None if same_metric else X[self._rows.first]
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

        By default this is `~skmanifoldcheck.metrics.rank_prediction` from a row's 10 nearest
        fitted rows on the map, less up to two thirds if cosine distance opens a hole in the
        table. With a ``score_metric`` or precomputed distances, it is the share of a row's nearest
        fitted rows that are also its nearest on the map, averaged over neighbourhoods of 4, 8, 16,
        32 and 64 rows, up to a third of the fitted rows. Either way chance gives 0 and a perfect
        map 1.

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
        fitted = metric_space(self.embedding_[self._rows.first])
        on_map = partial(fitted.query, self._place(X), n_jobs=self.n_jobs)
        k = scored_sizes(fitted.n_rows)[-1]
        if self._scored_rows is None:
            in_data = self._rows.query(X, k, self.n_jobs)
        elif self.score_metric is not None:
            in_data = self._true_neighbors(self._scored_rows, X, k, self.score_metric)
        else:
            k = min(_N_PREDICTING_NEIGHBORS, max(1, fitted.n_rows // 3))
            predicted = rank_prediction(self._scored_rows, X, on_map(k).indices)
            return predicted * (1 - self._hollowness)
        return agreement(in_data.indices, on_map(k).indices, fitted.n_rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _true_neighbors(self, fitted: Table, X: Table, k: int, metric: Metric) -> Neighbors:
        try:
            space = metric_space(fitted.astype(float, copy=False), metric)
            return space.query(X, k, approximate=True, n_jobs=self.n_jobs)
        except ValueError as error:
            raise ValueError(f"score_metric does not suit these rows. {error}") from error

    def _check_parameters(self) -> None:
        check_number(self.n_components, "n_components", integer=True, low=1, high=3)
        check_number(self.perplexity, "perplexity", low=1)
        check_number(self.early_exaggeration, "early_exaggeration", low=1, high=1000)
        check_number(self.max_iter, "max_iter", integer=True, low=1)
        if not isinstance(self.mend, bool | np.bool_):
            raise ValueError(f"mend must be True or False; got {self.mend!r}.")
        if np.ndim(self.init) == 0:
            check_choice(self.init, "init", ("pca", "random"))
        if self.score_metric is not None:
            check_metric(self.score_metric, "score_metric")
        if self.score_metric == "precomputed" and self.metric != "precomputed":
            raise ValueError("score_metric can be 'precomputed' only if metric is too.")

    def _weigh_directions(self, X: Table) -> float:
        """How much of a hole the caller's metric opens, with a warning if it leaves a circle."""
        if self.metric != "cosine":
            return 0.0
        if (directions := Directions.of(X)).form_circle:
            warnings.warn(
                "These rows lie in or near a plane through the origin, where cosine distance "
                "sees only their angle. The map is a circle or its arcs whatever their shape; "
                "use metric='euclidean'.",
                stacklevel=4,
            )
        return directions.hollowness

    def _new_rows(self, X: Table) -> Table:
        check_is_fitted(self, "embedding_")
        return validate_table(self, X, reset=False, accept_sparse=True)

    def _place(self, X: Table) -> Floats:
        return place(self._rows, self.embedding_, X, self.perplexity_, self.n_jobs)
