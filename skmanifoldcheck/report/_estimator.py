"""The whole check, as one estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmanifoldcheck._validation import Floats, Seed, Table, all_or_nothing, check_number
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.report._analysis import analyse
from skmanifoldcheck.tables import prepare_table


class ManifoldCheck(BaseEstimator):
    """Can a 2-D plot of a table be trusted, and what shape does the table have?

    The table is prepared as the command prepares it, and the report's first lines say how.

    Parameters
    ----------
    standardize : "auto" or bool, default="auto"
        Scale every column to unit variance. "auto" does, unless the columns seem to share a unit,
        as component scores, pixels, embeddings and normalised counts do.
    normalize : {"auto", None, "log", "counts", "rank", "clr"}, default="auto"
        Applied first. "counts" scales each row to the median total and takes log(1 + x); "auto"
        does so to raw counts, and nothing to other tables. "clr" is the centred log-ratio.
    metric : str or callable, default="euclidean"
        A name from `scipy.spatial.distance`, a function of two rows, or ``"precomputed"``. Under
        any other than the default, the table is replaced by its principal coordinates.
    columns : str or list of str, optional
        Measure exactly these, whatever they look like. Patterns work, and ``"*"`` is every column
        of numbers. For an AnnData, genes or a key of ``obsm``.
    exclude : str or list of str, optional
        Leave these columns out.
    average_by : str, optional
        A column of subjects, whose rows are averaged.
    alpha : float, default=0.05
        The false-alarm rate of each test.
    dimension_estimator : estimator, optional
        Any estimator that has ``dimension_`` once fitted, such as scikit-dimension's.
        The default is `MultiscaleID`.
    random_state : int, Generator or RandomState, default=0
    n_jobs : int, optional
        Workers. The result does not depend on it.
    verbose : bool, default=False
        Draw a progress bar on standard error.

    Attributes
    ----------
    verdict_ : str
        On the first map given, or else the PCA plot. ``"misleading"`` if it shows a structure that
        the data lacks, or hides or folds one that it has; ``"incomplete"`` if none was found, but
        many neighbours in the plot are not neighbours in the data; else ``"faithful"``.
    n_clusters_, n_loops_, n_voids_ : int
    labels_ : ndarray of shape (n_samples,)
        Each input row's cluster, from 0 for the largest; -1 where the row was left out.
    dimension_ : float
    standardize_ : bool
    normalize_ : str or None
        The two settings, with "auto" resolved.
    report_ : Report
        Prints as text, renders in a notebook, and has ``to_html`` and ``to_json``.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("hidden_ring", random_state=0).X
    >>> check = ManifoldCheck(standardize=False).fit(X)
    >>> check.verdict_, check.n_loops_
    ('misleading', 1)
    """

    def __init__(
        self,
        standardize: bool | str = "auto",
        *,
        normalize: str | None = "auto",
        metric: Metric = "euclidean",
        columns: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        average_by: str | None = None,
        alpha: float = 0.05,
        dimension_estimator: Any = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.standardize = standardize
        self.normalize = normalize
        self.metric = metric
        self.columns = columns
        self.exclude = exclude
        self.average_by = average_by
        self.alpha = alpha
        self.dimension_estimator = dimension_estimator
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Table, y: Any = None, *, embedding: Any = None) -> Self:
        """Check a table, which is left unchanged.

        Parameters
        ----------
        X : array-like, DataFrame, sparse matrix or AnnData of shape (n_samples, n_features)
            A frame's text and identifiers are set aside, and gaps are filled or their rows left
            out. A square table of distances is taken as such. Of an AnnData, the components, maps
            and labels under scanpy's keys are used.
        y : array-like of shape (n_samples,) or str, optional
            Labels, or the name of their column; by default the likeliest column, if any. They add
            colour and findings, and never change the verdict.
        embedding : array-like of shape (n_samples, 2 or 3), str, list of str or dict, optional
            The map to judge: its coordinates, its key in ``obsm``, or the names of its columns in
            X. A dict of those gives several maps by name.

        Returns
        -------
        self
        """
        check_number(self.alpha, "alpha", low=0, high=1, strict=True)
        prepared = prepare_table(
            X,
            y,
            embedding=embedding,
            standardize=self.standardize,
            normalize=self.normalize,
            metric=self.metric,
            columns=self.columns,
            exclude=self.exclude,
            average_by=self.average_by,
        )
        report = analyse(
            prepared,
            alpha=self.alpha,
            dimension_estimator=self.dimension_estimator,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            progress=self.verbose,
        )
        self._record_features(X)
        self._positions = prepared.positions
        self.standardize_ = prepared.settings["standardize"]
        self.normalize_ = prepared.settings["normalize"]
        self.report_ = report
        self.verdict_ = report.verdict
        self.n_clusters_ = report.check.clusters.count
        self.labels_ = self._by_input_row(report.check.clusters.labels, -1)
        self.n_loops_ = report.check.loops.count
        self.n_voids_ = report.check.voids.count
        self.dimension_ = report.dimension
        return self

    @property
    def best_embedding_(self) -> Floats:
        """The map that misleads least, with NaN for rows left out. It is made when first read."""
        check_is_fitted(self)
        return self._by_input_row(self.report_.best_embedding, np.nan)

    @property
    def separation_(self) -> Any:
        """The `SeparationTest` of the labelled groups, or None. It is made when first read."""
        check_is_fitted(self)
        return self.report_.separation

    def _by_input_row(self, values: np.ndarray, missing: float) -> np.ndarray:
        values = values[self._positions]
        values[self._positions < 0] = missing
        return values

    def _record_features(self, X: Table) -> None:
        """By hand, as scikit-learn knows no AnnData, and refuses names that repeat or mix types."""
        shape = X.shape if hasattr(X, "shape") else np.shape(X)
        self.n_features_in_ = shape[1] if len(shape) > 1 else len(self._positions)
        names = list(getattr(X, "var_names", getattr(X, "columns", ())))
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_precomputed = self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        tags.input_tags.allow_nan = tags.input_tags.sparse = not is_precomputed
        tags.input_tags.string = True
        return tags
