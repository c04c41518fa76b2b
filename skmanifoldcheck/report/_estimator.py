"""The whole check, as one estimator."""

from importlib.metadata import version
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from tqdm import tqdm

from skmanifoldcheck import __version__
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    all_or_nothing,
    check_number,
    child_seeds,
    make_rng,
    sample_rows,
    validate_table,
)
from skmanifoldcheck.dimension import MultiscaleID, compute_spectrum
from skmanifoldcheck.inference import EmbeddingCheck, Finding, check_embedding
from skmanifoldcheck.inference._coordinates import MAX_COLUMNS
from skmanifoldcheck.inference.diagnostics._embedding import MIN_ROWS
from skmanifoldcheck.report import _cautions as cautions
from skmanifoldcheck.report import _findings as say
from skmanifoldcheck.report._paper import paper_analysis
from skmanifoldcheck.report._report import Report, Source
from skmanifoldcheck.report._table import checked_labels, prepared, row_names, varying_columns
from skmanifoldcheck.report._views import views_of

_MAX_SHOWN_ROWS = 2_000
_MAX_COMPONENTS = 20
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "openTSNE", "gudhi")


class ManifoldCheck(BaseEstimator):
    """Can the 2-D PCA plot of a table be trusted, and what shape does the table have?

    Parameters
    ----------
    standardize : bool, default=True
        Scale every column to unit variance first. Turn it off where the columns share a unit
        and their spreads mean something.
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
        ``"misleading"`` if the plot shows a structure that the data lacks, or hides or folds one
        that it has; ``"incomplete"`` if none was found, but many neighbours in the plot are not
        neighbours in the data; else ``"faithful"``.
    n_clusters_, n_loops_, n_voids_ : int
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, from 0 for the largest.
    dimension_ : float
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
        standardize: bool = True,
        *,
        alpha: float = 0.05,
        dimension_estimator: Any = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.standardize = standardize
        self.alpha = alpha
        self.dimension_estimator = dimension_estimator
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Table, y: Any = None) -> Self:
        """Check a table.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Measurements with no gaps. Constant columns are set aside.
        y : array-like of shape (n_samples,), optional
            Labels. They add colour and findings, and never change the verdict.

        Returns
        -------
        self
        """
        check_number(self.alpha, "alpha", low=0, high=1, strict=True)
        if not isinstance(self.standardize, bool | np.bool_):
            raise ValueError(f"standardize must be True or False; got {self.standardize!r}.")
        if self.dimension_estimator is not None and not hasattr(self.dimension_estimator, "fit"):
            raise ValueError("dimension_estimator must be an estimator, such as TwoNNID().")
        table = validate_table(self, X, min_rows=MIN_ROWS)
        labels = checked_labels(y, len(table))
        varying = varying_columns(table)
        if varying.sum() < 2:
            raise ValueError(
                f"A 2-D plot needs two columns that vary; this table has {varying.sum()} "
                "feature(s) that do."
            )
        table = prepared(table, varying, self.standardize)
        with tqdm(total=3, disable=not self.verbose, leave=False, unit="step") as progress:
            report = self._analyse(table, varying, row_names(X, len(table)), labels, progress)
        self.report_ = report
        self.verdict_ = report.verdict
        self.n_clusters_ = report.check.clusters.count
        self.labels_ = report.check.clusters.labels
        self.n_loops_ = report.check.loops.count
        self.n_voids_ = report.check.voids.count
        self.dimension_ = report.dimension
        return self

    def _analyse(
        self,
        table: Floats,
        varying: np.ndarray,
        names: np.ndarray,
        labels: np.ndarray | None,
        progress: tqdm,
    ) -> Report:
        seed = self.random_state
        seed = int(seed) if isinstance(seed, Integral) else child_seeds(seed, 1)[0]

        progress.set_description("Testing the shape")
        spectrum = compute_spectrum(table)
        if spectrum.n_distinct < MIN_ROWS:
            raise ValueError(
                f"A check needs {MIN_ROWS} distinct rows, and this table has {spectrum.n_distinct} "
                f"at the scale of row {names[np.abs(table).max(axis=1).argmax()]}, its farthest; "
                "give more rows, or drop that one if it holds a fill value."
            )
        rank = min(spectrum.numerical_rank, _MAX_COMPONENTS)
        scores = np.pad(spectrum.project(table, rank), ((0, 0), (0, rank == 1)))
        # A wide table's components have the same distances in fewer columns.
        is_wide = table.shape[1] > max(len(table), MAX_COLUMNS)
        points = spectrum.project(table, spectrum.numerical_rank) if is_wide else table
        check = check_embedding(
            points, scores[:, :2], alpha=self.alpha, random_state=seed, n_jobs=self.n_jobs
        )
        progress.update()

        progress.set_description("Reading the dimension")
        estimator = self._fit_dimension(table)
        dimension = float(estimator.dimension_)
        progress.update()

        progress.set_description("Drawing maps and diagrams")
        driving = tuple(cautions.driving_rows(scores, names))
        shown = _rows_to_show(table, check, driving, seed)
        paper = paper_analysis(points[shown], spectrum, seed, self.n_jobs)
        groups = labels[shown] if labels is not None and labels.dtype.kind == "U" else None
        findings = (
            *check.findings,
            *driving,
            *(() if groups is None else cautions.groups_elsewhere(scores[shown], groups)),
            *say.shape_findings(check),
            *say.ring_of_directions(check, paper),
            say.dimension_finding(estimator, dimension, paper),
            *cautions.few_rows(spectrum.n_distinct),
            *cautions.time_series(scores, check.clusters.labels),
        )
        progress.update()

        columns = getattr(
            self, "feature_names_in_", np.char.add("x", np.arange(len(varying)).astype(str))
        )
        return Report(
            headline=" ".join([say.headline(check), *(finding.sentence for finding in driving)]),
            findings=findings,
            views=views_of(findings, check, paper, scores[shown], shown, groups),
            check=check,
            dimension=dimension,
            dimension_estimator=estimator,
            spectrum=spectrum,
            scores=scores,
            paper=paper,
            shown=shown,
            row_names=names,
            labels=labels,
            columns=tuple(columns[varying].tolist()),
            constant_columns=tuple(columns[~varying].tolist()),
            source=Source(),
            settings={"standardize": bool(self.standardize), "alpha": self.alpha, "seed": seed},
            versions={"skmanifoldcheck": __version__}
            | {name: version(name) for name in _LIBRARIES},
        )

    def _fit_dimension(self, table: Floats) -> Any:
        if self.dimension_estimator is None:
            return MultiscaleID(n_jobs=self.n_jobs).fit(table)
        estimator = clone(self.dimension_estimator, safe=False)
        estimator.fit(table)
        if np.ndim(getattr(estimator, "dimension_", [])) != 0:
            raise ValueError(
                "dimension_estimator must have one number in dimension_ once it is fitted; "
                f"{type(estimator).__name__} does not."
            )
        return estimator


def _rows_to_show(
    table: Floats, check: EmbeddingCheck, findings: tuple[Finding, ...], seed: int
) -> Indices:
    """A sample of the scored rows, and every named row. A row at the mean has no direction."""
    scored = np.flatnonzero(np.isfinite(check.row_trustworthiness))
    rows = scored[sample_rows(len(scored), _MAX_SHOWN_ROWS, make_rng(seed))]
    rows = np.union1d(rows, np.array([row for f in findings for row in f.rows], dtype=np.intp))
    return rows[table[rows].any(axis=1)]
