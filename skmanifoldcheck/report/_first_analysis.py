"""The analysis of a prepared table."""

from dataclasses import replace
from importlib.metadata import version
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone

from skmanifoldcheck import __version__
from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    child_seeds,
    make_rng,
    sample_rows,
)
from skmanifoldcheck.dimension import MultiscaleID, compute_spectrum
from skmanifoldcheck.inference import EmbeddingCheck, Finding, check_embedding
from skmanifoldcheck.inference._coordinates import MAX_COLUMNS
from skmanifoldcheck.inference.diagnostics._embedding import MIN_ROWS
from skmanifoldcheck.report import _cautions as cautions
from skmanifoldcheck.report import _findings as say
from skmanifoldcheck.report._paper import paper_analysis
from skmanifoldcheck.report._report import Report
from skmanifoldcheck.report._views import views_of
from skmanifoldcheck.tables import Prepared

_MAX_SHOWN_ROWS = 2_000
_MAX_COMPONENTS = 20
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "openTSNE", "gudhi")


def analyse(
    prepared: Prepared,
    *,
    alpha: float,
    dimension_estimator: Any,
    random_state: Seed,
    n_jobs: int | None,
    progress: bool,
) -> Report:
    table, names, labels = prepared.X, prepared.row_names, prepared.labels
    seed = random_state
    seed = int(seed) if isinstance(seed, Integral) else child_seeds(seed, 1)[0]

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
    check = check_embedding(points, scores[:, :2], alpha=alpha, random_state=seed, n_jobs=n_jobs)

    estimator = _fit_dimension(table, dimension_estimator, n_jobs)
    dimension = float(estimator.dimension_)

    driving = tuple(cautions.driving_rows(scores, names))
    shown = _rows_to_show(table, check, driving, seed)
    paper = paper_analysis(points[shown], spectrum, seed, n_jobs)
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
        columns=prepared.columns,
        constant_columns=prepared.constant_columns,
        source=replace(prepared.source, notes=prepared.steps + prepared.source.notes),  # type: ignore[arg-type]
        settings={"standardize": prepared.settings["standardize"], "alpha": alpha, "seed": seed},
        versions={"skmanifoldcheck": __version__} | {name: version(name) for name in _LIBRARIES},
    )


def _fit_dimension(table: Floats, dimension_estimator: Any, n_jobs: int | None) -> Any:
    if dimension_estimator is None:
        return MultiscaleID(n_jobs=n_jobs).fit(table)
    estimator = clone(dimension_estimator, safe=False)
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
