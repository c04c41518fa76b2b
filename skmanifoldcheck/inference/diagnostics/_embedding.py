"""The verdict on a 2-D map of a table."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from skmanifoldcheck._validation import (
    Floats,
    Indices,
    Seed,
    Table,
    check_table,
    child_seeds,
    make_rng,
    sample_rows,
)
from skmanifoldcheck.distances import Metric
from skmanifoldcheck.inference._coordinates import coordinates
from skmanifoldcheck.inference._ties import spread_ties
from skmanifoldcheck.inference.clusters._clusters import ClusterTest, cluster_test
from skmanifoldcheck.inference.diagnostics._faults import Comparison
from skmanifoldcheck.inference.diagnostics._finding import Finding
from skmanifoldcheck.inference.diagnostics._folds import fold_share
from skmanifoldcheck.inference.holes._loops import LoopTest, loop_test
from skmanifoldcheck.inference.holes._voids import VoidTest, void_test
from skmanifoldcheck.metrics import trustworthiness

MIN_ROWS = 4
_MAX_SCORED_ROWS = 20_000
_MAX_COMPARED_ROWS = 3_000
_N_NEIGHBORS = 10
_FAITHFUL = 0.95
_MISPLACED = 0.8  # a row placed at random has 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class EmbeddingCheck:
    """The outcome of `check_embedding`.

    Attributes
    ----------
    verdict : str
        ``"misleading"`` if the map invents, hides or folds a structure; else ``"incomplete"`` if
        many of its neighbours are not neighbours in the data; else ``"faithful"``.
    findings : tuple of Finding
        The map's faults. Their kinds are ``hidden_clusters``, ``hidden_loop``, ``hidden_void``,
        ``invented_clusters``, ``invented_loop``, ``fold`` and ``lost_neighbors``.
    clusters, loops, voids : ShapeTest
        The tests of the data.
    map_clusters, map_loops : ShapeTest
        The tests of the map.
    fold_share : float
        The share of the map's neighbours that have empty space between them in the data.
    trustworthiness : float
        At 10 neighbours; below 0.95 the map is incomplete.
    row_trustworthiness : ndarray of shape (n_samples,)
        The same for each row. Past 20,000 rows a sample is scored, and the rest are NaN.
    misplaced : ndarray of shape (n_misplaced,)
        The rows that score below 0.8, worst first.
    """

    verdict: str
    findings: tuple[Finding, ...]
    trustworthiness: float
    fold_share: float
    clusters: ClusterTest = field(repr=False)
    loops: LoopTest = field(repr=False)
    voids: VoidTest = field(repr=False)
    map_clusters: ClusterTest = field(repr=False)
    map_loops: LoopTest = field(repr=False)
    row_trustworthiness: Floats = field(repr=False)
    misplaced: Indices = field(repr=False)


def check_embedding(
    X: Table,
    Y: Table,
    *,
    metric: Metric = "euclidean",
    alpha: float = 0.05,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> EmbeddingCheck:
    """Say which structure a 2-D map invents, hides or folds, and which rows it misplaces.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The data, taken as given and not standardised.
    Y : array-like of shape (n_samples, 2)
        Its map, from PCA, t-SNE, UMAP or any other method.
    metric : str or callable, default="euclidean"
        The distance between rows of X.
    alpha : float, default=0.05
        The level of each test.
    random_state : int, Generator or RandomState, default=0
    n_jobs : int, optional
        Workers. The result does not depend on it.

    Returns
    -------
    EmbeddingCheck

    Examples
    --------
    >>> from skmanifoldcheck.datasets import make_shape
    >>> X = make_shape("hidden_clusters", random_state=0).X
    >>> check = check_embedding(X, X[:, :2])
    >>> check.verdict, check.findings[0].kind
    ('misleading', 'hidden_clusters')
    """
    X = check_table(X, min_rows=MIN_ROWS, accept_sparse=True)
    Y = check_table(Y, name="Y")
    if Y.shape != (X.shape[0], 2):
        raise ValueError(
            f"Y must have shape ({X.shape[0]}, 2), a point for each row; got {Y.shape}."
        )
    if not np.ptp(Y, axis=0).any():
        raise ValueError("Y puts every row at the same point, so it is no map.")
    seed = child_seeds(random_state, 1)[0]
    rng = make_rng(seed)
    options: dict[str, Any] = {"alpha": alpha, "random_state": seed, "n_jobs": n_jobs}

    clusters = cluster_test(X, metric=metric, **options)
    sample = sample_rows(len(Y), _MAX_COMPARED_ROWS, rng)
    points = coordinates(X, metric, sample)[sample]
    spread, drawn = spread_ties(points, rng)
    rows = sample[drawn]
    if len(rows) < 2:
        raise ValueError("All rows of X are the same, so there is nothing for a map to show.")
    tests: dict[str, Any] = {
        "clusters": clusters,
        "loops": loop_test(X, metric=metric, **options),
        "voids": void_test(X, metric=metric, **options),
        "map_clusters": cluster_test(Y, **options),
        "map_loops": loop_test(Y, **options),
        "fold_share": fold_share(spread, Y[rows], clusters.labels[rows]),
    }
    test_clusters = partial(cluster_test, **options)
    comparison = Comparison(
        **tests, rows=rows, points=points[drawn], plane=Y[rows], test_clusters=test_clusters
    )
    faults = tuple(comparison.faults())

    by_row = _row_trustworthiness(X, Y, metric, rng, n_jobs)
    overall = float(np.nanmean(by_row))
    misplaced = np.argsort(by_row, kind="stable")[: np.sum(by_row < _MISPLACED)]
    lost = () if overall >= _FAITHFUL else (_lost_neighbors(overall, len(misplaced), by_row),)
    return EmbeddingCheck(
        verdict="misleading" if faults else "incomplete" if lost else "faithful",
        findings=faults + lost,
        trustworthiness=overall,
        row_trustworthiness=by_row,
        misplaced=misplaced,
        **tests,
    )


def _row_trustworthiness(
    X: Table, Y: Floats, metric: Metric, rng: np.random.Generator, n_jobs: int | None
) -> Floats:
    rows = sample_rows(len(Y), _MAX_SCORED_ROWS, rng)
    table = X[np.ix_(rows, rows)] if metric == "precomputed" else X[rows]
    k = min(_N_NEIGHBORS, len(rows) // 4)
    by_row = np.full(len(Y), np.nan)
    by_row[rows] = trustworthiness(
        table, Y[rows], n_neighbors=k, metric=metric, per_row=True, n_jobs=n_jobs
    )
    return by_row


def _lost_neighbors(overall: float, n_misplaced: int, by_row: Floats) -> Finding:
    return Finding(
        "lost_neighbors",
        "Many rows that are neighbours in the plot are not neighbours in the data.",
        f"Trustworthiness is {overall:.3f}, where a faithful plot has at least {_FAITHFUL} and a "
        f"random one 0.5. It is below {_MISPLACED} for {n_misplaced:,} of the "
        f"{np.isfinite(by_row).sum():,} rows scored.",
        "Read the plot's overall layout, but not which rows lie close together.",
    )
